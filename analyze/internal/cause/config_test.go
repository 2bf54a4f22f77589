package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestMissingConfig(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:config-missing",
			Match:   timedOut(web(rt.Waiting("CreateContainerConfigError", `secret "db" not found`))),
			NoMatch: timedOut(web(rt.Waiting("ContainerCreating", ""))),
		},
		{
			Code:    "roots:config-missing",
			Match:   creating("FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`),
			NoMatch: creating("FailedMount", "failed to sync secret cache"),
		},
	})
}
