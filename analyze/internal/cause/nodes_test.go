package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestNodes(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:node-not-ready",
			Match:   timedOut(web(rt.Unready), node("Unknown")),
			NoMatch: timedOut(web(rt.Unready), node("True")),
		},
	})
}
