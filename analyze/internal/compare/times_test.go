package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestSlowPulls(t *testing.T) {
	pullTook := func(duration string, status int) rt.Cluster {
		pulled := rt.Event("Normal", "Pod/web-1", "Pulled", `Successfully pulled image "r.test/app:1" in `+duration, 100, 100)
		return run(rt.Ready, pulled, rt.TestExited(status))
	}
	rt.Check(t, []rt.Rule{{Code: "onlyInFailure:slow-pull", Green: pullTook("5s", 0), Match: pullTook("90s", 1), NoMatch: pullTook("20s", 1)}})
}
