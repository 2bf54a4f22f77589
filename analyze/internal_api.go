package analyze

import "github.com/inquest/inquest/internal/model/analysis"

// internalAPI has the entry points that the inquest command needs, but that are not part of the public API.
type internalAPI struct{}

// Internal is for inquest's own use. Other modules cannot import the type of its argument.
func Internal(analysis.Token) internalAPI { return internalAPI{} }
