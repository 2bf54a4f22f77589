// Package scrub makes what a cluster returned fit to be stored: it drops fields and masks secrets.
package scrub

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// LearnSpec gives the secrets in a custom resource's spec to the redactor, and returns them. Writing does not wait for
// these secrets, because there can be hundreds of kinds and some lists hang. Instead, what was written earlier is
// scrubbed again at the end.
func LearnSpec(r catalog.Resource, object *unstructured.Unstructured, redactor *redact.Redactor) []string {
	if r.HoldsSecrets || !r.Extra && !r.Custom {
		return nil
	}
	secrets := redactor.LearnSpec(object.Object)
	if len(secrets) > 0 {
		redactor.Keep(object.GetName(), object.GetNamespace())
	}
	return secrets
}

// Object drops fields and masks secrets in place, so that the object can be written to a snapshot or a journal.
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
	return texts.Truncated(strings.Join(strings.Fields(redactor.Text(detail)), " "), maxDetail, "...")
}
