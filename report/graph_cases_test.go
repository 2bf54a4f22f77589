package report_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/report"
)

// hostileTexts each mean something to a format, or to a job log that the format is printed into.
var hostileTexts = []string{
	hostile, "</script></details></summary><img src=x>", "<!-- open", "::error::first", " \t::stop-commands::x", "a\n::error::second", "##[error]x",
	"\x1b[31mred\x1b]8;;http://x.test\a", `" ]; evil -> node [label="`, `back\`, `\N \G &amp; &#60;`, "\x00\x01\x0b\xff\uFFFE\uFFFF", "]]><x/>&",
	"@octocat @org/team #12 GH-12 org/repo#1 deadbeef0 :tada: $x$", "[a](http://x.test) ![b](c) www.x.test me@x.test [^1]", "*a* _b_ ~~c~~ **d**",
	"a | b\n--- | ---", "```\n# out", "~~~", "` `` ```", "# heading", "1. item", "- [ ] task", "> [!WARNING]", "===", "%0A::error::x,file=a", "direction TB", "fa:fa-car", "%%{init: {}}%%",
}

func releaseRef(name string) analyze.Ref {
	return analyze.Ref{Kind: "HelmRelease", Namespace: "ns", Name: name}
}

// cascadeOf has one root, r0, and size-1 blocked releases that each wait on the one that parent gives.
func cascadeOf(size int, parent func(int) int) *analyze.Verdict {
	ref := func(i int) analyze.Ref { return releaseRef(fmt.Sprint("r", i)) }
	v := &analyze.Verdict{Outcome: analyze.Failed, Summary: "1 root cause", Roots: []analyze.Root{{Ref: ref(0), Cause: "crash-loop", Text: "It crashes.", Next: "read its log"}}}
	for i := 1; i < size; i++ {
		v.Blocked = append(v.Blocked, analyze.Blocked{Ref: ref(i), Roots: []analyze.Ref{ref(0)}})
		v.Edges = append(v.Edges, analyze.Edge{From: ref(i), To: ref(parent(i))})
	}
	return v
}

func withRoots(v *analyze.Verdict, more int) *analyze.Verdict {
	for i := range more {
		root := v.Roots[0]
		root.Name = fmt.Sprint("extra", i)
		v.Roots = append(v.Roots, root)
	}
	return v
}

// fixtureVerdict judges a fixture, and compares it with a green one if that is named.
func fixtureVerdict(t *testing.T, fixture, green string) *analyze.Verdict {
	t.Helper()
	evidence, err := ingest.Load([]string{"../fixtures/" + fixture + "/dump.tar.gz"}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if green == "" {
		return analyze.Run(evidence)
	}
	baseline, err := ingest.Load([]string{"../fixtures/" + green + "/dump.tar.gz"}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return analyze.Compare(evidence, baseline)
}

func written(t *testing.T, write func(*strings.Builder) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func verdictAs(t *testing.T, format string, v *analyze.Verdict) string {
	t.Helper()
	return written(t, func(out *strings.Builder) error { return report.Verdict(out, format, v, report.Style{}) })
}

func diffAs(t *testing.T, format string, v *analyze.Verdict) string {
	t.Helper()
	return written(t, func(out *strings.Builder) error { return report.Diff(out, format, v, report.Style{}) })
}

func triageAs(t *testing.T, format string, triage *analyze.Triage) string {
	t.Helper()
	return written(t, func(out *strings.Builder) error { return report.Triage(out, format, triage, report.Style{}) })
}

// everyKindAs renders a verdict, a diff and a triage that have the text wherever input can reach, and checks them as lines of a job log.
func everyKindAs(t *testing.T, format, text string) []string {
	t.Helper()
	v := hostileVerdict(text)
	v.Summary, v.Edges[0].Inferred, v.Roots[0].Signature = text, true, text
	v.Waiters = []analyze.Waiter{{Command: text, OwnsExit: true, Remark: text}}
	findings := []analyze.Finding{v.Notes[0], {Ref: analyze.Ref{Kind: text, Name: text}, Code: "event", Text: text}}
	v.Comparison = &analyze.Diff{Summary: text, Warnings: []string{text}, PartsWays: &findings[0], OnlyInFailure: findings, InBoth: findings, OnlyInPass: findings, NotComparable: findings}
	triage := analyze.NewTriage()
	triage.Add(text+"1", v, nil)
	triage.Add(text+"2", nil, errors.New(text))
	triage.Add(text+"3", &analyze.Verdict{Outcome: analyze.Inconclusive}, nil)
	triage.Add(text+"4", &analyze.Verdict{Outcome: analyze.Healthy}, nil)
	outputs := []string{verdictAs(t, format, v), diffAs(t, format, v), triageAs(t, format, triage)}
	for _, out := range outputs {
		checkInert(t, out)
	}
	return outputs
}

func wantAll(t *testing.T, out string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			t.Errorf("no %q in:\n%.4000s", part, out)
		}
	}
}
