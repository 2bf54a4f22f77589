package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
)

var markdownFormat = format{name: "markdown", verdict: verdictMarkdown, diff: diffMarkdown, triage: triageMarkdown}

const (
	markdownFullRoots = 5
	markdownEvidence  = 3
	// markdownTreeWidth is about what a comment shows of a code block without scrolling.
	markdownTreeWidth = 110
)

var outcomeHeadings = map[analyze.Outcome]string{analyze.Failed: "❌ Failed", analyze.Healthy: "✅ Healthy", analyze.Inconclusive: "⚠️ Inconclusive"}

func verdictMarkdown(w io.Writer, v *analyze.Verdict, _ Style) error {
	p := &markdownPage{}
	p.block("## " + outcomeHeadings[v.Outcome] + ": " + markdownProse(labelled(v, v.Summary)))
	p.roots(rootGroups(v.Roots))
	p.tests(failedTests(v))
	p.list("doubt", factItems(doubtFacts(v)), under("Doubts"))
	p.list("wait", factItems(waiterFacts(v.Waiters, false)), under("Waits in the job log"))
	if d := v.Comparison; d != nil {
		p.list("remark", factItems(append([]fact{{label: "baseline", text: d.Summary}}, diffRemarks(d)...)), under("Comparison"))
		p.findings(d, false)
	}
	p.list("gap", factItems(append(inputFacts(v), gapFacts(v.Gaps)...)), under("Limits of the evidence"))
	p.cascade(v)
	p.list("note", findingItems(v.Notes), folded(plural(len(v.Notes), "note")))
	return p.flush(w)
}

func (p *markdownPage) roots(groups [][]analyze.Root) {
	for shown := 0; len(groups) > 0 && shown < markdownFullRoots && p.Len() < maxMarkdownBytes/3; shown++ {
		root := groups[0][0]
		facts := strings.Join(factItems(groupFacts(groups[0], markdownEvidence)), "\n")
		if !p.block("### " + markdownRoot(root.Ref, root.Cause) + "\n\n" + markdownProse(root.Text) + "\n\n" + facts) {
			break
		}
		groups = groups[1:]
	}
	var items []string
	for _, root := range slices.Concat(groups...) {
		items = append(items, "- "+markdownRoot(root.Ref, root.Cause)+". "+markdownProse(root.Text))
	}
	p.list("root", items, under(plural(len(items), "more root")))
}

func (p *markdownPage) tests(failed []analyze.Test) {
	const leads = 5
	for shown := 0; len(failed) > 0 && shown < markdownFullRoots && p.Len() < maxMarkdownBytes/2; shown++ {
		facts := strings.Join(factItems(testFacts(failed[0], leads)), "\n")
		if !p.block("### Failed test: " + markdownCode(testName(failed[0])) + "\n\n" + markdownProse(failed[0].Message) + "\n\n" + facts) {
			break
		}
		failed = failed[1:]
	}
	var items []string
	for _, test := range failed {
		items = append(items, "- "+markdownCode(testName(test)))
	}
	p.list("test", items, under(plural(len(items), "more failed test")))
}

func markdownRoot(ref analyze.Ref, cause analyze.Cause) string {
	return markdownCode(name(ref)) + ": " + markdownProse(string(cause))
}

// factItems gives a list item for each fact. One without a label continues the one before.
func factItems(facts []fact) (items []string) {
	label := ""
	for _, f := range facts {
		if f.label != "" {
			label = "**" + f.label + ":** "
		}
		if f.label == commandLabel {
			items = append(items, "- "+label+markdownCode(f.text))
		} else {
			items = append(items, "- "+label+markdownProse(f.text))
		}
	}
	return items
}

func findingItems(findings []analyze.Finding) (items []string) {
	for _, f := range findings {
		items = append(items, "- **"+markdownProse(f.Code)+":** "+markdownProse(findingPhrase(f)))
	}
	return items
}

// cascade draws the graph, in the open if there is a root, and folds the full tree away below it.
func (p *markdownPage) cascade(v *analyze.Verdict) {
	g := blockingGraph(v)
	if !slices.ContainsFunc(g.nodes, func(n *node) bool { return len(n.waitsOn) > 0 }) {
		return
	}
	frame, summary := under("Cascade"), fmt.Sprintf("The whole cascade: %s, %d blocked", plural(len(v.Roots), "root"), len(v.Blocked))
	if len(v.Roots) == 0 {
		frame, summary = folded("Dependency graph"), "Dependency tree of "+plural(len(g.nodes), "release")
	}
	if !p.block(frame(mermaidBlock(g))) {
		p.omit(1, "graph")
	}
	s := newScreen(Style{Width: markdownTreeWidth})
	s.tree(g)
	p.list("tree line", strings.Split(strings.TrimSuffix(s.String(), "\n"), "\n"), func(body string) string {
		return folded(summary)("Each is listed once, below what it waits on.\n\n```text\n" + body + "```\n")
	})
}

// diffRemarks says why a comparison is doubtful, and where the runs first differ.
func diffRemarks(d *analyze.Diff) (facts []fact) {
	for _, warning := range d.Warnings {
		facts = append(facts, fact{label: "warning", text: warning})
	}
	if d.PartsWays != nil {
		facts = append(facts, fact{label: "parts ways at", text: findingPhrase(*d.PartsWays)})
	}
	return facts
}

func diffHeadline(d *analyze.Diff) string {
	if !d.Differs() {
		return "Same: " + d.Summary
	}
	return "Different: " + d.Summary
}

func diffMarkdown(w io.Writer, v *analyze.Verdict, _ Style) error {
	p, d := &markdownPage{}, v.Comparison
	p.block("## " + markdownProse(diffHeadline(d)))
	p.block(outcomeHeadings[v.Outcome] + ": " + markdownProse(labelled(v, v.Summary)))
	p.list("remark", factItems(diffRemarks(d)), func(body string) string { return body })
	p.findings(d, true)
	if len(v.Roots) > 0 {
		p.cascade(v)
	}
	return p.flush(w)
}

func (p *markdownPage) findings(d *analyze.Diff, openNews bool) {
	for _, section := range diffSections(d) {
		title := fmt.Sprintf("%s%s (%d)", strings.ToUpper(section.title[:1]), section.title[1:], len(section.findings))
		frame := folded(title)
		if section.isNews && openNews {
			frame = under(title)
		}
		p.list("finding", findingItems(section.findings), frame)
	}
}

func triageMarkdown(w io.Writer, t *analyze.Triage, _ Style) error {
	p := &markdownPage{}
	p.block("## " + outcomeHeadings[t.Outcome()] + ": " + triageSummary(t))
	var groups, unreadable []string
	for _, group := range t.Groups {
		groups = append(groups, fmt.Sprintf("- **%d×** %s. %s\n%s  - runs: %s",
			len(group.Runs), markdownRoot(group.Root, group.Cause), markdownProse(group.Text), variantItems(group.Variants), someRuns(group.Runs)))
	}
	p.list("signature", groups, under("Signatures"))
	p.list("remark", factItems(triageRemarks(t)), under("Also"))
	for _, run := range t.Unreadable {
		unreadable = append(unreadable, "- "+markdownCode(run.Run)+": "+markdownProse(run.Error))
	}
	p.list("run", unreadable, under(fmt.Sprintf("Unreadable (%d)", len(unreadable))))
	p.list("run", runItems(t.Inconclusive), under(fmt.Sprintf("Inconclusive (%d)", len(t.Inconclusive))))
	p.list("run", runItems(t.Healthy), folded(fmt.Sprintf("Healthy (%d)", len(t.Healthy))))
	return p.flush(w)
}

func variantItems(variants []analyze.Variant) string {
	const shownVariants, shownRuns = 5, 40
	var items strings.Builder
	for _, variant := range variants[:min(shownVariants, len(variants))] {
		fmt.Fprintf(&items, "  - %s %s\n", markdownCode(variant.Strip[max(0, len(variant.Strip)-shownRuns):]), markdownProse(variantPhrase(variant)))
	}
	return items.String()
}

func someRuns(runs []string) string {
	return firstFew(runs, 10, func(run string) string { return markdownCode(elide(run, 200)) })
}

func runItems(runs []string) (items []string) {
	for _, run := range runs {
		items = append(items, "- "+markdownCode(run))
	}
	return items
}
