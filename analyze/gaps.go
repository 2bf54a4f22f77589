package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

const notCollected = "not-collected"

// gaps lists the evidence that is missing: reads that failed or were incomplete, and expected evidence that nobody
// tried to read.
func gaps(r *trace.Result) []Gap {
	all := append(neverRead(r), failedReads(r)...)
	slices.SortFunc(all, func(a, b Gap) int { return cmp.Or(strings.Compare(a.Why, b.Why), strings.Compare(a.What, b.What)) })
	return all
}

// neverRead lists the evidence that is expected, but that nobody tried to read.
func neverRead(r *trace.Result) (gaps []Gap) {
	ix, evidence := r.Index, r.Index.Evidence()
	// held maps each expected kind of evidence to whether the input has any.
	held := map[string]bool{
		kinds.Pod.Plural:     len(evidence.Pods) > 0,
		kinds.Event.Plural:   len(evidence.Events) > 0,
		kinds.Node.Plural:    len(evidence.Nodes) > 0,
		readname.HelmStorage: len(evidence.Revisions) > 0,
		readname.NodeUsage:   len(evidence.Usage) > 0,
		readname.Log:         len(evidence.Logs) > 0 || ix.Tried(readname.PreviousLog) || ix.Tried(readname.NodeUsage),
	}
	releases := r.Releases()
	if len(releases) > 0 && !slices.ContainsFunc(releases, func(n *trace.Node) bool { return !n.Tool.OnlyRendersCharts }) {
		delete(held, readname.HelmStorage)
	}
	for _, need := range r.Units.Needs(ix) {
		if _, isExpected := held[need.Read]; !isExpected {
			held[need.Read] = false
		}
	}
	for what, isHeld := range held {
		if !isHeld && !ix.Tried(what) {
			gaps = append(gaps, Gap{What: what, Why: notCollected})
		}
	}
	for _, destination := range destinations(releases) {
		gaps = append(gaps, Gap{What: "workloads in " + ix.Quote(destination), Why: notCollected})
	}
	for _, rule := range health.UnmatchedRules(ix) {
		gaps = append(gaps, Gap{What: ix.Quote(rule.Kind), Why: notCollected, Detail: "a health rule names it, but it matches no kind in the evidence"})
	}
	return gaps
}

// failedReads lists the reads that failed or were incomplete, with one gap for each resource and outcome.
func failedReads(r *trace.Result) (gaps []Gap) {
	ix := r.Index
	short := map[Gap][]bundle.Read{}
	for _, read := range ix.Evidence().Reads {
		if isOfOnePod := read.Name != ""; isOfOnePod && r.Units.Suite.IsAnothers(read.Namespace) {
			continue
		}
		// A kind that is not served has no objects, so nothing is missing. It is still reported if the user named it,
		// since that may be a typo.
		isKnownToBeEmpty := read.Outcome == bundle.NotServed && (kinds.OfRead(read.What) != nil || ix.Collected(read.What))
		if read.Outcome == bundle.OK || isKnownToBeEmpty {
			continue
		}
		gap := Gap{What: read.What, Why: string(read.Outcome)}
		short[gap] = append(short[gap], read)
	}
	for gap, reads := range short {
		gap.Detail = ix.Quote(describeReads(reads))
		gaps = append(gaps, gap)
	}
	return gaps
}

func describeReads(reads []bundle.Read) string {
	var details []string
	for _, read := range reads {
		where := strings.Trim(read.Namespace+"/"+read.Name, "/")
		details = append(details, strings.Trim(where+": "+read.Detail, ": "))
	}
	slices.Sort(details)
	if details = slices.Compact(details); len(details) > 1 {
		return fmt.Sprintf("%s; and %d more", details[0], len(details)-1)
	}
	return details[0]
}

// destinations returns the other clusters that releases deploy to.
func destinations(releases []*trace.Node) (names []string) {
	for _, n := range releases {
		if n.Destination != "" && !slices.Contains(names, n.Destination) {
			names = append(names, n.Destination)
		}
	}
	return names
}
