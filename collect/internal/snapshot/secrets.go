package snapshot

import (
	"context"
	"net/http"
	"os"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/scrub"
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

// makeUpForSecrets gets by name what a list that fell short has missed, and notes in the manifest that some may be unknown.
func (s *snapshot) makeUpForSecrets(ctx context.Context, listErr error) {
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

// readSecretValues names the reading of Secrets in the report of a panic.
const readSecretValues = "secret-values"
