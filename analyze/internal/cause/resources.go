package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var resourceNotReady = &Rule{
	Cause: Cause{
		Code: "resource-not-ready", Family: "API", Stage: Running,
		Meaning: "A custom resource reports a failure, or waits for one that does not exist.",
		Next:    "fix the error that the resource reports; its operator's log may say more",
	},
	find: func(a *Attempt) *Finding {
		var deepest *Finding
		for _, o := range a.Objects {
			if !a.isHeldUpBy(o) {
				continue
			}
			if f := a.explainResource(o); deepest == nil || len(f.Trail) > len(deepest.Trail) {
				deepest = f
			}
		}
		return deepest
	},
}

// isHeldUpBy reports whether an unready resource explains the attempt. Every resource is unready just after it is
// created, so that alone does not count.
func (a *Attempt) isHeldUpBy(o *cluster.Object) bool {
	if !a.isLatest || o.Resource() == nil {
		return false
	}
	isAwaited := o.IsCustom() && slices.Contains(a.Named, o.Key)
	isAwaitedInVain := isAwaited && (o.IsTroubled() || o.Fields().IsUnseen())
	if isAwaitedInVain && a.persists(o.Meta.CreationTimestamp.Time) {
		return true
	}
	if !a.ix.ReportsFailure(o) {
		return false
	}
	sign, _ := o.Trouble()
	needsNoGrace := sign.Weight == kube.Failed || a.ix.TestFailed() || !a.ix.ShowsPods()
	isFinal := a.Unit.State.Settled() && needsNoGrace
	return isFinal || a.persists(sign.Since)
}

// longestTrail bounds a walk through resources, which can name each other.
const longestTrail = 10

// explainResource follows the references from a resource to the last unready one, and quotes that one's error. For
// example, it goes from a Certificate to its Issuer.
func (a *Attempt) explainResource(start *cluster.Object) *Finding {
	path := []*cluster.Object{start}
	for len(path) < longestTrail {
		next := a.nextResource(path)
		if next == nil {
			break
		}
		path = append(path, next)
	}
	end := path[len(path)-1]
	f := &Finding{Culprit: a.blame(end), Next: "fix the error that it reports; see " + end.Describe()}
	for _, o := range path {
		f.Trail = append(f.Trail, Step{o.Key, a.citeResource(o).Text})
	}
	said := a.citeResource(end)
	f.Text, f.Evidence = end.Kind+" "+end.Name+" is not ready: "+strings.TrimSuffix(said.Text, ".")+".", cited(a.citeStatus(end))
	switch {
	case a.units.OwnerOf(end) != a.Unit:
		f.Lacks = wantObject{end.Key}
	case end.Row().Is(kinds.Source):
		f.Cause = &SourceNotReady.Cause
	case end.IsCustom() && end.Fields().IsUnseen():
		f.Text, f.Next = "No operator has reported on "+end.Kind+" "+end.Name+".", "check that its operator is installed, runs, and watches that namespace"
		f.Lacks = wantOperator{end}
	case end.IsCustom():
		a.addWhatIsAwaited(f, end)
	}
	return f
}

// nextResource returns the next unready resource on a trail, or nil. A referenced resource comes before an owned one:
// a CertificateRequest only repeats that its Issuer is not ready.
func (a *Attempt) nextResource(path []*cluster.Object) *cluster.Object {
	last := path[len(path)-1]
	if !last.IsCustom() {
		return nil
	}
	var candidates []*cluster.Object
	for _, need := range last.Fields().Needs() {
		key := a.ix.Needed(last, need)
		candidates = append(candidates, cmp.Or(a.ix.Maker(key), a.ix.Living(key)))
	}
	// Try the newest child first, such as a Certificate's latest CertificateRequest.
	children := slices.SortedStableFunc(slices.Values(a.ix.Children(last)), func(x, y *cluster.Object) int {
		return y.Meta.CreationTimestamp.Compare(x.Meta.CreationTimestamp.Time)
	})
	for _, o := range append(candidates, children...) {
		if o.IsTroubled() && !o.Row().Is(kinds.Release) && !slices.Contains(path, o) {
			return o
		}
	}
	return nil
}

// addWhatIsAwaited records what the last resource on a trail lacks: an object that it refers to and waits for, or else
// a release that it created.
func (a *Attempt) addWhatIsAwaited(f *Finding, end *cluster.Object) {
	for _, need := range end.Fields().Needs() {
		key := a.ix.Needed(end, need)
		isBlamed := need.Awaited || a.ix.Living(key) == nil && strings.Contains(a.citeResource(end).Text, need.Name)
		if !isBlamed {
			continue
		}
		f.Lacks = wantObject{key}
		if need.Awaited {
			f.Text += " It waits for " + need.Kind + " " + a.ix.Quote(need.Name) + "."
		}
		return
	}
	f.Lacks = wantObject{end.Key}
}

// citeResource quotes the best explanation of why a resource is unready: its status message, or else its latest
// Warning event.
func (a *Attempt) citeResource(o *cluster.Object) cluster.Citation {
	sign, troubled := o.Trouble()
	warnings := list.Where(a.ix.Events(o.Key), func(e *cluster.Event) bool { return e.Type == corev1.EventTypeWarning })
	switch {
	case len(warnings) > 0 && (sign.Message == "" || o.Fields().Custom().TellsInEvents):
		return a.ix.CiteEvent(cluster.Newest(warnings))
	case !troubled:
		return a.ix.CiteNow(o, "it has no status")
	}
	return a.ix.CiteAt(o, sign.Since, cmp.Or(sign.Message, sign.Field))
}

func (a *Attempt) citeStatus(o *cluster.Object) cluster.Citation {
	if sign, troubled := o.Trouble(); troubled {
		return a.ix.CiteAt(o, sign.Since, sign.Field)
	}
	return a.ix.CiteNow(o, "it has no status")
}

// followMaker extends a finding from a missing object to the resource that should have created it, such as from a
// Secret to its Certificate.
func (a *Attempt) followMaker(f *Finding, missing cluster.Key) *Finding {
	maker := a.ix.Maker(missing)
	makerMayFail := maker != nil && (maker.IsTroubled() || maker.Fields().IsUnseen())
	if !a.isLatest || !makerMayFail {
		return f
	}
	deeper := a.explainResource(maker)
	waitsForAUnit := deeper.Lacks != nil && deeper.Lacks.Provider(a.ix, a.units) != nil
	if !maker.IsTroubled() && !waitsForAUnit {
		return f // a resource with no status may only read the Secret
	}
	deeper.Cause = cmp.Or(deeper.Cause, &resourceNotReady.Cause)
	if f.Is(SourceNotReady) {
		deeper.Cause = f.Cause
	}
	deeper.Trail = slices.Concat(a.stepsTo(f.Culprit.Key, missing), []Step{{missing, "it does not exist"}}, deeper.Trail)
	deeper.Evidence = append(deeper.Evidence, f.Evidence...)
	return deeper
}
