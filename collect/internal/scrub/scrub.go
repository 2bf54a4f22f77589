// Package scrub makes what a cluster returned fit to be stored: it drops fields and masks secrets.
package scrub

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// LearnSpec learns the secrets in a custom resource's spec, and returns them. Nothing waits for these: there
// can be hundreds of kinds, and some hang. What was written before is scrubbed again at the end.
func LearnSpec(r catalog.Resource, object *unstructured.Unstructured, redactor *redact.Redactor) []string {
	if r.HoldsSecrets || !r.Extra && !r.Custom {
		return nil
	}
	secrets := redact.SpecSecrets(object.Object)
	if len(secrets) > 0 {
		redactor.Keep(object.GetName(), object.GetNamespace())
		redactor.Learn(secrets...)
	}
	return secrets
}

// Object makes an object fit to be written, to a snapshot and a journal alike.
func Object(r catalog.Resource, object *unstructured.Unstructured, redactor *redact.Redactor) {
	kind := kinds.Of(object.GetAPIVersion(), object.GetKind())
	kind.Described().MarkIfStale(object.Object)
	digests := digestsOf(r, object, redactor)
	if !kind.KeepsManagers() {
		object.SetManagedFields(nil)
	}
	object.Object = reduce(r, kind, object, redactor)
	redactor.Object(object.Object)
	if digests != nil {
		object.Object[digest.Field] = digests
	}
}

// reduce leaves out the fields that could hold a secret which no pattern finds.
func reduce(r catalog.Resource, kind *kinds.Kind, object *unstructured.Unstructured, redactor *redact.Redactor) map[string]any {
	reduced, isReduced := redact.Reduced(kind, object.Object)
	switch {
	case kind == kinds.ConfigMap && redactor.KeepsSpecs() && !tools.IsHelmStorage(object.GetLabels()):
		if data := object.Object["data"]; data != nil {
			reduced["data"] = data
		}
	case isReduced || !r.Extra:
	case redactor.KeepsSpecs():
		return redactor.WithSpec(object.Object)
	default:
		return redact.AllowListed(object.Object, keptOf(r, object))
	}
	return reduced
}

// keptOf returns the paths that the analysis reads of an object, beyond those that every allow-list has.
func keptOf(r catalog.Resource, object *unstructured.Unstructured) [][]string {
	var rules []kube.HealthRule
	if !catalog.IsBuiltIn(r.Group) {
		for _, rule := range r.Health {
			rules = append(rules, kube.HealthRule(rule))
		}
	}
	return append(kube.KeptFields(r.Group, object.GetKind(), rules), kube.TroubleFields(object.Object)...)
}

// maxDetail bounds the text kept of an error, which may be a proxy's whole web page.
const maxDetail = 400

// Detail makes the words of an error fit to keep: scrubbed, short and on one line.
func Detail(redactor *redact.Redactor, detail string) string {
	detail = strings.Join(strings.Fields(redactor.Text(detail)), " ")
	if len(detail) > maxDetail {
		return strings.ToValidUTF8(detail[:maxDetail], "") + "..."
	}
	return detail
}
