package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestServices(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:service-unavailable",
			Match:   serviceFor("wbe"),
			NoMatch: serviceFor("web"),
		},
	})
}
