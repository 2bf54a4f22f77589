package phrase

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var gapSubjects = map[string]string{
	"helm-storage": "Helm's history", "node-usage": "node metrics", "pod-usage": "pod metrics",
	"log": "logs", "previous-log": "previous logs", "helmreleases": "HelmReleases", "kustomizations": "Kustomizations",
	kinds.CustomResourcesRead: "custom resources", "test-report": "a test report", "test-output": "the test's output",
	"connection-lost": "the connection", "cluster-gone": "the connection", "snapshot-after-teardown": "the final state", "earlier-states": "earlier states",
}

var gapHeadings = map[string]string{
	"not-collected": "not collected", "not-served": "not served", "forbidden": "forbidden", "failed": "read failed", "cut-off": "cut off",
}

// GapFacts returns a fact for each run of gaps with the same reason and cluster. Reasons such as "forbidden" and "not
// collected" mean different things, so they never share a line.
func GapFacts(gaps []analyze.Gap) (facts []Fact) {
	for len(gaps) > 0 {
		same := 1
		for same < len(gaps) && gaps[same].Why == gaps[0].Why && gaps[same].Cluster == gaps[0].Cluster {
			same++
		}
		heading := gapHeadings[gaps[0].Why]
		first := len(facts)
		others, optional := splitOptional(gaps[:same])
		if len(others) > 0 {
			facts = append(facts, Fact{heading, gapsPhrase(others), 2})
		}
		if len(optional) > 0 {
			facts = append(facts, optionalGapsFact(heading, optional))
		}
		if cluster := gaps[0].Cluster; cluster != "" {
			for i := first; i < len(facts); i++ {
				facts[i].Text = "[" + cluster + "] " + facts[i].Text
			}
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

// splitOptional separates the gaps of optional kinds, if there are several. With a narrow RBAC role hundreds of them
// are forbidden, and they would crowd out the gaps that matter.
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
func optionalGapsFact(heading string, gaps []analyze.Gap) Fact {
	var subjects []string
	for _, gap := range gaps {
		if !kinds.IsCustomRead(gap.What) {
			subjects = append(subjects, cmp.Or(gapSubjects[gap.What], gap.What))
		}
	}
	if custom := len(gaps) - len(subjects); custom > 0 {
		subjects = slices.Insert(subjects, 0, Plural(custom, "custom kind"))
	}
	text := strings.Join(subjects, ", ")
	if gaps[0].Why == "forbidden" { // every refusal says the same
		return Fact{heading, text, 1}
	}
	if !slices.ContainsFunc(gaps, func(gap analyze.Gap) bool { return gap.Detail != gaps[0].Detail }) && gaps[0].Detail != "" {
		return Fact{heading, text + " (" + gaps[0].Detail + ")", 2}
	}
	return Fact{heading, text + "; the first is " + gapsPhrase(gaps[:1]), 2}
}

// InputFacts says which capture was judged, if there was a choice.
func InputFacts(v *analyze.Verdict) []Fact {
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
	return []Fact{{"judged", strings.Join(used, ", "), 2}, {"others, for --snapshot", strings.Join(others, ", "), 2}}
}
