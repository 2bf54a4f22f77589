// Package markdown writes results for a GitHub comment or job summary.
package markdown

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
	"github.com/inquest/inquest/report/internal/text"
)

const (
	markdownFullRoots = 5
	markdownEvidence  = 3
	// markdownTreeWidth is about what a comment shows of a code block without scrolling.
	markdownTreeWidth = 110
)

var outcomeHeadings = map[analyze.Outcome]string{analyze.Failed: "❌ Failed", analyze.Healthy: "✅ Healthy", analyze.Inconclusive: "⚠️ Inconclusive"}

// Verdict writes a verdict as Markdown, with the most important sections first.
func Verdict(w io.Writer, v *analyze.Verdict) error {
	p := &markdownPage{}
	p.block("## " + outcomeHeadings[v.Outcome] + ": " + markdownProse(phrase.Labelled(v, v.Summary)))
	p.list("cluster", factItems(phrase.ClusterFacts(v)), under("Clusters"))
	p.roots(phrase.RootGroups(v.Roots))
	p.tests(v)
	p.list("doubt", factItems(phrase.DoubtFacts(v)), under("Doubts"))
	p.list("wait", factItems(phrase.WaiterFacts(v.Waiters, false)), under("Waits in the job log"))
	if d := v.Comparison; d != nil {
		p.list("remark", factItems(append([]phrase.Fact{{Label: "baseline", Text: d.Summary}}, phrase.DiffRemarks(d)...)), under("Comparison"))
		p.findings(d, false)
	}
	p.list("gap", factItems(append(phrase.InputFacts(v), phrase.GapFacts(v.Gaps)...)), under("Limits of the evidence"))
	p.cascade(v)
	p.list("note", findingItems(v.Notes), folded(phrase.Plural(len(v.Notes), "note")))
	return p.flush(w)
}

// roots writes the first few roots in full, and one line for each of the others.
func (p *markdownPage) roots(groups [][]analyze.Root) {
	for shown := 0; len(groups) > 0 && shown < markdownFullRoots && p.Len() < maxMarkdownBytes/3; shown++ {
		root := groups[0][0]
		facts := strings.Join(factItems(phrase.GroupFacts(groups[0], markdownEvidence)), "\n")
		if !p.block("### " + markdownRoot(root.Ref, root.Cause) + "\n\n" + markdownProse(root.Text) + "\n\n" + facts) {
			break
		}
		groups = groups[1:]
	}
	var items []string
	for _, root := range slices.Concat(groups...) {
		items = append(items, "- "+markdownRoot(root.Ref, root.Cause)+". "+markdownProse(root.Text))
	}
	p.list("root", items, under(phrase.Plural(len(items), "more root")))
}

// tests writes the first few failed tests in full, and names the others.
func (p *markdownPage) tests(v *analyze.Verdict) {
	failed := phrase.FailedTests(v)
	const leads = 5
	for shown := 0; len(failed) > 0 && shown < markdownFullRoots && p.Len() < maxMarkdownBytes/2; shown++ {
		facts := strings.Join(factItems(phrase.TestFacts(v, failed[0], leads)), "\n")
		if !p.block("### Failed test: " + markdownCode(phrase.TestName(failed[0])) + "\n\n" + markdownProse(phrase.TestMessage(failed[0])) + "\n\n" + facts) {
			break
		}
		failed = failed[1:]
	}
	var items []string
	for _, test := range failed {
		items = append(items, "- "+markdownCode(phrase.TestName(test)))
	}
	p.list("test", items, under(phrase.Plural(len(items), "more failed test")))
}

func markdownRoot(ref analyze.Ref, cause analyze.Cause) string {
	return markdownCode(phrase.Name(ref)) + ": " + markdownProse(string(cause))
}

// factItems returns a list item for each fact. A fact without a label repeats the previous label.
func factItems(facts []phrase.Fact) (items []string) {
	label := ""
	for _, f := range facts {
		if f.Label != "" {
			label = "**" + f.Label + ":** "
		}
		if f.IsCommand() {
			items = append(items, "- "+label+markdownCode(f.Text))
		} else {
			items = append(items, "- "+label+markdownProse(f.Text))
		}
	}
	return items
}

func findingItems(findings []analyze.Finding) (items []string) {
	for _, f := range findings {
		items = append(items, "- **"+markdownProse(f.Code)+":** "+markdownProse(phrase.Finding(f)))
	}
	return items
}

// cascade draws the graph, collapsed unless there is a root. The full tree follows in a collapsed section.
func (p *markdownPage) cascade(v *analyze.Verdict) {
	g := cascade.Blocking(v)
	if !slices.ContainsFunc(g.Nodes, func(n *cascade.Node) bool { return len(n.WaitsOn) > 0 }) {
		return
	}
	frame, summary := under("Cascade"), fmt.Sprintf("The whole cascade: %s, %d blocked", phrase.Plural(len(v.Roots), "root"), len(v.Blocked))
	if len(v.Roots) == 0 {
		frame, summary = folded("Dependency graph"), "Dependency tree of "+phrase.Plural(len(g.Nodes), "release")
	}
	if !p.block(frame(mermaidBlock(g))) {
		p.omit(1, "graph")
	}
	p.list("tree line", text.TreeLines(g, markdownTreeWidth), func(body string) string {
		return folded(summary)("Each is listed once, below what it waits on.\n\n```text\n" + body + "```\n")
	})
}

func Diff(w io.Writer, v *analyze.Verdict) error {
	p, d := &markdownPage{}, v.Comparison
	p.block("## " + markdownProse(phrase.DiffHeadline(d)))
	p.block(outcomeHeadings[v.Outcome] + ": " + markdownProse(phrase.Labelled(v, v.Summary)))
	p.list("remark", factItems(phrase.DiffRemarks(d)), func(body string) string { return body })
	p.findings(d, true)
	if len(v.Roots) > 0 {
		p.cascade(v)
	}
	return p.flush(w)
}

func (p *markdownPage) findings(d *analyze.Diff, openNews bool) {
	for _, section := range phrase.DiffSections(d) {
		title := fmt.Sprintf("%s%s (%d)", strings.ToUpper(section.Title[:1]), section.Title[1:], len(section.Findings))
		frame := folded(title)
		if section.IsNews && openNews {
			frame = under(title)
		}
		p.list("finding", findingItems(section.Findings), frame)
	}
}

// Triage writes the groups of failed runs as Markdown.
func Triage(w io.Writer, t *analyze.Triage) error {
	p := &markdownPage{}
	p.block("## " + outcomeHeadings[t.Outcome()] + ": " + phrase.TriageSummary(t))
	var groups, unreadable []string
	for _, group := range t.Groups {
		groups = append(groups, fmt.Sprintf("- **%d×** %s. %s\n%s  - runs: %s",
			len(group.Runs), markdownRoot(group.Root, group.Cause), markdownProse(group.Text), variantItems(group.Variants), someRuns(group.Runs)))
	}
	p.list("signature", groups, under("Signatures"))
	p.list("remark", factItems(phrase.TriageRemarks(t)), under("Also"))
	for _, run := range t.Unreadable {
		unreadable = append(unreadable, "- "+markdownCode(run.Run)+": "+markdownProse(run.Error))
	}
	p.list("run", unreadable, under(fmt.Sprintf("Unreadable (%d)", len(unreadable))))
	unexplained := phrase.UnexplainedRuns(t)
	p.list("run", runItems(unexplained), under(fmt.Sprintf("Inconclusive (%d)", len(unexplained))))
	p.list("run", runItems(t.Healthy), folded(fmt.Sprintf("Healthy (%d)", len(t.Healthy))))
	return p.flush(w)
}

func variantItems(variants []analyze.Variant) string {
	const shownVariants, shownRuns = 5, 40
	var items strings.Builder
	for _, variant := range variants[:min(shownVariants, len(variants))] {
		fmt.Fprintf(&items, "  - %s %s\n", markdownCode(variant.Strip[max(0, len(variant.Strip)-shownRuns):]), markdownProse(phrase.Variant(variant)))
	}
	if hidden := len(variants) - shownVariants; hidden > 0 {
		fmt.Fprintf(&items, "  - and %s\n", phrase.Plural(hidden, "more variant"))
	}
	return items.String()
}

func someRuns(runs []string) string {
	return phrase.FirstFew(runs, 10, func(run string) string { return markdownCode(phrase.Elide(run, 200)) })
}

func runItems(runs []string) (items []string) {
	for _, run := range runs {
		items = append(items, "- "+markdownCode(run))
	}
	return items
}
