package collect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file learns the values of Secrets, so that they are masked in whatever quotes them. None is ever written.
// All Secrets are read, not only those that pods name, because an operator can log any that it gets from the API.

const (
	// secretPageSize keeps a page of large Secrets well below maxResponseSize.
	secretPageSize = 200
	// maxSecretBytes and maxSecretTime bound the list. After that, only the Secrets that objects name are read.
	maxSecretBytes = 64 << 20
	maxSecretTime  = 10 * time.Second
	// readSecretValues names this work in the report of a panic.
	readSecretValues = "secret-values"
)

// secretValues are the Secrets that are not Helm's storage.
var secretValues = resource{plural: "secrets", versions: v1, holdsSecrets: true, onlyLearnt: true}

var errTooManySecrets = errors.New("there are too many to read")

// learnFromTest learns the secrets that the test was given, and those that its output declares.
func (s *snapshot) learnFromTest() {
	s.redactor.LearnData(redact.EnvironmentSecrets(os.Environ())...)
	run := s.options.Test
	if run == nil {
		return
	}
	s.redactor.LearnData(run.Secrets...)
	s.redactor.LearnData(redact.PrintedSecrets(run.Output)...)
	for _, test := range run.Tests {
		s.redactor.LearnData(redact.PrintedSecrets(test.Message + "\n" + test.Detail)...)
	}
}

// listSecrets learns every Secret in scope, and returns why it could not.
func (s *snapshot) listSecrets(ctx context.Context) error {
	ctx, cancel := withSecretTime(ctx)
	defer cancel()
	size := 0
	scopes := s.list(ctx, listing{
		resource: secretValues, labelSelector: secretValues.selector(), accept: acceptProtobuf + "," + acceptJSON, pageSize: secretPageSize,
		page: func(_ string, body []byte) (string, error) {
			// The decoder's error is dropped because it may quote the body.
			decoded, _, _ := wireDecoder.Decode(body, nil, nil)
			list, ok := decoded.(*corev1.SecretList)
			if !ok {
				return "", fmt.Errorf("unreadable answer of %d bytes", len(body))
			}
			for _, secret := range list.Items {
				s.redactor.LearnSecret(secret.Name, secret.Data)
			}
			if size += len(body); size > maxSecretBytes && list.Continue != "" {
				return "", errTooManySecrets
			}
			return list.Continue, nil
		},
	})
	for _, scope := range scopes {
		if scope.err != nil && !errors.Is(scope.err, errNotServed) {
			return scope.err
		}
	}
	return nil
}

// withSecretTime leaves most of a short timeout to the evidence, none of which is written before the Secrets are learnt.
func withSecretTime(ctx context.Context) (context.Context, context.CancelFunc) {
	allowed := maxSecretTime
	if deadline, ok := ctx.Deadline(); ok {
		allowed = min(allowed, time.Until(deadline)/2)
	}
	return context.WithTimeoutCause(ctx, allowed, timeoutError("it took too long"))
}

// makeUpForSecrets gets by name what a list that fell short has missed, and notes in the manifest that some may be unknown.
func (s *snapshot) makeUpForSecrets(ctx context.Context, listErr error) {
	if listErr == nil {
		return
	}
	s.getSecrets(ctx, s.namedSecrets.take())
	why := string(bundle.Forbidden)
	if statusCode(listErr) != http.StatusForbidden {
		why = scrubDetail(s.redactor, listErr.Error())
	}
	s.writer.SetSecretsUnread(why)
}

// getSecrets learns Secrets one by one. One refusal stands for its whole namespace.
func (s *snapshot) getSecrets(ctx context.Context, names []objectKey) {
	ctx, cancel := withSecretTime(ctx)
	defer cancel()
	var refused sync.Map
	var panicked atomic.Pointer[error]
	getters := workers{panicked: func(err error) { panicked.Store(&err) }}
	queue := make(chan objectKey, len(names))
	for _, name := range names {
		queue <- name
	}
	close(queue)
	for range min(len(names), s.limits.inFlight) {
		getters.Go(func() {
			for name := range queue {
				if _, skip := refused.Load(name.namespace); !skip && statusCode(s.getSecret(ctx, name)) == http.StatusForbidden {
					refused.Store(name.namespace, true)
				}
			}
		})
	}
	getters.Wait()
	if err := panicked.Load(); err != nil {
		panic(*err) // on the caller's goroutine, which turns it into a gap
	}
}

func (s *snapshot) getSecret(ctx context.Context, name objectKey) error {
	var secret struct{ Data map[string][]byte }
	err := s.client.getJSON(ctx, request{path: path.Join(secretValues.path("v1", name.namespace), name.name)}, &secret)
	s.redactor.LearnSecret(name.name, secret.Data)
	return err
}
