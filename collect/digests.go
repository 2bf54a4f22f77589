package collect

import (
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// digestKey comes from the environment, like KUBECONFIG, so that it is on no command line.
func digestKey() string { return strings.TrimSpace(os.Getenv("INQUEST_DIGEST_KEY")) }

// digestsOf returns what is kept in place of an object's values or data, or nil if it has no such thing.
func digestsOf(r resource, object *unstructured.Unstructured, redactor *redact.Redactor) map[string]any {
	values := digest.OfObject(kinds.OfRead(r.what()), object.Object)
	if values == nil {
		return nil
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(values.Stored(redactor, digestKey())) // it has only strings
	return fields
}

// sanitizeRevision makes a revision fit to be written.
func sanitizeRevision(revision *bundle.Revision, redactor *redact.Redactor) {
	revision.Description = redactor.Text(revision.Description)
	revision.Values = revision.Values.Stored(redactor, digestKey())
}
