package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestSandboxes(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:sandbox-failed",
			Match:   creating("FailedCreatePodSandBox", "failed to setup network for sandbox"),
			NoMatch: timedOut(web(rt.Ready), rt.Event("Warning", "Pod/web-1", "FailedCreatePodSandBox", "failed to setup network for sandbox", 2, 3)),
		},
	})
}
