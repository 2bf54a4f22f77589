package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestContainerStarts(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:container-start-failed",
			Match:   timedOut(web(rt.Crashing("StartError", 128))),
			NoMatch: timedOut(web(rt.Crashing("Error", 128))),
		},
	})
}
