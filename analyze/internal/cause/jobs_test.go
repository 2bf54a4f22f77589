package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestJobsAndHooks(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:job-failed",
			Match:   timedOut(job("Failed")),
			NoMatch: timedOut(job("Complete")),
		},
		{
			Code:    "roots:hook-failed",
			Match:   failedWith("failed pre-install: job migrate failed: BackoffLimitExceeded"),
			NoMatch: timedOut(job("Failed")),
		},
		{
			Code:    "roots:test-failed",
			Match:   notReady("TestFailed", "Helm test failed for release ns/app.v1 with chart app@1.0.0: pod app-test failed"),
			NoMatch: failedWith("failed post-install: pod app-test failed"),
		},
	})
}
