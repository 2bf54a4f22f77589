package analyze

import (
	"cmp"
	"slices"
	"strings"
)

// sighting is a fault in one run.
type sighting struct {
	Fault
	path string
}

// gather groups sightings by a key, and keeps their order.
func gather(all []sighting, key func(Fault) string) (groups [][]sighting) {
	places := map[string]int{}
	for _, s := range all {
		k := key(s.Fault)
		if _, isKnown := places[k]; !isKnown {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], s)
	}
	return groups
}

func pathsOf(all []sighting) (paths []string) {
	for _, s := range all {
		paths = append(paths, s.path)
	}
	return slices.Compact(paths)
}

// groupsOf groups the faults of runs, which are oldest first.
func groupsOf(runs []PastRun) []Group {
	var all []sighting
	for _, run := range runs {
		for _, fault := range run.Faults {
			all = append(all, sighting{fault, run.Path})
		}
	}
	variants := variantsIn(runs)
	// A signature does not include the cluster, so the key adds it. Failures of the test command as a whole are grouped
	// by their error instead.
	key := func(f Fault) string {
		if f.isCommand() {
			return variants.of(f.Fingerprint)
		}
		return stableCluster(f.Cluster) + " " + f.Signature
	}
	groups := []Group{}
	for _, sightings := range gather(all, key) {
		own := key(sightings[0].Fault)
		marks := courseOf(runs, sightings[len(sightings)-1].Fault, func(other Fault) bool { return key(other) == own })
		groups = append(groups, newGroup(runs, sightings, marks, variants))
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(recentFailures(b.History, b.Strip)-recentFailures(a.History, a.Strip), len(b.Runs)-len(a.Runs),
			strings.Compare(a.Signature, b.Signature), strings.Compare(a.Cluster, b.Cluster))
	})
	return groups
}

// recentFailures counts how many of the latest runs have a fault. One that is gone gets -1, so that it sorts last.
func recentFailures(h History, strip string) int {
	const latest = 10
	if h.Status == Gone {
		return -1
	}
	return strings.Count(strip[max(0, len(strip)-latest):], string(markHas))
}

// newGroup describes the runs that failed with one signature. They are split into variants by their errors, with the
// most recent variant first, and the group takes its text from that one.
func newGroup(runs []PastRun, sightings []sighting, marks course, variants variants) Group {
	group := Group{Runs: slices.Sorted(slices.Values(pathsOf(sightings))), History: marks.overall().History, Strip: marks.strip()}
	latestOf := map[string]Fault{}
	for _, same := range gather(sightings, func(f Fault) string { return variants.of(f.Fingerprint) }) {
		latest := same[len(same)-1].Fault
		marks := variants.courseOf(runs, latest)
		variant := Variant{
			Fingerprint: latest.Fingerprint, Text: latest.words(), Runs: pathsOf(same),
			History: marks.overall().History, Strip: marks.strip(), Known: latest.Known,
		}
		if wordings := len(gather(same, func(f Fault) string { return f.Fingerprint })); wordings > 1 {
			variant.Wordings = wordings
		}
		group.Variants, latestOf[latest.Fingerprint] = append(group.Variants, variant), latest
	}
	// The error that occurred most recently comes first, but errors whose status is Gone come after all the others.
	rank := func(v Variant) int {
		if v.History.Status == Gone {
			return strings.LastIndexByte(v.Strip, markHas) - len(v.Strip)
		}
		return strings.LastIndexByte(v.Strip, markHas)
	}
	slices.SortStableFunc(group.Variants, func(a, b Variant) int { return rank(b) - rank(a) })
	present := latestOf[group.Variants[0].Fingerprint]
	group.Signature, group.Root, group.Cluster, group.Cause, group.Text = present.Signature, present.Ref, present.Cluster, present.Cause, present.Text
	if !slices.ContainsFunc(group.Variants, func(v Variant) bool { return v.Known == nil }) {
		group.Known = present.Known
	}
	return group
}
