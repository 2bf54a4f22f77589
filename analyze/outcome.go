package analyze

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// members returns the units that a summary counts, and what to call one.
func (q *inquiry) members() ([]*unit, string) {
	if releases := filter(q.units, (*unit).isRelease); len(releases) > 0 {
		return releases, "release"
	}
	return filter(q.units, func(u *unit) bool { return u.ref.Kind != "Node" }), "workload"
}

func (q *inquiry) outcome(v *Verdict) (Outcome, string) {
	members, noun := q.members()
	if len(v.Roots) > 0 {
		summary := counted(len(v.Roots), "root cause")
		if !slices.ContainsFunc(v.Roots, func(r Root) bool { return r.Cause != inProgress.Code }) {
			summary = "no failure shows, but " + counted(len(v.Roots), noun) + " had not finished"
		}
		if blocked := len(filter(members, func(u *unit) bool { return len(u.blockedBy) > 0 })); blocked > 0 {
			verb, pronoun := "are", "it"
			if blocked == 1 {
				verb = "is"
			}
			if len(v.Roots) > 1 {
				pronoun = "them"
			}
			summary += fmt.Sprintf("; %d of %s %s blocked behind %s", blocked, counted(len(members), noun), verb, pronoun)
		}
		if q.testPassed() {
			summary += "; the test passed all the same"
		}
		return Failed, summary
	}
	if doubt := q.waitDoubt(members); doubt != "" {
		return Inconclusive, doubt
	}
	if doubt := q.doubt(members); doubt != "" {
		return Inconclusive, doubt
	}
	ready := fmt.Sprintf("all %d %ss are ready", len(members), noun)
	if len(members) == 1 {
		ready = "the only " + noun + " is ready"
	}
	if q.testFailed() {
		return Inconclusive, fmt.Sprintf("the test exited with status %d, but %s and nothing in them is failing", *q.TestStatus, ready)
	}
	return Healthy, ready
}

// doubt says why the absence of a root is no proof of health, or "" if it is.
func (q *inquiry) doubt(members []*unit) string {
	unread := func(what ...string) bool {
		return slices.ContainsFunc(q.Reads, func(read bundle.Read) bool {
			return slices.Contains(what, read.What) && read.Outcome != bundle.OK && read.Outcome != bundle.NotServed && !q.complete(read.What, read.Namespace)
		})
	}
	has := func(test func(*unit) bool) bool { return slices.ContainsFunc(members, test) }
	switch {
	case len(members) == 0 && !q.collected("pods"):
		return "no release or pod could be read"
	case len(members) == 0:
		return "there is no release or workload to judge"
	case has(func(u *unit) bool { return !u.settled() }):
		return "nothing has failed and the test passed, but not every release is ready"
	case unread("helmreleases", "kustomizations", "snapshot"), q.hasFlux() && len(q.HelmReleases) == 0 && !q.complete("helmreleases", "") && has(func(u *unit) bool { return u.ref.Kind != "Kustomization" }):
		return "no failure shows, but Flux's objects were not all read"
	case has(func(u *unit) bool { return u.isFlux() && u.state == stateAssumed }):
		return "no failure shows, but the status of some releases is not in the evidence"
	case q.testPassed():
		return ""
	case len(q.Pods) == 0 && !q.collected("pods") && (unread("pods") || has(func(u *unit) bool { return !u.waitsForObjects && u.ref.Kind != "Kustomization" })):
		return "no release reports a failure, but their pods were not read"
	case has(func(u *unit) bool { return u.ref.Kind == "Release" && len(u.revisions) == 0 }), !q.hasFlux() && unread(bundle.ReadHelmStorage),
		!q.collected(bundle.ReadHelmStorage) && has(func(u *unit) bool { return isWorkloadKind(u.ref.Kind) && q.objects[u.ref].meta == nil }):
		return "no workload is failing, but Helm's own record of the releases was not read"
	case has((*unit).stillStarting):
		var names []string
		for _, u := range filter(members, (*unit).stillStarting) {
			names = append(names, u.ref.String())
		}
		return "nothing has failed, but not all pods of " + listed(names, 3) + " are ready"
	}
	return ""
}

// stillStarting reports whether a unit that reports no failure has objects that are neither ready nor visibly broken.
func (u *unit) stillStarting() bool {
	starting := func(p *pod) bool {
		if p.meta == nil {
			return u.state == stateAssumed
		}
		return !p.fine() && p.ancestor("Job") == nil && p.status.Phase != "Failed" && p.meta.DeletionTimestamp == nil
	}
	return slices.ContainsFunc(u.scene.pods, starting) || slices.ContainsFunc(u.scene.objects, func(o *object) bool { return o.shortfall() != "" })
}
