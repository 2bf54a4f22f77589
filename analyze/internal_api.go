package analyze

import "github.com/inquest/inquest/internal/model/analysis"

// internalAPI has as its methods the entry points that the inquest command needs and that are not promised to users.
type internalAPI struct{}

// Internal is for inquest's own use. Other modules cannot import the type of its argument.
func Internal(analysis.Token) internalAPI { return internalAPI{} }
