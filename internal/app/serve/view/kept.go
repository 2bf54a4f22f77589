package view

import (
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Keeps reports whether a custom resource is served with a field, if the cluster had it. If not, an object that lacks
// the field proves nothing. The field is given by its keys, as in [spec, replicas].
func (r *Resource) Keeps(field []string) bool {
	isAnnotation := len(field) > 1 && field[1] == "annotations"
	switch {
	case field[0] == "metadata" && !isAnnotation:
		return true
	case r.Row != nil && r.Row.Kept != nil:
		return redact.IsAllowListed(field, r.Row.Kept)
	case r.Row.IsListed(), len(r.objects) == 0, !r.objects[0].FromBundle():
		return true
	case r.objects[0].HasSpec:
		return field[0] == "spec" || field[0] == "status"
	}
	return redact.IsAllowListed(field, kinds.KeptFields(r.Group, r.Kind))
}
