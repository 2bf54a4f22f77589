// Package viewtest builds stored clusters for tests, from a few lines of YAML.
package viewtest

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

// Now is the moment of every cluster.
var Now = time.Date(2026, time.January, 2, 3, 10, 0, 0, time.UTC)

// Input is what a cluster is made from.
type Input struct{ bundle.Evidence }

// Dump adds objects as another tool saved them. They are YAML documents.
func (in *Input) Dump(t *testing.T, documents string) *Input {
	t.Helper()
	return in.Add(t, stored.Object{}, documents)
}

// Add adds the objects in the YAML documents. like is the template for their stored records.
func (in *Input) Add(t *testing.T, like stored.Object, documents string) *Input {
	t.Helper()
	for document := range strings.SplitSeq(documents, "\n---\n") {
		object, err := yaml.YAMLToJSON([]byte(document))
		if err == nil {
			err = codec.AddObjects(&in.Evidence, object, "", bundle.Origin{Deleted: like.Deleted})
		}
		if err != nil {
			t.Fatalf("%v in %s", err, document)
		}
		codec.KeepObjects(&in.Evidence, object, like)
	}
	return in
}

// Listed records that the resources were listed successfully in every namespace.
func (in *Input) Listed(resources ...string) *Input {
	for _, what := range resources {
		in.Reads = append(in.Reads, bundle.Read{What: what, Outcome: bundle.OK})
	}
	return in
}

// Cluster returns the view.
func (in *Input) Cluster() *view.Cluster {
	redactor := redact.New()
	redactor.Learn(in.Secrets...)
	return view.New(&in.Evidence, Now, redactor)
}
