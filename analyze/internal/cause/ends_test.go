package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestEviction(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:evicted",
			Match:   timedOut(web(`phase: Failed, reason: Evicted, message: "The node was low on resource: memory."`)),
			NoMatch: timedOut(web("phase: Failed")),
		},
	})
}
