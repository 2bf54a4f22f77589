package snapshot

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// learnFromTest learns the secrets that the test was given, and those that its output declares.
func (s *snapshot) learnFromTest() {
	s.Redactor.LearnData(redact.EnvironmentSecrets(os.Environ())...)
	run := s.Options.Test
	if run == nil {
		return
	}
	s.Redactor.LearnData(run.Secrets...)
	s.Redactor.LearnData(redact.PrintedSecrets(run.Output)...)
	for _, test := range run.Tests {
		s.Redactor.LearnData(redact.PrintedSecrets(test.Message + "\n" + test.Detail)...)
	}
}

// getMissedSecrets runs if listing the Secrets failed. It gets those that objects refer to by name, and notes in the
// manifest that others may be unmasked.
func (s *snapshot) getMissedSecrets(ctx context.Context, listErr error) {
	if listErr == nil {
		return
	}
	s.GetSecrets(ctx, s.namedSecrets.Take())
	why := string(bundle.Forbidden)
	if client.StatusCode(listErr) != http.StatusForbidden {
		why = scrub.Detail(s.Redactor, listErr.Error())
	}
	s.writer.SetSecretsUnread(why)
}

// writeSecretNames stores which Secrets exist, with their types and keys. An incomplete list is not recorded as a read:
// it should not be a gap in the verdict, and getMissedSecrets has reported it.
func (s *snapshot) writeSecretNames(outlines []map[string]any, isWhole bool) {
	isNamed := slices.ContainsFunc(s.Options.Kinds, func(name string) bool { return kinds.Spelled(name) == kinds.Secret })
	if isNamed || !isWhole && len(outlines) == 0 {
		return // --kind secrets has a list of its own
	}
	var objects []any
	counts := map[string]int{"": len(outlines)}
	for _, outline := range outlines {
		secret := &unstructured.Unstructured{Object: outline}
		counts[secret.GetNamespace()]++
		scrub.Object(catalog.SecretValues, secret, s.Redactor)
		objects = append(objects, secret.Object)
	}
	file := s.writer.List(kinds.Secret.Plural)
	if errors.Join(file.AddAll(objects), file.Close()) != nil || !isWhole {
		return
	}
	namespaces := s.Options.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		s.record(bundle.Read{What: kinds.Secret.Plural, Namespace: namespace, Outcome: bundle.OK, Count: counts[namespace]})
	}
}

// readSecretValues names the reading of Secrets in the report of a panic.
const readSecretValues = "secret-values"
