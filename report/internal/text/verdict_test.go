package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
	"github.com/inquest/inquest/report/internal/reporttest"
)

func TestClusterTextStaysText(t *testing.T) {
	for width := 40; width <= 120; width++ { // wrapping must not put a command at the start of a line either
		for _, input := range []string{reporttest.Hostile, "::error::first"} {
			reporttest.CheckInert(t, reporttest.VerdictText(t, reporttest.HostileVerdict(input), report.Style{Width: width, Verbose: width%2 == 0}))
		}
	}
}

func TestManyRootsFitOneScreen(t *testing.T) {
	v := reporttest.HostileVerdict(strings.Repeat("word ", 8))
	for i := range 40 {
		root := v.Roots[0]
		root.Name = fmt.Sprint("root", i)
		v.Roots = append(v.Roots, root)
	}
	if out := reporttest.VerdictText(t, v, report.Style{}); strings.Count(out, "\n") > 25 || !strings.Contains(out, "more roots") {
		t.Errorf("does not fit, or hides roots silently:\n%s", out)
	}
	if out := reporttest.VerdictText(t, v, report.Style{Verbose: true}); !strings.Contains(out, "root39") {
		t.Error("--verbose leaves a root out")
	}
}

func TestAFailedTestWithNoRootSaysWhyBesideOneThatHasOne(t *testing.T) {
	v := &analyze.Verdict{
		Outcome: analyze.Failed,
		Roots:   []analyze.Root{{Ref: analyze.Ref{Kind: "Deployment", Name: "web"}, Cause: "crash-loop", Tests: []string{"TestWeb"}}},
		Tests:   []analyze.Test{{Name: "TestWeb", Status: "failed"}, {Name: "TestDB", Status: "failed", Remark: "It was judged on the final state only."}},
	}
	if out := reporttest.VerdictText(t, v, report.Style{}); !strings.Contains(out, "final state only") {
		t.Errorf("the remark is missing:\n%s", out)
	}
}

func TestSharedCauseIsToldOnce(t *testing.T) {
	v := &analyze.Verdict{Outcome: analyze.Failed}
	for _, name := range []string{"a", "b", "c"} {
		v.Roots = append(v.Roots, analyze.Root{Ref: analyze.Ref{Kind: "HelmRelease", Name: name}, Cause: "image-rate-limited", Shared: "registry r.test"})
	}
	if out := reporttest.VerdictText(t, v, report.Style{}); strings.Count(out, "image-rate-limited") != 1 || !strings.Contains(out, "2 more with the same registry r.test: b, c") {
		t.Error(out)
	}
}
