package codec

import "encoding/json"

// droppedError says why an item is not a usable object. If the list has other objects, the error is always reported,
// since the dropped item may be the one that failed.
type droppedError struct {
	why string
	// isObject is set if the item looks like a Kubernetes object. It is then reported even if it stands alone.
	isObject bool
}

func (e droppedError) Error() string { return e.why }

func dropped(item []byte, why string) error {
	var outline struct {
		APIVersion string
		Metadata   struct{ Name string }
		Status     map[string]json.RawMessage
	}
	_ = json.Unmarshal(item, &outline) // a field of another type leaves the rest filled in
	isIdentified := outline.APIVersion != "" || outline.Metadata.Name != ""
	return droppedError{why: why, isObject: isIdentified && len(outline.Status) > 0}
}
