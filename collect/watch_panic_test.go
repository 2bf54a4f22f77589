package collect

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
)

func TestAPanicInAWorkerIsAGap(t *testing.T) {
	state := &mirrorState{redactor: redact.New(), changed: make(chan struct{}, 1)}
	f := &follower{limits: patient(), redactor: state.redactor, observer: state, started: func() {}, options: newFakeAPI(t, "").options(t)}
	f.check(t.Context())
	f.session.workers.Go(func() { panic("boom") })
	f.leave()
	for _, read := range state.evidence().Reads {
		if read.Outcome == bundle.Failed && strings.Contains(read.Detail, "internal error: boom") {
			return
		}
	}
	t.Errorf("no gap tells of the panic: %+v", state.evidence().Reads)
}
