package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
)

const hostile = "x\n::error::pwned\r##[group]y \x1b[2J\u202e </script><b>*z*</b> \"q\" \x00\xff | `c`"

// hostileVerdict has the text in every place that a cluster can fill.
func hostileVerdict(text string) *analyze.Verdict {
	root, blocked := analyze.Ref{Kind: "HelmRelease", Namespace: "ns", Name: text}, analyze.Ref{Kind: "HelmRelease", Namespace: text, Name: "b"}
	evidence := []analyze.Citation{{Source: text, Text: text + " and more"}}
	return &analyze.Verdict{
		Outcome: analyze.Failed, Summary: "1 root cause", Label: text,
		Roots: []analyze.Root{{
			Ref: root, Cause: "crash-loop", Text: text, Evidence: evidence, Next: text, Blocks: []analyze.Branch{{Ref: blocked}},
			Culprit:      analyze.Culprit{Ref: analyze.Ref{Kind: "Pod", Name: text}, Container: text, Node: text},
			FirstFailure: &analyze.FirstFailure{Reason: text, Text: text, Message: text},
		}},
		Blocked:  []analyze.Blocked{{Ref: blocked, Roots: []analyze.Ref{root}}},
		Edges:    []analyze.Edge{{From: blocked, To: root, Why: text}},
		Releases: []analyze.Release{{Ref: root, State: "root"}, {Ref: blocked, State: "blocked"}},
		Notes:    []analyze.Finding{{Ref: root, Code: "restarted", Text: text, Evidence: evidence}},
		Gaps:     []analyze.Gap{{What: text, Why: "failed", Detail: text}},
	}
}

func text(t *testing.T, v *analyze.Verdict, style report.Style) string {
	t.Helper()
	var out strings.Builder
	if err := report.Verdict(&out, "text", v, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func checkInert(t *testing.T, out string) {
	t.Helper()
	for line := range strings.Lines(out) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\x1b\r\x00\u202e") {
			t.Fatalf("this line is not just text: %q", line)
		}
	}
}

func TestClusterTextStaysText(t *testing.T) {
	for width := 40; width <= 120; width++ { // wrapping must not put a command at the start of a line either
		for _, input := range []string{hostile, "::error::first"} {
			checkInert(t, text(t, hostileVerdict(input), report.Style{Width: width, Verbose: width%2 == 0}))
		}
	}
}

func TestManyRootsFitOneScreen(t *testing.T) {
	v := hostileVerdict(strings.Repeat("word ", 8))
	for i := range 40 {
		root := v.Roots[0]
		root.Name = fmt.Sprint("root", i)
		v.Roots = append(v.Roots, root)
	}
	if out := text(t, v, report.Style{}); strings.Count(out, "\n") > 25 || !strings.Contains(out, "more roots") {
		t.Errorf("does not fit, or hides roots silently:\n%s", out)
	}
	if out := text(t, v, report.Style{Verbose: true}); !strings.Contains(out, "root39") {
		t.Error("--verbose leaves a root out")
	}
}

func TestSharedCauseIsToldOnce(t *testing.T) {
	v := &analyze.Verdict{Outcome: analyze.Failed}
	for _, name := range []string{"a", "b", "c"} {
		v.Roots = append(v.Roots, analyze.Root{Ref: analyze.Ref{Kind: "HelmRelease", Name: name}, Cause: "image-rate-limited", Shared: "registry r.test"})
	}
	if out := text(t, v, report.Style{}); strings.Count(out, "image-rate-limited") != 1 || !strings.Contains(out, "2 more with the same registry r.test: b, c") {
		t.Error(out)
	}
}
