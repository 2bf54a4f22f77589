package kinds

// These stand in for a kind and an API group that a text does not show.
const (
	UnknownKind  = "Resource"
	UnknownGroup = "unknown"
)
