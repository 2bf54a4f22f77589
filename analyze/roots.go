package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// showsDate is how old a first failure must be for the root's text to give its date. Elsewhere, reports show only the
// time of day.
const showsDate = 12 * time.Hour

// describeRoots returns the verdict's roots in order. It also returns each as a note, the form in which a diff compares
// them.
func describeRoots(r *trace.Result, tests []meanwhile.Test, resources Resources) (roots []Root, asNotes []cause.Note) {
	shares, known := map[string]int{}, dependents{}
	for _, n := range r.Roots() {
		note := cause.Note{Key: n.Key, Code: n.Finding.Cause.Code, Text: rootText(r.Index, n), Evidence: rootEvidence(r.Index, n)}
		root := describeRoot(r.Index, n, resources)
		root.Blocks = known.branches(n)
		root.Text, root.Evidence = note.Text, citations(note.Evidence)
		for _, test := range tests {
			if slices.Contains(test.Roots, n) {
				root.Tests = append(root.Tests, r.Index.Quote(test.Name))
			}
		}
		root.Fingerprint = fingerprintOf(r.Index, root, n)
		root.Ref = cmp.Or(n.Workload, root.Ref)
		roots, asNotes = append(roots, root), append(asNotes, note)
		shares[root.Shared]++
	}
	for i := range roots {
		if shares[roots[i].Shared] == 1 {
			roots[i].Shared = ""
		}
	}
	return roots, asNotes
}

// describeRoot converts a node of the trace into a root of the verdict.
func describeRoot(ix *cluster.Index, n *trace.Node, resources Resources) Root {
	f := n.Finding
	root := Root{
		Ref: n.Ref, Cause: Cause(f.Cause.Code), Signature: n.Signature(),
		Culprit:   Culprit{Ref: f.Culprit.Ref, Container: f.Culprit.Container, Image: f.Culprit.Image, Node: f.Culprit.Node, Guessed: f.Culprit.Guessed},
		Unsettled: withStaleness(ix, f.Unsettled), Next: f.NextStep(), Command: imageCommand(ix, f), Shared: f.Shared,
		Final: f.IsFinal() && !n.Respecified, WaitingFor: f.WaitingFor, Inspect: inspectCommand(ix, n),
	}
	for _, step := range n.Trail() {
		ref := step.Ref
		ref.Name = ix.Scrub(ref.Name) // the name may have been taken from a log or a spec
		root.Trail = append(root.Trail, Step{Ref: ref, Group: step.Group, Text: step.Text})
	}
	if root.Command != "" {
		root.Next += "; " + root.Command
	}
	if first := n.First; first != nil {
		root.FirstFailure = &FirstFailure{
			Reason: ix.Scrub(first.Reason), Cause: Cause(f.FirstCause().Code), Time: cluster.Stamp(first.First),
			Message: ix.Quote(first.Message), Text: first.Text(ix), Source: ix.Cite(first.Origin, n.Key, first.First, "").Source, Lost: n.FirstLost,
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(n.Retries)) {
		root.Retries = append(root.Retries, Retry{Reason: ix.Scrub(reason), Count: n.Retries[reason], Text: lastError(ix, n, reason)})
	}
	// A slow image pull or a resource shortage cannot hold up an uninstall, so there is nothing to rule out.
	if f.Attempt.Waiting && !n.Deleting {
		root.ruleOut(f, resources)
	}
	return root
}

func lastError(ix *cluster.Index, n *trace.Node, reason string) string {
	for _, failure := range slices.Backward(n.Failures) {
		if failure.Reason == reason && failure.IsAttempt() {
			return failure.Text(ix)
		}
	}
	return ""
}

// reportsSuccess reports whether a root's own status says Ready, although something of it is broken.
func reportsSuccess(n *trace.Node) bool {
	return n.State == deploy.Ready && n.Standing != deploy.Unseen
}

// rootText returns the finding's sentence, followed by what else a reader should know: that the release reports
// success, that others fail alike, or that the failure is old.
func rootText(ix *cluster.Index, n *trace.Node) string {
	text := n.Finding.Text
	if reportsSuccess(n) {
		text += " The " + n.Noun() + " itself reports success: " + n.Tool.Waiter + " did not wait for this, or it broke afterwards."
	}
	if len(n.Alike) > 0 {
		var names []string
		for _, other := range n.Alike {
			names = append(names, other.Name)
		}
		text += " " + texts.Counted(len(names), "other") + " fail on " + ix.Quote(n.AlikeIn) + " too: " + words.Listed(names, 3) + "."
	}
	if n.First == nil {
		return text
	}
	if at := cluster.Stamp(n.First.First).Time; when.Between(at, ix.Now()) > showsDate {
		text += " It has been failing since " + at.Format(time.DateOnly) + "."
	}
	return text
}

// rootEvidence returns the finding's citations, with a remediation if there was one, and a line for each guess that the
// root rests on.
func rootEvidence(ix *cluster.Index, n *trace.Node) []cluster.Citation {
	evidence := slices.Clone(n.Finding.Evidence)
	if n.Remediation != nil {
		evidence = append(evidence, n.Cite(ix, *n.Remediation))
	}
	if culprit := n.Finding.Culprit; culprit.Guessed {
		evidence = append(evidence, ix.Infer(culprit.Key, "a guess: only its name or namespace ties it to "+n.Name))
	}
	for _, e := range n.AwaitedBy {
		if !e.Inferred || !e.Holds() {
			continue
		}
		providesWhatItLacks := e.From.Finding.Lacks != nil && !n.Is(kinds.Node)
		if n.IsRelease() || providesWhatItLacks {
			evidence = append(evidence, ix.Infer(e.From.Key, e.From.Name+" is blocked because "+e.Why))
		}
	}
	return evidence
}

// ruleOut records that a slow image pull or a resource shortage was not the cause, where the evidence shows that.
func (root *Root) ruleOut(f *cause.Finding, resources Resources) {
	a := f.Attempt
	if a.PullsMeasurable() {
		busy, _ := a.PullTime()
		root.Pull = &PullShare{Seconds: busy.Seconds(), WindowSeconds: a.Window.Length().Seconds()}
		if f.Cause.Stage >= cause.Running && a.Failure != nil && !a.IsHalf(busy) {
			root.RuledOut = append(root.RuledOut, "image pull: "+a.PullShare())
		}
	}
	mayBeShort := f.Cause.Stage >= cause.Starting && len(a.Pods) > 0
	if mayBeShort && !f.Cause.OfCapacity && resources.Status == resourcesRuledOut {
		root.RuledOut = append(root.RuledOut, "resources: "+resources.Text)
	}
}

// imageCommand returns the `inquest images check` command for the culprit's image, or "" if the cause is not about an
// image.
func imageCommand(ix *cluster.Index, f *cause.Finding) string {
	if !f.Cause.OfImage || f.OfNode || f.Culprit.Image == "" {
		return ""
	}
	command := []string{"inquest images check"}
	if node := ix.Node(f.Culprit.Node); node != nil && f.Is(cause.ImagePlatformMismatch) {
		if info := node.Node().Status.NodeInfo; info.Architecture != "" {
			command = append(command, "--platform", words.ShellWord(info.OperatingSystem+"/"+info.Architecture))
		}
	}
	if strings.HasPrefix(f.Culprit.Image, "-") {
		command = append(command, "--")
	}
	return strings.Join(append(command, words.ShellWord(f.Culprit.Image)), " ")
}

// dependents caches facts about each unit that waits on a root, since one unit may wait on thousands of roots.
type dependents map[*trace.Node]dependent

type dependent struct {
	behind func() int
	// blocked are the units that this one waits on, and that are blocked themselves.
	blocked []*trace.Node
}

func (known dependents) of(n *trace.Node) dependent {
	w, found := known[n]
	if found {
		return w
	}
	w.behind = sync.OnceValue(n.CountBehind)
	for _, e := range n.WaitsOn {
		if len(e.To.BlockedBy) > 0 {
			w.blocked = append(w.blocked, e.To)
		}
	}
	known[n] = w
	return w
}

// branches returns the units that wait directly on a root, leaving out any that also waits on it through another unit.
// If A waits on the root, and B on both A and the root, only A is a branch.
func (known dependents) branches(root *trace.Node) (branches []Branch) {
	isBehindRoot := func(n *trace.Node) bool { return slices.Contains(n.BlockedBy, root) }
	for _, e := range root.AwaitedBy {
		if len(e.From.BlockedBy) > 0 && e.Holds() && !slices.ContainsFunc(known.of(e.From).blocked, isBehindRoot) {
			branches = append(branches, Branch{Ref: e.From.Ref, Behind: known.of(e.From).behind(), Inferred: e.Inferred})
		}
	}
	slices.SortFunc(branches, func(a, b Branch) int { return cmp.Or(b.Behind-a.Behind, compareRefs(a.Ref, b.Ref)) })
	return branches
}
