//go:build e2e

package faults

import (
	"net/http"
	"testing"

	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

func (s *suite) testWait(t *testing.T) {
	// The others fail with the same release, so it is their fault that fails them.
	parallel(t, "passes without a fault", func(t *testing.T) {
		s.newTrial(t).command("wait", "-n", green, "--settle", "1s").start().expectStatus(0)
	})
	parallel(t, "passes once the errors stop", func(tt *testing.T) {
		t := s.newTrial(tt)
		t.inject(tc.All(releases, tc.FirstTries(3)), tc.Fail(http.StatusInternalServerError))
		t.command("wait", green+"/app").start().expectStatus(0)
	})
	for name, fault := range map[string]func(*trial){
		"connection refused": func(t *trial) { t.proxy.Refuse(t) },
		"no answer":          inject(tc.Everything, tc.Hang),
		"a cut body":         inject(releases, tc.CutBody),
		"500":                inject(releases, tc.Fail(http.StatusInternalServerError)),
		"403":                inject(releases, tc.Fail(http.StatusForbidden)),
		"404":                inject(releases, tc.Fail(http.StatusNotFound)),
	} {
		parallel(t, "fails on "+name, func(tt *testing.T) {
			t := s.newTrial(tt)
			fault(t)
			t.command("wait", "-n", green, "--settle", "1s", "--timeout", "5s").start().expectStatus(1).expectNotHealthy()
		})
	}
	parallel(t, "fails on zero releases", func(tt *testing.T) {
		t := s.newTrial(tt)
		t.inject(releases, tc.Pass)
		t.command("wait", "-n", "flux-system", "--settle", "1s", "--timeout", "5s").start().expectStatus(1).expectNotHealthy()
	})
	parallel(t, "fails if the server dies while it settles", func(tt *testing.T) {
		t := s.newTrial(tt)
		p := t.command("wait", "-n", green, "--settle", "15s", "--timeout", "20s").start()
		t.awaitWatch()
		t.proxy.Refuse(t)
		p.expectStatus(1).expectNotHealthy()
	})
	parallel(t, "sees a change that an expired watch missed", func(tt *testing.T) {
		const namespace = "wait-expired"
		t := s.newTrial(tt)
		s.failRelease(tt, namespace, "not yet")
		p := t.command("wait", namespace+"/app").start()
		t.awaitWatch()
		t.expireWatchAfter(func() { s.readyRelease(tt, namespace) })
		p.expectStatus(0)
	})
}
