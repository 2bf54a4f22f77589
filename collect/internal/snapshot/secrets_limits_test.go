package snapshot

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fakeapi"
)

const podThatQuotesItsSecret = `
apiVersion: v1
kind: Pod
metadata: {name: api, namespace: shop}
spec: {containers: [{name: api, envFrom: [{secretRef: {name: db}}]}]}
status: {phase: Failed, message: login failed with open-sesame}
`

// expectSecretsByName answers the list of Secrets with a fault. The snapshot must say so, and still mask the Secret that a pod names.
func expectSecretsByName(t *testing.T, fault http.HandlerFunc) {
	t.Helper()
	api := fakeapi.Start(t, podThatQuotesItsSecret)
	api.On("/api/v1/namespaces/shop/secrets/db", fakeapi.Reply(`{"data": {"value": "b3Blbi1zZXNhbWU="}}`))
	api.On("/api/v1/secrets", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("labelSelector") != catalog.SecretValues.Selector() {
			api.Serve(w, r) // Helm's storage
			return
		}
		fault(w, r)
	})
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	if c.snapshot.SecretsUnread == "" {
		t.Error("the manifest does not say that Secrets were left unread")
	}
	c.expectInFile(t, "objects/pods.json", "login failed with [redacted]")
	c.expectNowhere(t, "open-sesame")
}

func TestAListOfSecretsThatHangsIsGivenUp(t *testing.T) {
	t.Parallel()
	expectSecretsByName(t, fakeapi.Hang)
}

func TestAnEndlessListOfSecretsIsGivenUp(t *testing.T) {
	t.Parallel()
	const pageSize, pagesWithinLimit = 16 << 20, 4
	padding := strings.Repeat(" ", pageSize)
	var pages atomic.Int32
	expectSecretsByName(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "SecretList", "metadata": {"continue": "%d"}, "items": []}%s`, pages.Add(1), padding)
	})
	if got := pages.Load(); got > pagesWithinLimit {
		t.Errorf("%d pages of 16 MiB were read, want at most %d", got, pagesWithinLimit)
	}
}
