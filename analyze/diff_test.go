package analyze_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
)

func restarted(count int, reason string) string {
	return fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, restartCount: %d, state: {running: {startedAt: %s}},
  lastState: {terminated: {exitCode: 1, reason: %s, startedAt: %s, finishedAt: %s}}}]`, condition("Ready", "True", "", "", 15), count, at(15), reason, at(5), at(6))
}

// lists sums a diff up as "only in failure | in both | only in pass | not comparable".
func lists(d *analyze.Diff) string {
	var parts []string
	for _, list := range [][]analyze.Finding{d.OnlyInFailure, d.InBoth, d.OnlyInPass, d.NotComparable} {
		var codes []string
		for _, finding := range list {
			codes = append(codes, finding.Code)
		}
		parts = append(parts, strings.Join(codes, " "))
	}
	return strings.Join(parts, "|")
}

func (c cluster) against(t *testing.T, want string, passes ...cluster) *analyze.Verdict {
	t.Helper()
	var baselines []*bundle.Evidence
	for _, pass := range passes {
		baselines = append(baselines, pass.Evidence)
	}
	v := analyze.Compare(c.Evidence, baselines...)
	if got := lists(v.Comparison); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	return v
}

func TestDiff(t *testing.T) {
	green := func(t *testing.T) cluster { return newCluster(t).release("app", "", ready) }
	red := func(t *testing.T) cluster {
		return newCluster(t).release("app", "", timedOut).release("next", "dependsOn: [{name: app}]", waitingOn("app"))
	}
	withNext := func(c cluster) cluster { return c.release("next", "", ready) }
	noisy := func(c cluster, pod, address string) cluster {
		return c.pod("other", pod, restarted(2, "Error")).log(pod, "error: dial "+address+": refused\n")
	}
	t.Run("noise matches by meaning and is demoted", func(t *testing.T) {
		v := noisy(red(t), "agent-x7k2p", "10.0.0.1:80").against(t, "helm-timeout retried blocked|restarted log-error||", noisy(withNext(green(t)), "agent-b9qwz", "10.9.9.9:443"))
		if v.Notes[0].GreenRuns != 1 || v.Comparison.PartsWays.Name != "app" {
			t.Errorf("note %+v, parts ways at %+v", v.Notes[0], v.Comparison.PartsWays)
		}
	})
	t.Run("a log that was not collected proves nothing", func(t *testing.T) {
		pass := noisy(green(t), "agent-1", "a:1")
		pass.Logs = nil
		noisy(green(t), "agent-1", "a:1").against(t, "|restarted||log-error not-collected", pass)
	})
	t.Run("nor do pods", func(t *testing.T) {
		pass := green(t)
		pass.Reads = pass.Reads[:1]
		green(t).pod("app", "web-1", restarted(1, "Error")).against(t, "|||restarted not-collected not-collected not-compared", pass)
	})
	t.Run("a restart for another reason is news", func(t *testing.T) {
		green(t).pod("app", "web-1", restarted(1, "OOMKilled")).against(t, "restarted|||", green(t).pod("app", "web-1", restarted(1, "Error")))
	})
	t.Run("several baselines are counted", func(t *testing.T) {
		once := func() cluster { return green(t).pod("app", "web-1", restarted(1, "Error")) }
		v := once().against(t, "|restarted||", once(), once(), once(), green(t).pod("app", "web-1", readySince(5)))
		if text := v.Comparison.InBoth[0].Text; !strings.Contains(text, "3 of 4 green runs") {
			t.Error(text)
		}
	})
	t.Run("start-up warnings of a pod that came up do not matter", func(t *testing.T) {
		green(t).pod("app", "web-1", readySince(9)).event("Pod", "web-1", "Unhealthy", "Readiness probe failed: 503", 3, 3).
			against(t, "|||", green(t).pod("app", "web-1", readySince(5)))
	})
	t.Run("a workload that fails when green too is no root", func(t *testing.T) {
		broken := func() cluster { return green(t).pod("app", "web-1", missingImage) }
		if v := analyze.Compare(broken().testExited(1).Evidence, broken().testExited(0).Evidence); v.Outcome != analyze.Inconclusive {
			t.Error(brief(v))
		}
	})
	t.Run("trouble that no release reports", func(t *testing.T) {
		node := `{kind: Node, metadata: {name: n2}, status: {conditions: [{type: Ready, status: "%s"}]}}`
		green(t).add(node, "Unknown").add(`{kind: Pod, metadata: {name: p, namespace: other}, status: {%s}}`, missingImage).
			against(t, "image-not-found node-not-ready|||", green(t).add(node, "True"))
	})
	t.Run("swapped arguments", func(t *testing.T) {
		v := withNext(green(t)).against(t, "||helm-timeout retried|", red(t))
		if len(v.Comparison.Warnings) != 1 || !strings.Contains(v.Comparison.Warnings[0], "swapped") {
			t.Error(v.Comparison.Warnings)
		}
	})
	t.Run("another install", func(t *testing.T) {
		v := green(t).against(t, "release||release|", newCluster(t).release("elsewhere", "", ready))
		if len(v.Comparison.Warnings) != 1 || !strings.Contains(v.Comparison.Warnings[0], "different install") {
			t.Error(v.Comparison.Warnings)
		}
	})
}

func TestSlowOnlyAgainstTheSpread(t *testing.T) {
	pulling := func(seconds int) cluster {
		return newCluster(t).release("app", "", ready).pod("app", "web-1", readySince(200)).pulled("web-1", 0, seconds)
	}
	pulling(70).testExited(1).against(t, "slow-pull|||", pulling(20), pulling(22), pulling(25))
	pulling(70).testExited(1).against(t, "|||", pulling(5), pulling(22), pulling(50))
}

func TestAnUpgradeDaysLaterHasItsOwnCourse(t *testing.T) {
	c := newCluster(t).add(`{kind: HelmRelease, metadata: {name: a, namespace: ns}, status: {history: [{firstDeployed: %s, lastDeployed: %s}], conditions: [%s]}}`,
		at(-2*day), at(16), ready)
	if r := analyze.Run(c.Evidence).Releases[0]; r.WorkingSeconds != 4 || r.BlockedSeconds != 0 {
		t.Errorf("%+v", r)
	}
}

func TestTimelineSplitsBlockedFromWorking(t *testing.T) {
	release := `{kind: HelmRelease, metadata: {name: %s, namespace: ns, creationTimestamp: %s}, spec: {dependsOn: [%s]},
  status: {history: [{firstDeployed: %s}], conditions: [%s]}}`
	readyAt := func(second int) string { return condition("Ready", "True", "InstallSucceeded", "", second) }
	v := analyze.Run(newCluster(t).
		add(release, "a", at(0), "", at(1), readyAt(10)).add(release, "b", at(0), "", at(1), readyAt(60)).
		add(release, "c", at(0), "{name: a}, {name: b}", at(80), readyAt(95)).Evidence)
	var got []string
	for _, r := range v.Releases {
		got = append(got, fmt.Sprint(r.Name, " ", r.DependenciesReady.Sub(epoch).Seconds(), r.BlockedSeconds, r.WorkingSeconds, r.Critical))
	}
	if want := "a 0 1 9 false, b 0 1 59 true, c 60 80 15 true"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
