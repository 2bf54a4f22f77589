package analyze_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

// nightly is the run of one day of a month with a flake, a regression, a fixed fault, two crashes of one release and a flaky test.
func nightly(t *testing.T, day int) *analyze.Verdict {
	c := newCluster(t).release("base", "", ready).testExited(0)
	c.Time, c.Run = c.Time.AddDate(0, 0, day-1), &bundle.Run{Commit: fmt.Sprintf("c%d", day), Branch: "main"}
	crash := func(release, line string) {
		pod := fmt.Sprintf("%s-%d%c", release, day, 'b'+day%3)
		c.release(release, "", timedOut).pod(release, pod, crashLooping).log(pod, line).testExited(1)
	}
	switch day {
	case 3, 11, 24:
		crash("flake", fmt.Sprintf("fatal: lock held by 10.0.%d.7 since Mar %[1]d", day))
	case 5, 6, 7:
		crash("fixed", "fatal: no such table")
	case 9:
		crash("twice", "panic: nil map in tenant cache")
	case 13, 16:
		c.failedTest(fmt.Sprintf("gave up after %ds", day)).testExited(1)
	}
	if day >= 27 {
		crash("regressed", "fatal: unknown flag --fast")
	}
	if day == 30 {
		crash("twice", "fatal: certificate has expired")
	}
	v := analyze.Run(c.Evidence)
	v.Releases[0].WorkingSeconds = float64(100 + 5*day)
	return v
}

func month(t *testing.T, days []int, reruns ...*analyze.Verdict) *analyze.Triage {
	triage := analyze.Internal(analysis.Key).NewTriage()
	for _, day := range days {
		triage.Add(fmt.Sprint("night-", day+1), nightly(t, day+1), nil)
	}
	for _, rerun := range reruns {
		triage.Add("rerun", rerun, nil)
	}
	triage.Finish(unchanged)
	return triage.Triage
}

func unchanged(text string) string { return text }

func coursesOf(triage *analyze.Triage) (courses []string) {
	for _, group := range triage.Groups {
		for _, variant := range group.Variants {
			h := variant.History
			courses = append(courses, strings.TrimSpace(fmt.Sprintf("%s %s %d/%d %s %s", group.Root.Name, h.Status, h.Count, h.Of, h.LastGood, h.FirstBad)))
		}
	}
	return courses
}

func TestAMonthOfNightlies(t *testing.T) {
	want := []string{"regressed persistent 4/30 c26 c27", "flake flaky 3/30", "twice new 1/30 c26 c30", "twice gone 1/30", "checkout flaky 2/30", "fixed gone 3/30"}
	for seed := range uint64(3) {
		triage := month(t, rand.New(rand.NewPCG(seed, 1)).Perm(30))
		if diff := cmp.Diff(want, coursesOf(triage)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		var text strings.Builder
		if err := report.Triage(&text, "text", triage, report.Style{}); err != nil || strings.Count(text.String(), "\n") > 25 || strings.Contains(text.String(), "--verbose") {
			t.Errorf("%v: not on one screen:\n%s", err, &text)
		}
		if len(triage.Creeping) != 1 || triage.Creeping[0].Name != "base" {
			t.Errorf("creeping: %+v", triage.Creeping)
		}
	}
}

func TestARerunThatPassesMakesAFaultFlaky(t *testing.T) {
	rerun := nightly(t, 10)
	rerun.Run.Commit, rerun.Run.Attempt = "c9", 2
	if got := coursesOf(month(t, []int{3, 8}, rerun)); !cmp.Equal(got, []string{"twice flaky 1/3"}) {
		t.Errorf("got %q", got)
	}
}

func TestHistoryInAVerdict(t *testing.T) {
	past := month(t, rand.New(rand.NewPCG(1, 1)).Perm(27))
	for _, c := range []struct {
		day          int
		branch, want string
	}{
		{30, "main", "regressed persistent 1, twice new 0"},
		{30, "topic", "regressed persistent 1, twice new 0"},
		{6, "main", "fixed persistent 3"},
		{6, "topic", "fixed gone 3"},
		{11, "topic", "flake flaky 3"},
	} {
		today := nightly(t, c.day)
		today.Run = &bundle.Run{Commit: "today", Branch: c.branch}
		analyze.Internal(analysis.Key).AddHistory(today, past)
		var got []string
		for _, root := range today.Roots {
			got = append(got, fmt.Sprint(root.Name, " ", root.History.Status, " ", root.History.Count))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("day %d on %s: got %q, want %s", c.day, c.branch, got, c.want)
		}
	}
}

func TestKnownFailures(t *testing.T) {
	triage := analyze.Internal(analysis.Key).NewTriage([]analysis.KnownFailure{
		{Note: "lock", Root: "ns/flake", Cause: "crash-loop", Text: regexp.MustCompile(`lock held`), Until: epoch.AddDate(0, 0, 10)},
		{Note: "other", Root: "flake", Text: regexp.MustCompile(`disk`)},
		{Note: "slow", Test: regexp.MustCompile(`^check`)},
	}...)
	lastDay, later, test := nightly(t, 11), nightly(t, 24), nightly(t, 13)
	for i, v := range []*analyze.Verdict{lastDay, later, test} {
		triage.Add(fmt.Sprint(i), v, nil)
	}
	triage.Finish(unchanged)
	if lastDay.Roots[0].Known == nil || later.Roots[0].Known != nil || test.Tests[0].Known == nil || lastDay.Outcome != analyze.Failed {
		t.Errorf("labels: %v, %v and %v", lastDay.Roots[0].Known, later.Roots[0].Known, test.Tests[0].Known)
	}
	if got := fmt.Sprint(triage.Stale); got != "[{{ lock} expired} {{ other} unmatched}]" {
		t.Errorf("stale: %s", got)
	}
}

func TestRulesOfHealth(t *testing.T) {
	rule := bundle.HealthRule{Kind: "Queue.example.test", Ready: "{.status.mode}=serving", Failed: `{.status.parts[?(@.id=="disk")].mode}=refusing`, Message: "{.status.why}"}
	for status, want := range map[string]string{
		"mode: serving, phase: Error":                                        "healthy",
		"mode: warming, why: no quorum":                                      "failed orders=resource-not-ready",
		"mode: serving, why: no quorum, parts: [{id: disk, mode: refusing}]": "failed orders=resource-not-ready",
	} {
		c := newCluster(t).release("base", "", ready).
			add(`{apiVersion: example.test/v1, kind: Queue, metadata: {name: orders, namespace: ns, creationTimestamp: %s}, status: {%s}}`, at(0), status)
		c.Health = []bundle.HealthRule{rule}
		if v := c.expect(t, want); len(v.Roots) > 0 && !strings.Contains(v.Roots[0].Text, "no quorum") {
			t.Errorf("%s: %s", status, v.Roots[0].Text)
		}
	}
}
