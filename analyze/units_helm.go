package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// addHelmUnits hands Helm's revisions to the HelmReleases that made them, and makes units of the rest.
func (q *inquiry) addHelmUnits() {
	revisions := slices.Clone(q.Revisions)
	slices.SortFunc(revisions, func(a, b *bundle.Revision) int {
		// Versions restart at 1 after an uninstall, so a deleted revision precedes every living one of its number.
		return cmp.Or(compareBools(b.Origin.Gone(), a.Origin.Gone()), a.Origin.Deleted.Compare(b.Origin.Deleted), a.Version-b.Version,
			a.Origin.Seen.Compare(b.Origin.Seen), strings.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name))
	})
	for _, revision := range revisions {
		release := Ref{Kind: "Release", Namespace: cmp.Or(revision.Namespace, revision.StorageNamespace), Name: revision.Name}
		u := q.releaseOwner(release, revision.StorageNamespace)
		if u == nil {
			u = q.addUnit(&unit{ref: release, release: release, origin: revision.Origin, created: revision.Started})
		}
		u.revisions = append(u.revisions, revision)
	}
	for _, ref := range sortedRefs(q.objects) {
		o := q.objects[ref]
		if mark := helmMark(o); mark.Name != "" && q.byRelease[mark] == nil && o.meta.Labels[fluxNameLabel] == "" && !o.origin.Gone() {
			q.addUnit(&unit{ref: mark, release: mark, origin: o.origin, state: stateAssumed})
		}
	}
	for _, u := range q.units {
		if revision := u.lastRevision(); revision != nil && (u.ref.Kind == "Release" || u.state == stateAssumed) {
			// A test that passed meant to remove the release, however it had fared.
			if u.state = revisionState(revision); revision.Origin.Gone() && q.testPassed() {
				u.state = stateAssumed
			} else if u.state == stateReady && u.rolledBack() && !q.testPassed() {
				u.state = stateFailed
			}
		}
	}
	q.sortUnits()
}

// releaseOwner finds the unit of a Helm release. A table row does not show targetNamespace, so it matches by storage.
func (q *inquiry) releaseOwner(release Ref, storageNamespace string) *unit {
	if u := q.byRelease[release]; u != nil {
		return u
	}
	for _, name := range []string{release.Name, strings.TrimPrefix(release.Name, release.Namespace+"-")} {
		if u := q.unitByRef[Ref{Kind: "HelmRelease", Namespace: storageNamespace, Name: name}]; u != nil && !u.remote {
			if u.origin.Partial || release.Namespace == storageNamespace && u.release.Name == release.Name {
				return u
			}
		}
	}
	// Pasted text leaves namespaces out.
	namesakes := filter(q.units, func(u *unit) bool { return u.ref.Kind == "HelmRelease" && u.ref.Name == release.Name })
	if len(namesakes) == 1 && (release.Namespace == "" || namesakes[0].ref.Namespace == "") {
		return namesakes[0]
	}
	return nil
}

// rolledBack reports whether what is deployed is only the way back from a failed upgrade, as with --atomic.
func (u *unit) rolledBack() bool {
	n := len(u.revisions)
	return n > 1 && strings.HasPrefix(u.revisions[n-1].Description, "Rollback to ") && hasFailed(u.revisions[n-2])
}

// hasFailed also knows a revision that a later success relabelled as superseded, since its description stays.
func hasFailed(revision *bundle.Revision) bool {
	return revision.Status == "failed" || strings.HasSuffix(message.Reason(revision.Description), "Failed")
}

func pendingAction(revision *bundle.Revision) (string, bool) {
	return strings.CutPrefix(revision.Status, "pending-")
}

func revisionState(revision *bundle.Revision) state {
	_, pending := pendingAction(revision)
	switch {
	case revision.Status == "failed":
		return stateFailed
	case revision.Origin.Gone(), strings.HasPrefix(revision.Status, "uninstall"):
		return stateAssumed
	case pending:
		return stateWorking
	}
	return stateReady
}

// addWorkloadUnits makes units of the workloads and bare pods that no release owns. Under Flux they are only notes.
func (q *inquiry) addWorkloadUnits() {
	if slices.ContainsFunc(q.units, (*unit).isFlux) {
		return
	}
	adopt := func(o *object) {
		top := o.top()
		if top.unit == nil {
			top.unit = q.addUnit(&unit{ref: top.ref, origin: o.origin, state: stateAssumed})
		}
		for _, link := range o.lineage() {
			link.unit = cmp.Or(link.unit, top.unit)
		}
	}
	for _, p := range q.pods {
		if p.unit == nil && q.present(p) {
			adopt(p.object)
		}
	}
	for _, ref := range sortedRefs(q.objects) {
		if o := q.objects[ref]; o.unit == nil && o.workload != nil && !o.origin.Gone() {
			adopt(o)
		}
	}
	q.sortUnits()
}

// present reports whether a pod exists, or may: one known only from events, when pods were not listed.
func (q *inquiry) present(p *pod) bool {
	if p.meta != nil || p.origin.Gone() {
		return !p.origin.Gone()
	}
	stopped := slices.ContainsFunc(p.events, func(e *event) bool { return strings.HasPrefix(e.Message, "Stopping container") })
	return !stopped && !q.complete("pods", p.ref.Namespace)
}
