package client

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

func TestAClustersAgeIsJudgedByItsOwnClock(t *testing.T) {
	const day = 24 * time.Hour
	for name, test := range map[string]struct {
		skew, age time.Duration
		isNew     bool
	}{
		"an old cluster whose clock is ahead": {skew: day, age: 2 * time.Hour},
		"a new cluster whose clock is behind": {skew: -day, age: time.Minute, isNew: true},
	} {
		c := clientOf(t, patientLimits(), func(w http.ResponseWriter, _ *http.Request) {
			now := time.Now().Add(test.skew).UTC()
			w.Header().Set("Date", now.Format(http.TimeFormat))
			_, _ = fmt.Fprintf(w, `{"metadata":{"uid":"u1","creationTimestamp":%q}}`, now.Add(-test.age).Format(time.RFC3339))
		})
		identity, err := c.Identify(t.Context())
		runBegan := time.Now().Add(-time.Hour)
		if err != nil || identity.UID != "u1" || identity.BornAfter(runBegan) != test.isNew {
			t.Errorf("%s is %+v (%v), want it new: %t", name, identity, err, test.isNew)
		}
	}
}

func TestAClusterThatHidesKubeSystemIsNeverNew(t *testing.T) {
	c := clientOf(t, patientLimits(), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	if identity, err := c.Identify(t.Context()); err != nil || identity.BornAfter(time.Unix(0, 0)) {
		t.Errorf("got %+v (%v), want no identity and no error", identity, err)
	}
}

func TestARewrittenCertificateChangesTheConfigsDigest(t *testing.T) {
	config := &rest.Config{Host: "api.example.test"}
	config.CertFile = filepath.Join(t.TempDir(), "client.crt")
	digestWith := func(certificate string) string {
		if err := os.WriteFile(config.CertFile, []byte(certificate), 0o600); err != nil {
			t.Fatal(err)
		}
		return ConfigDigest(config, "")
	}
	first, again, renewed := digestWith("first"), digestWith("first"), digestWith("renewed")
	if first != again || first == renewed {
		t.Errorf("the digests are %s, %s and %s, want only the last to differ", first, again, renewed)
	}
}
