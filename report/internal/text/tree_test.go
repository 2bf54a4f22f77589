package text_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
	"github.com/inquest/inquest/report/internal/reporttest"
)

func treeOf(t *testing.T, v *analyze.Verdict, style report.Style) string {
	t.Helper()
	return reporttest.Written(t, func(out *strings.Builder) error { return report.Tree(out, v, style) })
}

func TestTreeLayout(t *testing.T) {
	v := reporttest.CascadeOf(5, func(i int) int { return []int{0, 0, 0, 2, 3}[i] })
	v.Edges[2].Inferred, v.Edges[2].Why = true, "it needs a webhook"
	v.Edges = append(v.Edges, analyze.Edge{From: reporttest.ReleaseRef("r4"), To: reporttest.ReleaseRef("r0")}, analyze.Edge{From: reporttest.ReleaseRef("r4"), To: reporttest.ReleaseRef("r1")})
	want := `
cascade: each is listed once, below what it waits on
✗ ns/r0  crash-loop  (4 below)
  ├─ ns/r1
  └─ ns/r2
     └─ ns/r3  (inferred)
        └─ ns/r4  (also on r1)
`
	if diff := cmp.Diff(want, treeOf(t, v, report.Style{})); diff != "" {
		t.Error(diff)
	}
	reporttest.WantAll(t, treeOf(t, v, report.Style{Verbose: true}), "(inferred: it needs a webhook)")
	reporttest.WantAll(t, treeOf(t, reporttest.FixtureVerdict(t, "dependency-cycle", ""), report.Style{}), "(waits on ledger [cycle])", "(waits on dns-operator [cycle])")
	reporttest.WantAll(t, treeOf(t, &analyze.Verdict{}, report.Style{}), "no graph")
}

func TestTreeListsEachOnceWithinTheWidth(t *testing.T) {
	listed := regexp.MustCompile(`(?m)[✗•─↳] (\S+/\S+)`)
	for title, c := range map[string]struct {
		verdict *analyze.Verdict
		want    int
	}{
		"red":               {reporttest.FixtureVerdict(t, "platform-cni-slow-pull", ""), 88},
		"green":             {reporttest.FixtureVerdict(t, "platform-pass", ""), 93},
		"chain":             {reporttest.CascadeOf(1000, func(i int) int { return i - 1 }), 1000},
		"chain with leaves": {reporttest.CascadeOf(1000, func(i int) int { return (i - 1) &^ 1 }), 1000},
	} {
		out, seen := treeOf(t, c.verdict, report.Style{Width: 120}), map[string]bool{}
		matches := listed.FindAllStringSubmatch(out, -1)
		for _, match := range matches {
			seen[match[1]] = true
		}
		if len(matches) != c.want || len(seen) != c.want {
			t.Errorf("%s: %d lines for %d releases, want %d", title, len(matches), len(seen), c.want)
		}
		for line := range strings.SplitSeq(out, "\n") {
			if utf8.RuneCountInString(line) > 120 {
				t.Fatalf("%s: too wide: %s", title, line)
			}
		}
	}
}

func TestTreeKeepsTextInert(t *testing.T) {
	for _, text := range reporttest.HostileTexts {
		v := reporttest.HostileVerdict(text)
		v.Edges[0].Inferred = true
		green := &analyze.Verdict{Releases: []analyze.Release{{Ref: analyze.Ref{Kind: "HelmRelease", Name: text}, State: "ready"}}}
		for want, out := range map[int]string{4: treeOf(t, v, report.Style{Verbose: true}), 3: treeOf(t, green, report.Style{})} {
			if reporttest.CheckInert(t, out); strings.Count(out, "\n") != want {
				t.Errorf("%q changes the lines:\n%s", text, out)
			}
		}
	}
}
