package dot_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/inquest/inquest/report/internal/reporttest"
)

func TestDOTDrawsTheReducedCascade(t *testing.T) {
	v := reporttest.FixtureVerdict(t, "platform-cni-slow-pull", "platform-pass")
	out := reporttest.VerdictAs(t, "dot", v)
	if edges := strings.Count(out, " -> "); edges < len(v.Blocked) || edges > len(v.Edges)/2 {
		t.Errorf("%d of %d edges are drawn", edges, len(v.Edges))
	}
	reporttest.WantAll(t, out, `label="FAILED: 1 root cause`, `n0 [label="cozy-kubeovn/kubeovn\lroot: image-pull-slow\l`)
	reporttest.WantAll(t, reporttest.DiffAs(t, "dot", v), `label="Different: `, "a root only in this run")
	reporttest.WantAll(t, reporttest.VerdictAs(t, "dot", reporttest.FixtureVerdict(t, "dependency-cycle", "")), `n0 -> n1 [label="cycle"`, `n1 -> n0 [label="cycle"`)
	reporttest.WantAll(t, reporttest.VerdictAs(t, "dot", reporttest.FixtureVerdict(t, "webhook-of-a-broken-release", "")), `[label="inferred\l`, "style=dashed")
}

func TestDOTKeepsTextInLabels(t *testing.T) {
	quoted := regexp.MustCompile(`"([^"\\\n]|\\["\\l])*"`)
	plain := reporttest.EveryKindAs(t, "dot", "plain")
	for _, text := range reporttest.HostileTexts {
		for i, out := range reporttest.EveryKindAs(t, "dot", text) {
			if quoted.ReplaceAllString(out, "") != quoted.ReplaceAllString(plain[i], "") {
				t.Errorf("%q changes more than labels:\n%s", text, out)
			}
		}
	}
}
