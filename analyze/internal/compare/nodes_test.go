package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestNodes(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "onlyInFailure:allocatable",
			Match:   run(rt.Ready, node(2)),
			NoMatch: run(rt.Ready, node(4)),
			Green:   run(rt.Ready, node(4)),
		},
	})
}
