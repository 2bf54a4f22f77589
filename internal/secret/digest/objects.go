package digest

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// OfObject holds the values of a release or the data of a ConfigMap. It is nil for a kind that has neither.
func OfObject(kind *kinds.Kind, object map[string]any) *Values {
	namespace, _, _ := unstructured.NestedString(object, "metadata", "namespace")
	if kind == kinds.ConfigMap {
		return Hold([]string{namespace}, encode(object["data"]), encode(object["binaryData"]))
	}
	described := kind.Described()
	if described == nil || described.Values == nil {
		return nil
	}
	values := described.Values(object)
	return Hold([]string{namespace, values.Namespace}, values.Documents...)
}

func encode(value any) []byte {
	document, _ := json.Marshal(value) // it was decoded from JSON
	return document
}
