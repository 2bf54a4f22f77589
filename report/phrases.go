package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// A fact is one labelled line about a root. Every format shows the same ones.
type fact struct {
	label, text string
	// lines is how many lines it may take on a screen.
	lines int
}

// commandLabel marks a fact that is to be copied, and so is never wrapped or cut on a screen.
const commandLabel = "check with"

func clock(t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("15:04:05")
}

func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// name returns how an object is called in a heading. HelmReleases are the common case and go without their kind.
func name(ref analyze.Ref) string {
	if ref.Kind == "HelmRelease" {
		return ref.String()
	}
	return ref.Kind + " " + ref.String()
}

func rootFacts(root analyze.Root, maxEvidence int) []fact {
	return slices.Concat(labelFacts(root.History, root.Known), failureFacts(root), causeFacts(root, maxEvidence))
}

func causeFacts(root analyze.Root, maxEvidence int) (facts []fact) {
	add := func(label, text string, lines int) {
		if text != "" {
			facts = append(facts, fact{label, text, lines})
		}
	}
	add("via", trailPhrase(root), 2)
	add("culprit", culpritPhrase(root), 2)
	label := "evidence"
	for _, citation := range root.Evidence {
		repeats := root.FirstFailure != nil && (strings.Contains(root.FirstFailure.Message, citation.Text) || citation.Text == root.FirstFailure.Text)
		if !repeats && maxEvidence > 0 {
			add(label, citationPhrase(citation), 3)
			label, maxEvidence = "", maxEvidence-1
		}
	}
	label = "ruled out"
	for _, ruledOut := range root.RuledOut {
		add(label, ruledOut, 2)
		label = ""
	}
	add("not settled", root.Unsettled, 2)
	add("blocks", blocksPhrase(root.Blocks), 2)
	add("next", strings.TrimSuffix(root.Next, "; "+root.Command), 3)
	add(commandLabel, root.Command, 1)
	return facts
}

func failureFacts(root analyze.Root) (facts []fact) {
	first := root.FirstFailure
	if first == nil {
		return nil
	}
	text := joinWords(clock(first.Time), first.Reason+":", first.Text)
	switch {
	case first.Lost:
		facts = append(facts, fact{"first failure", "lost; no record of it survives", 1}, fact{"earliest left", text, 3})
	case first.Cause != root.Cause:
		facts = append(facts, fact{"first failure", text, 3}, fact{"first cause", string(first.Cause) + ", not what stalls it now", 1})
	default:
		facts = append(facts, fact{"first failure", text, 4})
	}
	var retries []string
	for _, retry := range root.Retries {
		retries = append(retries, fmt.Sprintf("%d %s", retry.Count, retry.Reason))
	}
	if len(retries) > 0 {
		suffix := ", all retries"
		if len(retries) == 1 && root.Retries[0].Count == 1 {
			suffix = ", a retry"
		}
		facts = append(facts, fact{"since then", strings.Join(retries, " and ") + suffix, 1})
	}
	return facts
}

// trailPhrase leaves out a trail that says no more than the culprit does: a pod and its workload.
func trailPhrase(root analyze.Root) string {
	var steps []string
	isNews := false
	for _, step := range root.Trail {
		steps = append(steps, step.Kind+" "+step.Name)
		isNews = isNews || !kinds.InGroup(step.Group, step.Kind).Is(kinds.Workload)
	}
	if !isNews || len(steps) < 2 {
		return ""
	}
	return strings.Join(steps, " > ")
}

func culpritPhrase(root analyze.Root) string {
	culprit := root.Culprit
	if culprit.Ref == root.Ref && culprit.Container == "" {
		return ""
	}
	text := culprit.Kind + " " + culprit.Name
	if culprit.Namespace != root.Namespace {
		text = culprit.Kind + " " + culprit.String()
	}
	if culprit.Node != "" && culprit.Kind != "Node" {
		text += " on " + culprit.Node
	}
	if culprit.Image != "" && strings.HasPrefix(string(root.Cause), "image-") && !strings.Contains(root.Text, culprit.Image) {
		text += ", pulling " + culprit.Image
	} else if culprit.Container != "" {
		text += ", container " + culprit.Container
	}
	if culprit.Guessed {
		text += " (a guess, by name or namespace)"
	}
	return text
}

func citationPhrase(citation analyze.Citation) string {
	if citation.Inferred {
		return "inferred: " + citation.Text
	}
	return joinWords(clock(citation.Time), citation.Text)
}

func blocksPhrase(branches []analyze.Branch) string {
	const shown = 3
	var parts []string
	for _, branch := range branches[:min(shown, len(branches))] {
		var remarks []string
		if branch.Behind > 0 {
			remarks = append(remarks, fmt.Sprintf("with %d behind it", branch.Behind))
		}
		if branch.Inferred {
			remarks = append(remarks, "inferred")
		}
		if parts = append(parts, branch.Name); len(remarks) > 0 {
			parts[len(parts)-1] += " (" + strings.Join(remarks, ", ") + ")"
		}
	}
	if others := len(branches) - shown; others > 0 {
		parts = append(parts, "and "+plural(others, "other"))
	}
	return strings.Join(parts, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var gapSubjects = map[string]string{
	"helm-storage": "Helm's history", "node-usage": "node metrics", "pod-usage": "pod metrics",
	"log": "logs", "previous-log": "previous logs", "helmreleases": "HelmReleases", "kustomizations": "Kustomizations",
	kinds.CustomResourcesRead: "custom resources", "test-report": "a test report", "test-output": "the test's output",
	"connection-lost": "the connection", "cluster-gone": "the connection",
}

var gapHeadings = map[string]string{
	"not-collected": "not collected", "not-served": "not served", "forbidden": "forbidden", "failed": "read failed", "cut-off": "cut off",
}

// gapFacts groups gaps by their kind, which are different statements and so never share a line.
func gapFacts(gaps []analyze.Gap) (facts []fact) {
	for len(gaps) > 0 {
		same := 1
		for same < len(gaps) && gaps[same].Why == gaps[0].Why {
			same++
		}
		heading := gapHeadings[gaps[0].Why]
		others, optional := splitOptional(gaps[:same])
		if len(others) > 0 {
			facts = append(facts, fact{heading, gapsPhrase(others), 2})
		}
		if len(optional) > 0 {
			facts = append(facts, optionalGapsFact(heading, optional))
		}
		gaps = gaps[same:]
	}
	return facts
}

func gapsPhrase(gaps []analyze.Gap) string {
	var subjects []string
	for i, gap := range gaps {
		subject := cmp.Or(gapSubjects[gap.What], gap.What)
		if gap.Detail != "" && (i == len(gaps)-1 || gap.Detail != gaps[i+1].Detail) {
			subject += " (" + gap.Detail + ")"
		}
		subjects = append(subjects, subject)
	}
	return strings.Join(subjects, ", ")
}

// splitOptional sets apart the optional kinds if there are several: a narrow role is refused hundreds,
// and they would crowd out the gaps that matter.
func splitOptional(gaps []analyze.Gap) (others, optional []analyze.Gap) {
	for _, gap := range gaps {
		if kinds.IsOptionalRead(gap.What) {
			optional = append(optional, gap)
		} else {
			others = append(others, gap)
		}
	}
	if len(optional) == 1 {
		return gaps, nil
	}
	return others, optional
}

// optionalGapsFact counts the kinds of custom resource, and names the rest. The JSON has each with its error.
func optionalGapsFact(heading string, gaps []analyze.Gap) fact {
	var subjects []string
	for _, gap := range gaps {
		if !kinds.IsCustomRead(gap.What) {
			subjects = append(subjects, cmp.Or(gapSubjects[gap.What], gap.What))
		}
	}
	if custom := len(gaps) - len(subjects); custom > 0 {
		subjects = slices.Insert(subjects, 0, plural(custom, "custom kind"))
	}
	text := strings.Join(subjects, ", ")
	if gaps[0].Why == "forbidden" { // every refusal says the same
		return fact{heading, text, 1}
	}
	if !slices.ContainsFunc(gaps, func(gap analyze.Gap) bool { return gap.Detail != gaps[0].Detail }) && gaps[0].Detail != "" {
		return fact{heading, text + " (" + gaps[0].Detail + ")", 2}
	}
	return fact{heading, text + "; the first is " + gapsPhrase(gaps[:1]), 2}
}

// rootGroups puts together the roots that share a registry, a source or a cycle, so that it is told once.
func rootGroups(roots []analyze.Root) (groups [][]analyze.Root) {
	position := map[string]int{}
	for _, root := range roots {
		key := string(root.Cause) + " " + root.Shared
		if i, seen := position[key]; seen && root.Shared != "" {
			groups[i] = append(groups[i], root)
		} else {
			position[key], groups = len(groups), append(groups, []analyze.Root{root})
		}
	}
	return groups
}

func groupFacts(group []analyze.Root, maxEvidence int) []fact {
	return withOtherRoots(rootFacts(group[0], maxEvidence), group)
}

func withOtherRoots(facts []fact, group []analyze.Root) []fact {
	if len(group) == 1 {
		return facts
	}
	var others []string
	for _, root := range group[1:] {
		others = append(others, name(root.Ref))
	}
	shared, _, _ := strings.Cut(group[0].Shared, " through ")
	advice := slices.IndexFunc(facts, func(f fact) bool { return f.label == "next" })
	if advice < 0 {
		advice = len(facts)
	}
	return slices.Insert(facts, advice, fact{"also roots", fmt.Sprintf("%d more with the same %s: %s", len(others), shared, strings.Join(others, ", ")), 2})
}

// inputFacts says which capture was judged, if there was a choice.
func inputFacts(v *analyze.Verdict) []fact {
	var used, others []string
	for _, input := range v.Inputs {
		if input.Used {
			used = append(used, input.Name)
		} else {
			others = append(others, input.Name)
		}
	}
	if len(others) == 0 {
		return nil
	}
	return []fact{{"judged", strings.Join(used, ", "), 2}, {"others, for --snapshot", strings.Join(others, ", "), 2}}
}
