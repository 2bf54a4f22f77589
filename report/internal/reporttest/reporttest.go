// Package reporttest has the verdicts and checks that the tests of every format share.
package reporttest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

// HostileTexts each mean something to a format, or to a job log that the format is printed into.
var HostileTexts = []string{
	Hostile, "</script></details></summary><img src=x>", "<!-- open", "::error::first", " \t::stop-commands::x", "a\n::error::second", "##[error]x",
	"\x1b[31mred\x1b]8;;http://x.test\a", `" ]; evil -> node [label="`, `back\`, `\N \G &amp; &#60;`, "\x00\x01\x0b\xff\uFFFE\uFFFF", "]]><x/>&",
	"@octocat @org/team #12 GH-12 org/repo#1 deadbeef0 :tada: $x$", "[a](http://x.test) ![b](c) www.x.test me@x.test [^1]", "*a* _b_ ~~c~~ **d**",
	"a | b\n--- | ---", "```\n# out", "~~~", "` `` ```", "# heading", "1. item", "- [ ] task", "> [!WARNING]", "===", "%0A::error::x,file=a", "direction TB", "fa:fa-car", "%%{init: {}}%%",
}

func ReleaseRef(name string) analyze.Ref {
	return analyze.Ref{Kind: "HelmRelease", Namespace: "ns", Name: name}
}

// CascadeOf has one root, r0, and size-1 blocked releases that each wait on the one that parent gives.
func CascadeOf(size int, parent func(int) int) *analyze.Verdict {
	ref := func(i int) analyze.Ref { return ReleaseRef(fmt.Sprint("r", i)) }
	v := &analyze.Verdict{Outcome: analyze.Failed, Summary: "1 root cause", Roots: []analyze.Root{{Ref: ref(0), Cause: "crash-loop", Text: "It crashes.", Next: "read its log"}}}
	for i := 1; i < size; i++ {
		v.Blocked = append(v.Blocked, analyze.Blocked{Ref: ref(i), Roots: []analyze.Ref{ref(0)}})
		v.Edges = append(v.Edges, analyze.Edge{From: ref(i), To: ref(parent(i))})
	}
	return v
}

func WithRoots(v *analyze.Verdict, more int) *analyze.Verdict {
	for i := range more {
		root := v.Roots[0]
		root.Name = fmt.Sprint("extra", i)
		v.Roots = append(v.Roots, root)
	}
	return v
}

// FixtureVerdict judges a fixture, and compares it with a green one if that is named.
func FixtureVerdict(t *testing.T, fixture, green string) *analyze.Verdict {
	t.Helper()
	evidence, err := ingest.Load([]string{"../../../fixtures/" + fixture + "/dump.tar.gz"}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if green == "" {
		return analyze.Run(evidence)
	}
	baseline, err := ingest.Load([]string{"../../../fixtures/" + green + "/dump.tar.gz"}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return analyze.Compare(evidence, baseline)
}

func Written(t *testing.T, write func(*strings.Builder) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func VerdictAs(t *testing.T, format string, v *analyze.Verdict) string {
	t.Helper()
	return Written(t, func(out *strings.Builder) error { return report.Verdict(out, format, v, report.Style{}) })
}

func DiffAs(t *testing.T, format string, v *analyze.Verdict) string {
	t.Helper()
	return Written(t, func(out *strings.Builder) error { return report.Diff(out, format, v, report.Style{}) })
}

func TriageAs(t *testing.T, format string, triage *analyze.Triage) string {
	t.Helper()
	return Written(t, func(out *strings.Builder) error { return report.Triage(out, format, triage, report.Style{}) })
}

// EveryKindAs renders a verdict, a diff and a triage that have the text in every field that input can reach. It checks
// that each output is safe to print in a job log.
func EveryKindAs(t *testing.T, format, text string) []string {
	t.Helper()
	v := HostileVerdict(text)
	v.Summary, v.Edges[0].Inferred, v.Roots[0].Signature = text, true, text
	v.Waiters = []analyze.Waiter{{Command: text, OwnsExit: true, Remark: text}}
	findings := []analyze.Finding{v.Notes[0], {Ref: analyze.Ref{Kind: text, Name: text}, Code: "event", Text: text}}
	v.Comparison = &analyze.Diff{Summary: text, Input: text, BaselineInputs: []string{text}, Warnings: []string{text}, PartsWays: &findings[0], OnlyInFailure: findings, InBoth: findings, OnlyInPass: findings, NotComparable: findings}
	triage := analyze.Internal(analysis.Key).NewTriage()
	triage.Add(text+"1", v, nil)
	triage.Add(text+"2", nil, errors.New(text))
	triage.Add(text+"3", &analyze.Verdict{Outcome: analyze.Inconclusive}, nil)
	triage.Add(text+"4", &analyze.Verdict{Outcome: analyze.Healthy}, nil)
	triage.Finish(strings.Clone)
	outputs := []string{VerdictAs(t, format, v), DiffAs(t, format, v), TriageAs(t, format, triage.Triage)}
	for _, out := range outputs {
		CheckInert(t, out)
	}
	return outputs
}

func WantAll(t *testing.T, out string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			t.Errorf("no %q in:\n%.4000s", part, out)
		}
	}
}

const Hostile = "x\n::error::pwned\r##[group]y \x1b[2J\u202e </script><b>*z*</b> \"q\" \x00\xff | `c`"

// HostileVerdict has the text in every place that a cluster can fill.
func HostileVerdict(text string) *analyze.Verdict {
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

func CheckInert(t *testing.T, out string) {
	t.Helper()
	for line := range strings.Lines(out) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\x1b\r\x00\u202e") {
			t.Fatalf("this line is not just text: %q", line)
		}
	}
}

func VerdictText(t *testing.T, v *analyze.Verdict, style report.Style) string {
	t.Helper()
	var out strings.Builder
	if err := report.Verdict(&out, "text", v, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// RandomVerdict has repeated edges and, for odd seeds, cycles and releases that wait on themselves.
func RandomVerdict(seed uint64) *analyze.Verdict {
	random := rand.New(rand.NewPCG(seed, 0))
	v, size := &analyze.Verdict{}, 1+random.IntN(30)
	for _, i := range random.Perm(size) {
		v.Releases = append(v.Releases, analyze.Release{Ref: analyze.Ref{Name: fmt.Sprint(i)}, State: "ready"})
	}
	for range random.IntN(4 * size) {
		if from, to := random.IntN(size), random.IntN(size); seed%2 == 1 || from > to {
			v.Edges = append(v.Edges, analyze.Edge{From: analyze.Ref{Name: fmt.Sprint(from)}, To: analyze.Ref{Name: fmt.Sprint(to)}})
		}
	}
	return v
}
