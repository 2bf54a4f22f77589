package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

const noFailureBut = "no failure shows, but "

// readDoubts applies the first rule for a healthy run: the reads that matter succeeded.
func readDoubts(r *trace.Result) (doubts []Doubt) {
	reported := map[string]bool{}
	for _, read := range r.Index.Evidence().Reads {
		if !reported[read.What] && r.Index.FellShort(read) && matters(r, read) {
			reported[read.What] = true
			doubts = append(doubts, incomplete(r.Index, read))
		}
	}
	for _, need := range r.Units.Needs(r.Index) {
		if need.Why != "" && !reported[need.Read] {
			doubts = append(doubts, doubt(cluster.Key{}, NotCollected, noFailureBut+need.Why, words.Capitalized(need.Why), need.Settle))
		}
	}
	return doubts
}

// matters reports whether a failure could hide in what a read missed.
func matters(r *trace.Result, read bundle.Read) bool {
	kind := kinds.OfRead(read.What)
	switch {
	case read.Opaque, read.What == readname.Snapshot, read.What == readname.TestReport:
		return true
	case read.What == readname.Uninstall, isBrokenList(read):
		return true
	case kind != nil && kind.Virtual:
		return false // such as Helm's storage, which a deployer asks for through Needs
	case kind.Is(kinds.Workload) && read.Excerpt:
		// A partial list of pods is acceptable if a release or the test's exit status shows the outcome.
		return len(r.Releases()) == 0 && r.Index.Evidence().TestStatus == nil && !r.Index.Collected(read.What)
	case kind.Is(kinds.Release), kind.Is(kinds.Source), kind.Is(kinds.Workload):
		return true
	}
	hasAStatus := kind == nil || kind == kinds.Claim
	return hasAStatus && !r.Index.TestPassed() && slices.ContainsFunc(r.Nodes, func(n *trace.Node) bool {
		return slices.ContainsFunc(n.Objects, func(o *cluster.Object) bool { return o.IsListedBy(read.What) })
	})
}

// isBrokenList reports whether listing a kind failed unexpectedly, as with a 500, a 401 or a timeout. A list that RBAC
// forbids was left out on purpose, and does not count.
func isBrokenList(read bundle.Read) bool {
	isList := kinds.OfRead(read.What) != nil || kinds.IsCustomRead(read.What) || read.What == kinds.CustomResourcesRead
	return isList && read.Outcome != bundle.Forbidden && !read.Excerpt
}

var outcomeWords = map[bundle.Outcome]string{bundle.Forbidden: "was forbidden", bundle.Failed: "failed", bundle.CutOff: "was cut off"}

// incomplete returns the doubt for a read that failed or was cut short, with the step that would settle it.
func incomplete(ix *cluster.Index, read bundle.Read) Doubt {
	what := ix.Quote(read.What)
	if read.What == readname.Uninstall {
		return doubt(cluster.Key{}, ReadIncomplete, "an uninstall failed during the teardown",
			"The uninstall of "+ix.Quote(read.Namespace+"/"+read.Name)+" failed or did not finish", "run `inquest analyze --live` on the cluster")
	}
	headline, settle := noFailureBut+what+" could not be read in full", "fix what cut that read short, and capture the cluster again"
	switch {
	case read.What == readname.Snapshot:
		headline = noFailureBut + "the evidence does not show all of the cluster as the run ended"
	case read.What == readname.TestReport:
		what = strings.TrimSpace("the test report " + ix.Quote(read.Name))
		headline, settle = noFailureBut+what+" could not be read in full", "give the whole report of this run, or leave it out"
		if ix.TestFailed() {
			headline = "a test failed, and " + what + " could not be read in full"
		}
	case read.Outcome == bundle.Forbidden:
		settle = "allow the account to list " + what + ", and collect again"
	case read.Excerpt:
		headline, settle = noFailureBut+"only some of the "+what+" are shown", "add the whole output of `kubectl get "+what+" -A`"
	case read.Opaque:
		settle = "save it again, whole, or leave it out"
	}
	shows := "The read of " + what + " " + cmp.Or(outcomeWords[read.Outcome], "did not succeed")
	if read.Detail != "" {
		shows += ": " + ix.Quote(read.Detail)
	}
	return doubt(cluster.Key{}, ReadIncomplete, headline, shows, settle)
}
