package scrub

import (
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// DigestKey comes from the environment, like KUBECONFIG, so that it is on no command line.
func DigestKey() string { return strings.TrimSpace(os.Getenv("INQUEST_DIGEST_KEY")) }

// digestsOf returns what is kept in place of an object's values or data, or nil if it has no such thing.
func digestsOf(r catalog.Resource, object *unstructured.Unstructured, redactor *redact.Redactor) map[string]any {
	values := digest.OfObject(kinds.OfRead(r.What()), object.Object)
	if values == nil {
		return nil
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(values.Stored(redactor, DigestKey())) // it has only strings
	return fields
}

// Revision makes a revision fit to be written.
func Revision(revision *bundle.Revision, redactor *redact.Redactor) {
	revision.Description = redactor.Text(revision.Description)
	revision.Values = revision.Values.Stored(redactor, DigestKey())
}
