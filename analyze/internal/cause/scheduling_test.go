package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestScheduling(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:unschedulable",
			Match:   pending("0/1 nodes are available: 1 Insufficient cpu."),
			NoMatch: pending("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."),
		},
	})
}
