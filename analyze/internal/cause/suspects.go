package cause

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file selects the objects and pods that may have held up an attempt. The rules look only at those.

// selectSuspects narrows the unit's objects and pods to those that the attempt was waiting for.
func (a *Attempt) selectSuspects() {
	a.Objects = list.Where(a.Unit.Objects, a.waitedFor)
	a.Pods = list.Where(a.Unit.Pods, func(p *cluster.Pod) bool { return a.waitedFor(p.Object) })
	if a.Unit.Tool.WaitsForOthers && len(a.Named) > 0 {
		isOthers := func(p *cluster.Pod) bool { return a.isNamed(p.Object) && a.units.OwnerOf(p.Object) != a.Unit }
		a.Pods = append(a.Pods, list.Where(a.ix.Pods(), isOthers)...)
	}
	a.Pods = list.Where(a.Pods, a.existed)
	a.dropUnlikely()
	a.dropReadyInTime()
	a.dropClients()
	// Existing and newer pods come first, since the user can still inspect those.
	slices.SortStableFunc(a.Pods, func(p, q *cluster.Pod) int {
		return cmp.Or(order.FalseFirst(q.Living(), p.Living()), q.Born().Compare(p.Born()))
	})
}

func (a *Attempt) isNamed(o *cluster.Object) bool {
	for link := range o.Lineage() {
		if slices.Contains(a.Named, link.Key) {
			return true
		}
	}
	return false
}

// waitedFor reports whether the attempt was waiting for an object. An attempt that failed in a hook or a test waited
// only for that.
func (a *Attempt) waitedFor(o *cluster.Object) bool {
	if a.isNamed(o) {
		return true
	}
	if o.Scheduled() || a.Failure != nil && a.Failure.NamesAll {
		return false
	}
	if a.ix.IsHistory(o) && a.mayBeHistory(o) {
		return false
	}
	phases := a.hookPhases(o)
	if hook := a.failedHook(); hook != "" {
		mayBeAHook := phases == "" && !o.Whole() && !o.Top().Is(kinds.Deployment)
		return strings.Contains(phases, hook) || mayBeAHook
	}
	if a.failedIn(deploy.Testing) {
		return strings.Contains(phases, "test") || !o.Whole() && strings.Contains(o.Name, "test")
	}
	// A failed hook would be named in the error, so hooks count only if the error is unknown and the release is not
	// Ready.
	errorIsUnknown := a.Failure == nil || a.Failure.FollowUp
	return phases == "" || a.Unit.State != deploy.Ready && errorIsUnknown
}

// hookPhases returns the hook phases in which an object runs, or "". It checks the unit's record first, since that also
// lists deleted hooks.
func (a *Attempt) hookPhases(o *cluster.Object) string {
	for _, hook := range a.Unit.Hooks {
		if hook.Key == o.Top().Key {
			return hook.Phases
		}
	}
	return a.units.HookPhases(o)
}

func (a *Attempt) hookPhasesOf(key cluster.Key) string {
	if o := a.ix.Object(key); o != nil {
		return a.hookPhases(o)
	}
	return ""
}

func (a *Attempt) bornAfter(p *cluster.Pod) bool {
	return !a.Window.End.IsZero() && p.Born().After(a.Window.End)
}

// existed reports whether a pod existed during the attempt. For the latest attempt, an unready pod that was created
// afterwards counts too.
func (a *Attempt) existed(p *cluster.Pod) bool {
	switch {
	case a.isLeftover(p) || p.StandsBy():
		return false
	case a.Failure == nil:
		return a.ix.Present(p)
	case a.isLatest && p.Living():
		return !a.bornAfter(p) || p.Unready() // a ready pod made since, as by a rollback, explains nothing
	}
	goneBefore := !a.ix.Present(p) && p.LastHeard().Before(a.Window.Start)
	return !goneBefore && (!a.bornAfter(p) || a.isLatest)
}

// isLeftover reports whether a pod that has ended is irrelevant now: it was replaced before the attempt, or its
// replacement is fine.
func (a *Attempt) isLeftover(p *cluster.Pod) bool {
	if !p.Ended() {
		return false
	}
	if a.ix.IsPastPod(p) && a.mayBeHistory(p.Object) {
		return true
	}
	start := when.FirstKnown(a.Window.Start, when.FirstKnown(a.Window.End, a.ix.Now()).Add(-when.LongestAttempt))
	end := p.EndedBy()
	endedBefore, top := !end.IsZero() && end.Before(start), p.Top()
	if a.units.HookPhases(p.Object) != "" {
		return endedBefore && a.Failure == nil && !a.Window.Start.IsZero()
	}
	if p.Successor == nil {
		isNotMissed := top.Is(kinds.Deployment) && top.Whole() && top.Shortfall() == ""
		return isNotMissed && (endedBefore || a.Failure == nil)
	}
	nothingFails := a.Failure == nil && top.Shortfall() == ""
	// end is zero for a pod from a kubectl table whose age is hours or days.
	wasReplaced := p.Successor.Fine() && (end.IsZero() || nothingFails)
	return endedBefore || wasReplaced
}

// dropUnlikely removes pods when another failing pod is a better suspect. It drops those that only a guess ties to the
// unit, those created after the attempt, and those of an older ReplicaSet.
func (a *Attempt) dropUnlikely() {
	awaited, newest := map[*cluster.Object]bool{}, map[*cluster.Object]*cluster.Object{}
	anyKnown := false
	for _, p := range a.Pods {
		if p.Fine() || a.bornAfter(p) {
			continue
		}
		if p.Living() {
			awaited[p.Top()], anyKnown = true, anyKnown || !a.units.Guessed(p.Object)
		}
		if set := p.Ancestor(kinds.ReplicaSet); newest[p.Top()] == nil || supersedes(set, newest[p.Top()]) {
			newest[p.Top()] = set
		}
	}
	a.Pods = list.Where(a.Pods, func(p *cluster.Pod) bool {
		isAGuess := anyKnown && a.units.Guessed(p.Object)
		onlyOthersFailed := len(awaited) > 0 && !awaited[p.Top()]
		cameLater := a.Unit.Running == nil && onlyOthersFailed && a.bornAfter(p)
		if a.Failure != nil && (isAGuess || cameLater) {
			return false
		}
		// A Deployment keeps the broken pod of the last revision until one of the next is ready.
		return !supersedes(newest[p.Top()], p.Ancestor(kinds.ReplicaSet))
	})
}

// supersedes reports whether ReplicaSet a is newer than b, by both revision and creation time. After a rollback the
// two disagree, and neither supersedes the other.
func supersedes(a, b *cluster.Object) bool {
	if a == nil || b == nil {
		return false
	}
	revision := func(o *cluster.Object) int {
		number, _ := strconv.Atoi(o.Annotation("deployment.kubernetes.io/revision"))
		return number
	}
	if !a.Whole() || !b.Whole() {
		return false
	}
	return revision(a) > revision(b) && b.Meta.CreationTimestamp.Before(&a.Meta.CreationTimestamp)
}

// dropReadyInTime removes the workloads that were ready before the attempt ended, however long they took to start.
func (a *Attempt) dropReadyInTime() {
	late := map[*cluster.Object]bool{}
	for _, p := range a.Pods {
		readyTooLate := a.Failure != nil && !p.FineSince().Before(a.Window.End.Add(-when.SameMoment))
		wasKilled := slices.ContainsFunc(p.Containers, a.ix.KilledInALoop) || slices.ContainsFunc(p.Containers, a.endedUnderATest)
		if p.Unready() || readyTooLate || wasKilled {
			late[p.Top()] = true
		}
	}
	namesAPod := slices.ContainsFunc(a.Pods, func(p *cluster.Pod) bool { return a.isNamed(p.Object) })
	// If a wait failed and yet no pod seems late, the pods' times are too inexact to rule any of them out.
	mayHaveAwaitedPods := len(a.Named) == 0 || namesAPod
	keepsAll := len(late) == 0 && a.Failure != nil && mayHaveAwaitedPods
	if !keepsAll {
		a.Pods = list.Where(a.Pods, func(p *cluster.Pod) bool { return late[p.Top()] })
	}
}
