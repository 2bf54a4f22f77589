package markdown_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	goldtext "github.com/yuin/goldmark/text"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report/internal/reporttest"
)

// parsedMarkdown is a document as a GFM parser sees it.
type parsedMarkdown struct {
	// shape is every node but text and code spans, with the content of HTML.
	shape []string
	// text is what a reader sees outside fences, and prose the part of it that is not code.
	text, prose string
	fences      map[string]string
}

var gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser()

func parseMarkdown(out string) parsedMarkdown {
	source, doc := []byte(out), parsedMarkdown{fences: map[string]string{}}
	var text, prose strings.Builder
	var walk func(ast.Node)
	walk = func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Text:
			if text.Write(n.Value(source)); n.Parent().Kind() != ast.KindCodeSpan {
				prose.Write(n.Value(source))
			}
		case *ast.CodeSpan:
			prose.WriteString(" ")
		case *ast.FencedCodeBlock:
			doc.shape, doc.fences[string(n.Language(source))] = append(doc.shape, "fence"), string(n.Lines().Value(source))
		case *ast.HTMLBlock:
			doc.shape = append(doc.shape, string(n.Lines().Value(source)))
		default:
			doc.shape = append(doc.shape, n.Kind().String())
		}
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			walk(child)
		}
		if n.Type() == ast.TypeBlock {
			text.WriteString("\n")
			prose.WriteString("\n")
		}
	}
	walk(gfm.Parse(goldtext.NewReader(source)))
	doc.text, doc.prose = text.String(), prose.String()
	return doc
}

// githubActsOn matches what GitHub links or replaces after parsing: mentions, references, commits, emoji and maths.
var githubActsOn = regexp.MustCompile(`[@#$]|GH-\d|\b[0-9a-f]{7,40}\b|:[a-z]+:`)

// mermaidLine matches the few statements that a diagram is made of.
var mermaidLine = regexp.MustCompile(`^(flowchart TD|  (class n\d+ cause|classDef cause \S+|\w+ -\.?->(\|"[a-z, ]+"\|)? \w+|\w+\(\["\d+ more"\]\)|n\d+(\[|\{\{)"([A-Za-z0-9./-]|#\d+;|<br>)+"(\]|\}\})))$`)

func checkMarkdownInert(t *testing.T, text string, plain []string) {
	t.Helper()
	for i, out := range reporttest.EveryKindAs(t, "markdown", text) {
		doc := parseMarkdown(out)
		if diff := cmp.Diff(parseMarkdown(plain[i]).shape, doc.shape); diff != "" {
			t.Fatalf("%q changes the document: %s\n%s", text, diff, out)
		}
		if found := githubActsOn.FindString(doc.prose); found != "" {
			t.Fatalf("%q leaves %q outside code:\n%s", text, found, out)
		}
		reporttest.WantAll(t, doc.text, " "+strings.Join(strings.Fields(message.Inert(text)), " ")+"\n")
		for line := range strings.Lines(doc.fences["mermaid"]) {
			if !mermaidLine.MatchString(strings.TrimSuffix(line, "\n")) || strings.Contains(line, "#36;") || strings.Contains(line, "#58;fa-") {
				t.Fatalf("%q makes the Mermaid statement %q", text, line)
			}
		}
	}
}

func TestMarkdownKeepsTextInert(t *testing.T) {
	plain := reporttest.EveryKindAs(t, "markdown", "plain")
	for _, text := range reporttest.HostileTexts {
		checkMarkdownInert(t, text, plain)
	}
	pieces := strings.Split("`,``,\\,*,_,(,),[,],<,>,|,#,@,:,.,1,a,-, , , ,\n,\",&,~,!,=,+,www,;", ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		text := ""
		for n := 1 + random.IntN(10); n > 0 || strings.TrimSpace(text) == ""; n-- {
			text += pieces[random.IntN(len(pieces))]
		}
		checkMarkdownInert(t, text, plain)
	}
}

func TestMarkdownOfAPlatform(t *testing.T) {
	v := reporttest.FixtureVerdict(t, "platform-cni-slow-pull", "platform-pass")
	out := reporttest.VerdictAs(t, "markdown", v)
	if !strings.HasPrefix(out, "## ❌ Failed: 1 root cause; 87 of 93") || strings.Contains(out, "Left out") {
		t.Errorf("the verdict is not first, or not whole:\n%s", out)
	}
	doc := parseMarkdown(out)
	reporttest.WantAll(t, doc.text, "cozy-kubeovn/kubeovn: image-pull-slow", v.Roots[0].Text, "next: pre-pull the image", v.Roots[0].Command)
	for _, blocked := range v.Blocked {
		reporttest.WantAll(t, doc.fences["text"], blocked.String())
	}
	if boxes := strings.Count(doc.fences["mermaid"], `["`); boxes < 5 || boxes > 20 {
		t.Errorf("the diagram has %d boxes", boxes)
	}
	reporttest.WantAll(t, reporttest.DiffAs(t, "markdown", v), "## Different: ", "### Only in the failure", "<summary>In both, so noise")
	reporttest.WantAll(t, reporttest.VerdictAs(t, "markdown", reporttest.FixtureVerdict(t, "healthy", "")), "## ✅ Healthy: ", "<summary>Dependency graph")
}

func TestMarkdownFitsAComment(t *testing.T) {
	huge, triage := reporttest.WithRoots(reporttest.HostileVerdict(strings.Repeat("a `<😀>` ", 300)), 40), analyze.Internal(analysis.Key).NewTriage()
	for i := range 40 {
		huge.Notes = append(huge.Notes, huge.Notes[0])
		huge.Roots[0].Signature = fmt.Sprint(i)
		triage.Add(fmt.Sprint("run", i), &analyze.Verdict{Roots: huge.Roots[:1]}, nil)
	}
	triage.Finish(strings.Clone)
	huge.Comparison = &analyze.Diff{OnlyInFailure: huge.Notes, InBoth: huge.Notes}
	for noun, out := range map[string]string{
		"roots":      reporttest.VerdictAs(t, "markdown", huge),
		"findings":   reporttest.DiffAs(t, "markdown", huge),
		"signatures": reporttest.TriageAs(t, "markdown", triage.Triage),
		"tree lines": reporttest.VerdictAs(t, "markdown", reporttest.CascadeOf(5000, func(i int) int { return i / 3 })),
	} {
		doc := parseMarkdown(out)
		if !regexp.MustCompile(`Left out to fit GitHub's size limit:.* \d+ ` + noun).MatchString(doc.prose) {
			t.Errorf("does not say that it left out %s: %s", noun, out[len(out)-300:])
		}
		if len(out) > 65536 || strings.Count(out, "<details>") != strings.Count(out, "</details>") {
			t.Errorf("%s: %d bytes, or a fold left open", noun, len(out))
		}
		if diagram := doc.fences["mermaid"]; len(diagram) > 50000 || strings.Count(diagram, "->") > 500 {
			t.Errorf("%s: the diagram is beyond Mermaid's limits", noun)
		}
	}
}
