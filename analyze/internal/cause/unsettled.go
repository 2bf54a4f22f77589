package cause

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file names the evidence that is missing, so that a verdict based on partial input does not sound more certain
// than it is.

// missingEvidence names the evidence whose absence may hide a deeper cause.
func (a *Attempt) missingEvidence() string {
	namespace := a.Unit.TargetNamespace()
	switch {
	case a.Unit.Remote:
		return a.itself() + " deploys to another cluster, whose workloads were not read; collect there"
	case len(a.Pods) == 0 && !a.ix.Complete(kinds.Pod.Plural, namespace):
		return a.itself() + "'s pods and events would show what held it up"
	case !a.ix.Complete(kinds.Event.Plural, namespace) && !a.PullsMeasurable():
		return "the pods' events would show whether an image pull, a mount or a probe held them up"
	case len(a.Pods) == 0 && len(a.Named) == 0:
		return "no pod of " + a.itself() + " survives; record the run with `inquest run` to keep them"
	}
	return ""
}

// unreadBehind names an object or status that was not collected, and that could reveal a deeper cause of a finding.
func (a *Attempt) unreadBehind(f *Finding) string {
	culprit := a.ix.Object(f.Culprit.Key)
	isUnread := func(o *cluster.Object) bool { return o != nil && o.Meta == nil && !a.ix.Lists(o.Key) }
	isUnreadResource := func(o *cluster.Object) bool { return isUnread(o) && o.Group != "" && o.Row() == nil }
	if want, lacksObject := f.Lacks.(wantObject); lacksObject && want.key.Is(kinds.Secret) {
		if i := slices.IndexFunc(a.Unit.Objects, isUnreadResource); i >= 0 {
			return a.Unit.Objects[i].Title() + " would show whether it was to make that Secret"
		}
	}
	onlyEventsTell := len(a.Pods) > 0 && !slices.ContainsFunc(a.Pods, func(p *cluster.Pod) bool { return !isUnread(p.Object) })
	namesNoFault := f.Cause.Stage == NoFault
	waitsInInit := slices.ContainsFunc(a.containers, func(c *cluster.Container) bool { return c.Init && c.Running() && !c.IsSidecar() })
	unitIsUnread := !a.ix.Lists(a.Unit.Key) && a.ix.Living(a.Unit.Key) == nil
	switch {
	case namesNoFault && a.Unit.Controller() != nil && unitIsUnread:
		return a.itself() + "'s own status would say more than its events"
	case namesNoFault && onlyEventsTell:
		return "the pods' status would show what held them up"
	case namesNoFault && waitsInInit && !a.ix.Complete(kinds.Service.Plural, f.Culprit.Namespace):
		return "the Services would show whether the init container waits for one that is down"
	case !isUnread(culprit):
	case f.Is(crashLoop):
		return "the pod's status would show how it exits, as for lack of memory, and whether it still does"
	case f.Is(volumeUnbound) && culprit.Is(kinds.Pod):
		return "the pod and its claim would show what the volume waits for"
	case f.Is(waitTimedOut) && culprit.Key != a.Unit.Key:
		return "the status of " + culprit.Title() + " would show what held it up"
	}
	return ""
}
