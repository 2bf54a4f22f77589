package images

import (
	"context"
	"testing"
	"time"

	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/images/registrytest"
)

func TestWait(t *testing.T) {
	for name, test := range map[string]struct {
		ref     string
		fault   int
		after   string
		wait    time.Duration
		outcome Outcome
	}{
		"published late":           {"late:1", 404, "", time.Hour, Passed},
		"denied until it is there": {"late:1", 403, "", time.Hour, Passed},
		"never published":          {"late:2", 404, "", 300 * time.Millisecond, Failed},
		"invalid":                  {"late:", 404, "", time.Hour, Failed},
		"limited past the end":     {"late:1", 429, "7200", time.Hour, Unchecked},
	} {
		r := registrytest.Start(t)
		r.PushImage("early:1", "linux/amd64")
		r.PushImage("late:1", "linux/amd64")
		r.Inject("/late/", 1, registrytest.Status(test.fault, "Retry-After", test.after))
		report, err := Check(t.Context(), []Mention{{Ref: r.Ref("early:1")}, {Ref: r.Ref(test.ref)}}, CheckOptions{Wait: test.wait})
		if err != nil || report.Outcome != test.outcome || len(r.Requests("/early/")) != 1 {
			t.Errorf("%s: %+v, %v, after %v", name, report, err, r.Requests(""))
		}
	}
}

func TestAnInterruptedWaitKeepsItsFinding(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := CheckOptions{Wait: time.Hour, Waiting: func([]registry.Result, int) { cancel() }}
	report, err := Check(ctx, []Mention{{Ref: registrytest.Start(t).Ref("app:1")}}, options)
	if err != nil || report.Images[0].Status != registry.NotFound {
		t.Errorf("%+v, %v", report, err)
	}
}
