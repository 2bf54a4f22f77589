package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
		return Inconclusive, fmt.Sprintf("the test exited with status %d, but %s and nothing is failing", *q.TestStatus, ready)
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
	case unread(bundle.ReadSnapshot):
		return "no failure shows, but the evidence does not show all of the cluster as the run ended"
	case unread("helmreleases", "kustomizations"), q.hasFlux() && len(q.HelmReleases) == 0 && !q.complete("helmreleases", "") && has(func(u *unit) bool { return u.ref.Kind != "Kustomization" }):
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
	case !q.complete("pods", "") && len(q.Pods) == 0 && slices.ContainsFunc(slices.Collect(maps.Values(q.nodes)), isDown):
		return "no release reports a failure, but a node is not ready and the pods were not read"
	case has((*unit).stillStarting):
		var names []string
		for _, u := range filter(members, (*unit).stillStarting) {
			names = append(names, u.ref.String())
		}
		return "nothing has failed, but not all pods of " + listed(names, 3) + " are ready"
	case has(func(u *unit) bool {
		return u.deleting || u.lastRevision() != nil && u.lastRevision().Status == "uninstalling" && !u.lastRevision().Origin.Gone()
	}):
		return "nothing has failed, but a release is being uninstalled"
	}
	return cmp.Or(q.doubtFromRestarts(members), q.doubtFromSources(members), q.doubtFromStrays(members))
}

// doubtFromRestarts covers a crash loop caught between two crashes, in evidence that does not say when it was taken.
func (q *inquiry) doubtFromRestarts(members []*unit) string {
	for _, u := range members {
		for _, p := range filter(u.pods, (*pod).living) {
			for _, c := range p.containers {
				if young, lastRun := q.justRestarted(c); young && lastRun < grace && c.status.RestartCount > 4 {
					return "nothing is failing now, but " + title(p.ref) + " has only just restarted, after " + counted(int(c.status.RestartCount), "short run")
				}
			}
		}
	}
	return ""
}

// doubtFromSources covers the releases that stay Ready on the last revision that could be fetched.
func (q *inquiry) doubtFromSources(members []*unit) string {
	sources := map[Ref]bool{}
	for _, u := range filter(members, (*unit).isFlux) {
		sources[u.source] = true
	}
	// A row does not show which source its release uses.
	if slices.ContainsFunc(members, func(u *unit) bool { return u.isFlux() && u.source.Name == "" }) {
		for ref := range q.resources {
			sources[ref] = strings.HasSuffix(ref.Kind, "Repository") || ref.Kind == "HelmChart" || ref.Kind == "Bucket"
		}
	}
	for _, ref := range sortedRefs(sources) {
		if source, _ := q.failingSource(ref); source != nil && sources[ref] {
			return "every release is ready, but maybe on an old revision: " + title(refOf(source.Kind, &source.ObjectMeta)) + " fails"
		}
	}
	return ""
}

// doubtFromStrays covers the failing pods that are not known to be a release's, and not known not to be.
func (q *inquiry) doubtFromStrays(members []*unit) string {
	for _, stray := range q.strays {
		p := stray.pod
		madeByOperator := p.top().owner != nil && !p.ended()
		mayOwn := func(u *unit) bool {
			if u.ref.Kind == "Kustomization" {
				inItsNamespaces := len(u.inventory) == 0 || slices.ContainsFunc(u.inventory, func(ref Ref) bool { return ref.Namespace == p.ref.Namespace })
				return !p.whole() || madeByOperator && inItsNamespaces
			}
			namespace := u.locate(Ref{}).Namespace
			return (!p.whole() || madeByOperator) && (namespace == p.ref.Namespace || namespace == "" || p.ref.Namespace == "")
		}
		isController := slices.ContainsFunc(fluxControllers, p.runs)
		if p.unit == nil && p.ancestor("CronJob") == nil && (isController || slices.ContainsFunc(members, mayOwn)) {
			return "every release reports success, but " + title(p.top().ref) + " is failing, and they may need it"
		}
	}
	return ""
}

// stillStarting reports whether a unit that reports no failure has objects that are neither ready nor visibly broken.
func (u *unit) stillStarting() bool {
	starting := func(p *pod) bool {
		if p.meta == nil {
			return u.state == stateAssumed
		}
		return !p.fine() && p.ancestor("Job") == nil && p.status.Phase != "Failed" && (p.meta.DeletionTimestamp == nil || p.origin.Partial && !p.hasSiblings)
	}
	return slices.ContainsFunc(u.scene.pods, starting) || slices.ContainsFunc(u.scene.objects, func(o *object) bool { return o.shortfall() != "" })
}
