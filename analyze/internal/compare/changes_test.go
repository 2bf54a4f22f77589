package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestChanges(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "changed:service",
			Match:   run(rt.Ready, service(8080)),
			NoMatch: run(rt.Ready, service(80)),
			Green:   run(rt.Ready, service(80)),
		},
		{
			Code:    "changed:added",
			Match:   run(rt.Ready, service(80)),
			NoMatch: run(rt.Ready),
			Green:   run(rt.Ready),
		},
		{
			Code:    "changed:removed",
			Match:   run(rt.Ready),
			NoMatch: run(rt.Ready, service(8080)),
			Green:   run(rt.Ready, service(80)),
		},
	})
}
