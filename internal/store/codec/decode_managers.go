package codec

import (
	"bytes"

	jsonv2 "github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/base/jsonlist"
)

var managedFieldsKey = []byte(`"managedFields"`)

// managersIn returns who wrote to an object and when, without the fields that each one wrote.
func managersIn(item []byte) (managers []metav1.ManagedFieldsEntry) {
	if !bytes.Contains(item, managedFieldsKey) {
		return nil
	}
	var object struct {
		Metadata struct {
			ManagedFields []struct {
				Manager, Subresource string
				Operation            metav1.ManagedFieldsOperationType
				Time                 *metav1.Time
			}
		}
	}
	_ = jsonv2.Unmarshal(item, &object, jsonlist.Lenient) // the typed decoder reports any error
	for _, m := range object.Metadata.ManagedFields {
		managers = append(managers, metav1.ManagedFieldsEntry{Manager: m.Manager, Operation: m.Operation, Subresource: m.Subresource, Time: m.Time})
	}
	return managers
}
