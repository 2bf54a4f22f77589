package phrase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file words the labelled lines that describe a root.

// RootFacts returns all lines about a root, with at most maxEvidence citations.
func RootFacts(root analyze.Root, maxEvidence int) []Fact {
	return slices.Concat(LabelFacts(root.History, root.Known), failureFacts(root), CauseFacts(root, maxEvidence))
}

// CauseFacts returns the lines about a root's cause: its culprit, its evidence, what it blocks, and what to do next. A
// citation that repeats the first failure is left out.
func CauseFacts(root analyze.Root, maxEvidence int) (facts []Fact) {
	add := func(label, text string, lines int) {
		if text != "" {
			facts = append(facts, Fact{label, text, lines})
		}
	}
	add("as of", asOfPhrase(root.AsOf), 1)
	add("via", trailPhrase(root), 2)
	add("culprit", culpritPhrase(root), 2)
	label := "evidence"
	for _, citation := range root.Evidence {
		repeats := root.FirstFailure != nil && (strings.Contains(root.FirstFailure.Message, citation.Text) || citation.Text == root.FirstFailure.Text)
		if !repeats && maxEvidence > 0 {
			add(label, Citation(citation), 3)
			label, maxEvidence = "", maxEvidence-1
		}
	}
	label = "ruled out"
	for _, ruledOut := range root.RuledOut {
		add(label, ruledOut, 2)
		label = ""
	}
	add("not settled", root.Unsettled, 2)
	add("blocks", blocksPhrase(root), 2)
	add("next", strings.TrimSuffix(root.Next, "; "+root.Command), 3)
	add(checkLabel, root.Command, 1)
	add(serveLabel, root.Serve, 1)
	return facts
}

func asOfPhrase(asOf *analyze.AsOf) string {
	switch {
	case asOf == nil:
		return ""
	case asOf.Deleted:
		return clock(asOf.Time) + ", when the test failed; these objects were deleted afterwards"
	}
	return clock(asOf.Time) + ", when the test failed"
}

// failureFacts returns the lines about a root's first failure and the retries since.
func failureFacts(root analyze.Root) (facts []Fact) {
	first := root.FirstFailure
	if first == nil {
		return nil
	}
	label := first.Reason + ":"
	if first.Reason == "Error" && strings.HasPrefix(strings.ToLower(first.Text), "error") {
		label = "" // so that kubectl's error does not read "Error: Error from server"
	}
	text := JoinWords(clock(first.Time), label, first.Text)
	switch {
	case first.Lost:
		facts = append(facts, Fact{"first failure", "lost; no record of it survives", 1}, Fact{"earliest left", text, 3})
	case first.Cause != root.Cause:
		facts = append(facts, Fact{"first failure", text, 3}, Fact{"first cause", string(first.Cause) + ", not what stalls it now", 1})
	default:
		facts = append(facts, Fact{"first failure", text, 4})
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
		facts = append(facts, Fact{"since then", strings.Join(retries, " and ") + suffix, 1})
	}
	return facts
}

// trailPhrase lists the objects that lead from a root to its culprit. It is empty if they are only a pod and its
// workload, which says no more than the culprit does.
func trailPhrase(root analyze.Root) string {
	var steps []string
	isNews := false
	for _, step := range root.Trail {
		steps = append(steps, step.Kind+" "+Untagged(step.Name, root))
		isNews = isNews || !kinds.InGroup(step.Group, step.Kind).Is(kinds.Workload)
	}
	if !isNews || len(steps) < 2 {
		return ""
	}
	return strings.Join(steps, " > ")
}

// culpritPhrase names the culprit, with its node and its container or image. It is empty if the culprit is the root
// itself.
func culpritPhrase(root analyze.Root) string {
	culprit := root.Culprit
	if culprit.Ref == root.Ref && culprit.Container == "" {
		return ""
	}
	text := culprit.Kind + " " + culprit.Name
	if culprit.Namespace != root.Namespace {
		text = culprit.Kind + " " + culprit.String()
	}
	text = Untagged(text, root)
	if culprit.Node != "" && culprit.Kind != "Node" {
		text += " on " + culprit.Node
	}
	if culprit.Image != "" && strings.HasPrefix(string(root.Cause), "image-") && !strings.Contains(root.Text, culprit.Image) {
		text += ", pulling " + culprit.Image
	} else if culprit.Container != "" {
		text += ", container " + culprit.Container
	}
	if culprit.Guessed {
		text += " (a guess)"
	}
	return text
}

// Citation formats a piece of evidence with its time, or marks it as inferred.
func Citation(citation analyze.Citation) string {
	if citation.Inferred {
		return "inferred: " + citation.Text
	}
	return JoinWords(clock(citation.Time), citation.Text)
}

// blocksPhrase lists the first few units that wait on a root, as in "api (with 2 behind it), web".
func blocksPhrase(root analyze.Root) string {
	const shown = 3
	return FirstFew(root.Blocks, shown, func(branch analyze.Branch) string {
		var remarks []string
		if branch.Behind > 0 {
			remarks = append(remarks, fmt.Sprintf("with %d behind it", branch.Behind))
		}
		if branch.Inferred {
			remarks = append(remarks, "inferred")
		}
		if len(remarks) == 0 {
			return Untagged(branch.Name, root)
		}
		return Untagged(branch.Name, root) + " (" + strings.Join(remarks, ", ") + ")"
	})
}

// RootGroups groups the roots that share a registry, a source or a cycle, so that the shared cause is reported once.
func RootGroups(roots []analyze.Root) (groups [][]analyze.Root) {
	position := map[string]int{}
	for _, root := range roots {
		key := string(root.Cause) + " " + root.Shared + ClusterTag(root.Cluster)
		if i, seen := position[key]; seen && root.Shared != "" {
			groups[i] = append(groups[i], root)
		} else {
			position[key], groups = len(groups), append(groups, []analyze.Root{root})
		}
	}
	return groups
}

// GroupFacts returns the lines about the first root of a group, and one that names the others.
func GroupFacts(group []analyze.Root, maxEvidence int) []Fact {
	return WithOtherRoots(RootFacts(group[0], maxEvidence), group)
}

// WithOtherRoots inserts a line that names the other roots of a group, just before the advice.
func WithOtherRoots(facts []Fact, group []analyze.Root) []Fact {
	if len(group) == 1 {
		return facts
	}
	var others []string
	for _, root := range group[1:] {
		others = append(others, Name(root.Ref))
	}
	shared, _, _ := strings.Cut(group[0].Shared, " through ")
	advice := slices.IndexFunc(facts, func(f Fact) bool { return f.Label == "next" })
	if advice < 0 {
		advice = len(facts)
	}
	return slices.Insert(facts, advice, Fact{"also roots", fmt.Sprintf("%d more with the same %s: %s", len(others), shared, strings.Join(others, ", ")), 2})
}

func CountRoots(groups [][]analyze.Root) (n int) {
	for _, group := range groups {
		n += len(group)
	}
	return n
}
