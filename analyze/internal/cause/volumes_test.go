package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestVolumes(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:volume-unbound",
			Match:   pending("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."),
			NoMatch: pending("0/1 nodes are available: 1 Insufficient cpu."),
		},
		{
			Code:    "roots:volume-unbound",
			Match:   creating("FailedAttachVolume", "Multi-Attach error for volume data"),
			NoMatch: creating("FailedMount", "failed to sync configmap cache"),
		},
	})
}
