package scrub

import (
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// DigestKey returns the user's key for the digests of values. It comes from the environment, so that it appears on no
// command line.
func DigestKey() string { return strings.TrimSpace(os.Getenv("INQUEST_DIGEST_KEY")) }

// digestsOf returns what is kept in place of an object's values, data or env values, or nil if it has no such thing.
func digestsOf(r catalog.Resource, object *unstructured.Unstructured, redactor *redact.Redactor) map[string]any {
	kind := kinds.OfRead(r.What())
	values := digest.OfObject(kind, object.Object)
	if kind.Is(kinds.Workload) && kind != kinds.ReplicaSet {
		values = envOf(kind, object)
	}
	if values == nil {
		return nil
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(values.Stored(redactor, DigestKey())) // it has only strings
	return fields
}

// envOf returns the env values of a workload's pod template, or nil.
func envOf(kind *kinds.Kind, object *unstructured.Unstructured) *digest.Values {
	path := []string{"spec", "template", "spec"}
	if kind == kinds.CronJob {
		path = append([]string{"spec", "jobTemplate"}, path...)
	}
	untyped, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	fields, _ := untyped.(map[string]any)
	var spec corev1.PodSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec); err != nil {
		return nil // a comparison then says that the values were not compared
	}
	return digest.OfEnv(object.GetNamespace(), &spec)
}

// Revision masks the secrets in a revision's description and values, so that it can be written.
func Revision(revision *bundle.Revision, redactor *redact.Redactor) {
	revision.Description = redactor.Text(revision.Description)
	revision.Values = revision.Values.Stored(redactor, DigestKey())
}
