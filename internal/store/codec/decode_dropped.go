package codec

import "encoding/json"

// droppedError says why an item could not be filed. Among other objects that is always damage, as it may be the one that failed.
type droppedError struct {
	why string
	// isObject is set if the item has the form of a Kubernetes object, which makes it damage by itself.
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
