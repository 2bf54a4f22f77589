package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestSlowPulls(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:image-pull-slow",
			Match:   pullTook(280),
			NoMatch: pullTook(3),
		},
	})
}
