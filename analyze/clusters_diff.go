package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file pairs the clusters of a run with those of green runs, so that an object is never compared with one of the
// same name in a different cluster.

// counterparts returns the same cluster in each green run that has it. of is how many clusters the run has.
func counterparts(own *bundle.Evidence, of int, green []judgedRun) (found []judged) {
	for _, run := range green {
		if of == 1 && len(run.clusters) == 1 {
			found = append(found, run.clusters[0])
		} else if i := run.counterpart(own); i >= 0 {
			found = append(found, run.clusters[i])
		}
	}
	return found
}

// counterpart returns the index of the cluster with the same name or else with the most similar objects, or -1.
func (run judgedRun) counterpart(own *bundle.Evidence) int {
	if i := slices.IndexFunc(run.clusters, func(c judged) bool { return own.Label != "" && c.verdict.Label == own.Label }); i >= 0 {
		return i
	}
	// More than half of the releases and workloads must be the same.
	best, highest := -1, 0.5
	deployed := deployedIn(own)
	for i, c := range run.clusters {
		theirs, inCommon := deployedIn(c.Index.Evidence()), 0
		for name := range deployed {
			if theirs[name] {
				inCommon++
			}
		}
		if share := float64(inCommon) / float64(max(len(deployed), len(theirs), 1)); share > highest {
			best, highest = i, share
		}
	}
	return best
}

// deployedIn returns the names of a cluster's releases and top-level workloads, without their generated parts.
func deployedIn(evidence *bundle.Evidence) map[trace.StableName]bool {
	names := map[trace.StableName]bool{}
	for object := range evidence.All() {
		key := cluster.Key{Group: object.Group, Ref: object.Ref()}
		isDeployed := key.Row().Is(kinds.Release) || key.Row().Is(kinds.Workload)
		if isDeployed && len(object.OwnerReferences) == 0 {
			names[trace.Stable(key)] = true
		}
	}
	return names
}

// withoutCounterpart is the comparison of a cluster that no green run has.
func withoutCounterpart(c judged, baselines int) *Diff {
	const summary = "no green run has this cluster"
	return &Diff{
		Schema: diffSchema, Summary: summary, Outcome: c.verdict.Outcome, Baselines: baselines, Releases: c.verdict.Releases,
		OnlyInFailure: findings(c.RootNotes),
		NotComparable: []Finding{{Code: "not-compared", Text: "No green run has a cluster of this name, or with these releases."}},
	}
}

// clustersOnlyInGreen returns a finding if every green run has a cluster that was paired with none of this run's.
func clustersOnlyInGreen(green []judgedRun, isPaired map[*Verdict]bool) []Finding {
	var unpaired judged
	for _, run := range green {
		i := slices.IndexFunc(run.clusters, func(c judged) bool { return !isPaired[c.verdict] })
		if i < 0 || len(run.clusters) == 1 {
			return nil
		}
		unpaired = run.clusters[i]
	}
	return []Finding{{Code: "not-compared", Text: "A green run has the cluster " + unpaired.verdict.Label + ", and this run has none like it."}}
}

// combineDiffs returns one comparison for all the clusters, or nil if there was none.
func combineDiffs(v *Verdict, worstFirst []judged) *Diff {
	if worstFirst[0].verdict.Comparison == nil {
		return nil
	}
	all := &Diff{Schema: diffSchema, Outcome: v.Outcome, Releases: v.Releases}
	var summaries []string
	for _, c := range worstFirst {
		d, prefix := c.verdict.Comparison, "in "+c.verdict.Label+": "
		summaries = append(summaries, prefix+d.Summary)
		for _, warning := range d.Warnings {
			all.Warnings = append(all.Warnings, prefix+warning)
		}
		all.Baselines, all.PartsWays = max(all.Baselines, d.Baselines), cmp.Or(all.PartsWays, d.PartsWays)
		all.Changed = append(all.Changed, d.Changed...)
		all.OnlyInFailure = append(all.OnlyInFailure, d.OnlyInFailure...)
		all.InBoth = append(all.InBoth, d.InBoth...)
		all.OnlyInPass = append(all.OnlyInPass, d.OnlyInPass...)
		all.NotComparable = append(all.NotComparable, d.NotComparable...)
	}
	all.Summary = strings.Join(summaries, "; ")
	return all
}
