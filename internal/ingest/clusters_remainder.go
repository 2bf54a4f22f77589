package ingest

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file deals with a capture that is left out in favour of a better one of the same cluster, but shows more than that one.
// For example, a test may dump the nodes and its own namespace, and the next test the nodes and another namespace.

// unseenScopes returns the kinds and namespaces in which p has releases or workloads that no judged part covers.
func unseenScopes(p *part, judged []*part) map[scope]bool {
	unseen := map[scope]bool{}
	for name := range p.contents().objects {
		kind := kinds.InGroup(name.group, name.Kind)
		isJudgedByItself := kind.Is(kinds.Release) || kind.Is(kinds.Workload)
		at := scope{kinds.ReadOf(name.group, name.Kind), name.Namespace}
		// A custom resource counts only if the judged parts do not show its namespace at all, since one collector may
		// keep fewer kinds than another.
		isInOwnNamespace := kind == nil && !isSeen(at.namespace, p, judged)
		if (isJudgedByItself || isInOwnNamespace) && !slices.ContainsFunc(judged, func(other *part) bool { return other.lookedAt(at) }) {
			unseen[at] = true
		}
	}
	return unseen
}

func (p *part) lookedAt(at scope) bool {
	c := p.contents()
	return c.held[at] || c.listed[at] || c.listed[scope{at.what, ""}]
}

func anyHoldsNamespace(parts []*part, namespace string) bool {
	return slices.ContainsFunc(parts, func(p *part) bool {
		for at := range p.contents().held {
			if at.namespace == namespace {
				return true
			}
		}
		return false
	})
}

// isSeen reports whether the judged parts show a namespace of p, or show that it has been emptied since.
func isSeen(namespace string, p *part, judged []*part) bool {
	if namespace == "" || anyHoldsNamespace(judged, namespace) {
		return true
	}
	// A dump's list that spans several namespaces may still have been filtered. So a namespace that it lacks counts as
	// deleted only if the two captures are more than momentLength apart.
	mayBeSelection := judged[0].isDump() && timeAfter(p, judged[0]).Abs() <= momentLength
	return !mayBeSelection && anyListsPodsIn(judged, namespace)
}

// remainder returns what a part shows of the namespaces that no judged part shows, or nil if there are none.
func remainder(p *part, judged []*part) *part {
	isNew := map[string]bool{}
	for at := range p.contents().held {
		if !isSeen(at.namespace, p, judged) {
			isNew[at.namespace] = true
		}
	}
	if len(isNew) == 0 {
		return nil
	}
	rest := &bundle.Evidence{
		Time:         p.Time,
		HelmReleases: objectsIn(isNew, p.HelmReleases), Resources: objectsIn(isNew, p.Resources),
		Workloads: objectsIn(isNew, p.Workloads), Pods: objectsIn(isNew, p.Pods), Events: objectsIn(isNew, p.Events),
		Services: objectsIn(isNew, p.Services), EndpointSlices: objectsIn(isNew, p.EndpointSlices),
		Claims: objectsIn(isNew, p.Claims), Quotas: objectsIn(isNew, p.Quotas),
		Revisions: recordsIn(isNew, p.Revisions, func(r *bundle.Revision) string { return r.StorageNamespace }),
		Logs:      recordsIn(isNew, p.Logs, func(l *bundle.Log) string { return l.Namespace }),
		Reads:     recordsIn(isNew, p.Reads, func(r bundle.Read) string { return r.Namespace }),
	}
	kept := newPart(rest, p.main, p.path)
	kept.captures, kept.paths = p.captures, p.paths
	return kept
}

func objectsIn[T interface{ Object() bundle.Object }](namespaces map[string]bool, objects []T) []T {
	return recordsIn(namespaces, objects, func(object T) string { return object.Object().Namespace })
}

func recordsIn[T any](namespaces map[string]bool, records []T, namespaceOf func(T) string) []T {
	return slices.DeleteFunc(slices.Clone(records), func(record T) bool { return !namespaces[namespaceOf(record)] })
}

// unseenGap returns a gap if p, which was left out, is the only part to show some releases or workloads. Otherwise it
// returns nil.
func unseenGap(p *part, judged []*part) *bundle.Read {
	var names []string
	for at := range unseenScopes(p, judged) {
		// A workload is no gap if the judged parts list its namespace's pods, which show how it is doing.
		if kinds.OfRead(at.what).Is(kinds.Workload) && anyListsPodsIn(judged, at.namespace) {
			continue
		}
		names = append(names, at.what)
	}
	if len(names) == 0 {
		return nil
	}
	what := strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	detail := p.main.name + " shows another moment and was not judged, but has " + what + " that no other capture lists"
	return &bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: detail, Opaque: true}
}

func anyListsPodsIn(parts []*part, namespace string) bool {
	return slices.ContainsFunc(parts, func(p *part) bool { return p.lookedAt(scope{kinds.Pod.Plural, namespace}) })
}
