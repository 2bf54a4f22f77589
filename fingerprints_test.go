package inquest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/inquest/inquest"
	"github.com/inquest/inquest/analyze"
)

// The signatures and fingerprints are those that released versions stored in users' history.
func TestKubectlsRefusalsKeepTheirFingerprints(t *testing.T) {
	for _, c := range []struct{ text, signature, fingerprint string }{
		{
			`Error from server (BadRequest): error when creating "ing.yaml": ` +
				`admission webhook "validate.nginx.ingress.kubernetes.io" denied the request: host is already defined`,
			"v1:(unnamed):admission-denied", "66ffc9faa04e6f4a",
		},
		{
			`Error from server (Forbidden): pods is forbidden: ` +
				`User "system:serviceaccount:a:b" cannot list resource "pods" in API group "" in the namespace "a"`,
			"v1:a/(unnamed):rbac-denied", "02574900a2df7d34",
		},
	} {
		file := filepath.Join(t.TempDir(), "output.txt")
		if err := os.WriteFile(file, []byte(c.text+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		evidence, err := inquest.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		roots := analyze.Run(evidence).Roots
		if len(roots) != 1 || roots[0].Signature != c.signature || roots[0].Fingerprint != c.fingerprint {
			t.Errorf("%s\ngot %+v, want %s with %s", c.text, roots, c.signature, c.fingerprint)
		}
	}
}
