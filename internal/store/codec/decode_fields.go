package codec

import (
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/fields"
	"github.com/inquest/inquest/internal/base/jsonlist"
)

// statusFields returns an object's status, or nil if it has none.
func statusFields(item []byte) bundle.Fields {
	var object struct {
		Status jsontext.Value `json:"status"`
	}
	_ = jsonv2.Unmarshal(item, &object, jsonlist.Lenient) // the typed decoder reports any error
	status := unstructuredOf(object.Status)
	if len(status) == 0 {
		return nil
	}
	return bundle.Fields{"status": status}
}

// withSpec adds a custom resource's spec, which names the objects that it needs.
func withSpec(known bundle.Fields, document []byte) bundle.Fields {
	spec := unstructuredOf(document)
	if len(spec) == 0 {
		return known
	}
	if known == nil {
		known = bundle.Fields{}
	}
	known["spec"] = spec
	return known
}

// rolloutFields returns what kstatus reads of a workload.
func rolloutFields(item []byte) bundle.Fields {
	var object struct {
		Spec struct {
			Replicas                *int64         `json:"replicas,omitzero"`
			ProgressDeadlineSeconds *int64         `json:"progressDeadlineSeconds,omitzero"`
			UpdateStrategy          jsontext.Value `json:"updateStrategy,omitzero"`
			Paused                  bool           `json:"paused,omitzero"`
		} `json:"spec"`
		Status jsontext.Value `json:"status,omitzero"`
	}
	_ = jsonv2.Unmarshal(item, &object, jsonlist.Lenient) // the typed decoder reports any error
	pruned, _ := jsonv2.Marshal(object, jsonlist.Lenient) // it was just decoded
	return unstructuredOf(pruned)
}

// unstructuredOf decodes an object with whole numbers as int64, as Kubernetes's libraries expect. Anything else gives nil.
func unstructuredOf(document []byte) map[string]any {
	object, _ := fields.Decode(document)
	return object
}
