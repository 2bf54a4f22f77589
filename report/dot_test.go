package report_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestDOTDrawsTheReducedCascade(t *testing.T) {
	v := fixtureVerdict(t, "platform-cni-slow-pull", "platform-pass")
	out := verdictAs(t, "dot", v)
	if edges := strings.Count(out, " -> "); edges < len(v.Blocked) || edges > len(v.Edges)/2 {
		t.Errorf("%d of %d edges are drawn", edges, len(v.Edges))
	}
	wantAll(t, out, `label="FAILED: 1 root cause`, `n0 [label="cozy-kubeovn/kubeovn\lroot: image-pull-slow\l`)
	wantAll(t, diffAs(t, "dot", v), `label="Different: `, "a root only in this run")
	wantAll(t, verdictAs(t, "dot", fixtureVerdict(t, "dependency-cycle", "")), `n0 -> n1 [label="cycle"`, `n1 -> n0 [label="cycle"`)
	wantAll(t, verdictAs(t, "dot", fixtureVerdict(t, "webhook-of-a-broken-release", "")), `[label="inferred\l`, "style=dashed")
}

func TestDOTKeepsTextInLabels(t *testing.T) {
	quoted := regexp.MustCompile(`"([^"\\\n]|\\["\\l])*"`)
	plain := everyKindAs(t, "dot", "plain")
	for _, text := range hostileTexts {
		for i, out := range everyKindAs(t, "dot", text) {
			if quoted.ReplaceAllString(out, "") != quoted.ReplaceAllString(plain[i], "") {
				t.Errorf("%q changes more than labels:\n%s", text, out)
			}
		}
	}
}
