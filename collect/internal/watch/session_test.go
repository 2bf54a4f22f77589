package watch

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
)

func TestAPanicInAWorkerIsAGap(t *testing.T) {
	expectPanicGap(t, func(s *session) { s.workers.Go(func() { panic("boom") }) })
}

// Usage is sampled in such tasks.
func TestAPanicInAReadersTaskIsAGap(t *testing.T) {
	expectPanicGap(t, func(s *session) {
		tasks := s.reader().NewTasks()
		tasks.Start(readname.PodUsage, func() { panic("boom") })
		tasks.Wait()
	})
}

func expectPanicGap(t *testing.T, provoke func(*session)) {
	t.Helper()
	state := &mirrorState{redactor: redact.New()}
	f := &follower{limits: fakeapi.Patient(), redactor: state.redactor, observer: state, started: func() {}, options: fakeapi.Start(t, "").Options(t)}
	f.check(t.Context())
	provoke(f.session)
	f.leave()
	for _, read := range state.evidence().Reads {
		if read.Outcome == bundle.Failed && strings.Contains(read.Detail, "internal error: boom") {
			return
		}
	}
	t.Errorf("no gap reports the panic: %+v", state.evidence().Reads)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
