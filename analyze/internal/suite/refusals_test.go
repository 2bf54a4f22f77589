package suite_test

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestARefusalThatTheTestProvokedIsNoRoot(t *testing.T) {
	const (
		denied  = `pods "rooted" is forbidden: violates PodSecurity "baseline:latest": privileged`
		refused = "550 Error from server (Forbidden): " + denied + "\n"
	)
	for name, c := range map[string]struct {
		output string
		// created is when the test made its Deployment.
		created int
		want    string
	}{
		"it stops there":                  {refused, 502, "root"},
		"it gives up at once":             {refused + "550 FAIL", 502, "root"},
		"it gathers evidence first":       {refused + "551 No resources found in shop namespace.\n560 FAIL: could not set up", 502, "root"},
		"it misses what was refused":      {refused + "590 FAIL: expected 3 pods, got 2", 502, "root"},
		"it wanted no refusal":            {"549 checking that no pod is refused\n" + refused + "550 FAIL", 502, "root"},
		"Go calls it unexpected":          {"550     a_test.go:9: got an unexpected error: " + denied + "\n551 --- FAIL: TestA (50.00s)", 502, "root"},
		"Go expected no error":            {"550     a_test.go:9: expected error: <nil>, got: " + denied + "\n551 --- FAIL: TestA (50.00s)", 502, "root"},
		"it announces the refusal":        {"549 checking that a privileged pod is refused\n" + refused + "550 FAIL", 502, "nothing"},
		"Go calls it expected":            {"550     a_test.go:9: got the expected error: " + denied + "\n551 --- FAIL: TestA (50.00s)", 502, "nothing"},
		"it deploys more in silence":      {refused, 560, "lead"},
		"it works on before a bare FAIL":  {refused + "570 FAIL", 502, "lead"},
		"it begins another step":          {refused + "550 checking the totals\n550 FAIL", 502, "lead"},
		"it fails on an unrelated amount": {refused + "550 FAIL: expected 3 items, got 2", 502, "lead"},
	} {
		v := rt.Verdict(t, printed("501 namespace/shop created\n"+c.output, deployment("shop", "web", c.created, rt.Ready)), nil)
		got := "nothing"
		if len(v.Roots) > 0 {
			got = "root"
		} else if slices.ContainsFunc(v.Tests[0].Meanwhile, func(lead analyze.Finding) bool { return lead.Code == "refusal" }) {
			got = "lead"
		}
		if got != c.want {
			t.Errorf("%s: the refusal is %s, want %s", name, got, c.want)
		}
	}
}
