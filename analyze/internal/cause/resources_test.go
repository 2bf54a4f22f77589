package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestCustomResources(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:resource-not-ready",
			Match:   timedOut(queue("False")),
			NoMatch: timedOut(queue("True")),
		},
	})
}
