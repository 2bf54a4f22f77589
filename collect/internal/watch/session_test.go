package watch

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/internal/secret/redact"
)

func TestAPanicInAWorkerIsAGap(t *testing.T) {
	state := &mirrorState{redactor: redact.New()}
	f := &follower{limits: fakeapi.Patient(), redactor: state.redactor, observer: state, started: func() {}, options: fakeapi.Start(t, "").Options(t)}
	f.check(t.Context())
	f.session.workers.Go(func() { panic("boom") })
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
