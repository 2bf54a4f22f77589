package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestReleaseSets(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "onlyInFailure:release",
			Match:   run(rt.Ready, installed("db", "", 1, 20)),
			NoMatch: run(rt.Ready),
			Green:   run(rt.Ready),
		},
	})
}
