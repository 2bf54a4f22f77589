package health

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file applies the second rule for a healthy run: everything that was read is known to be ready.

func notReady(about cluster.Key, shows string, evidence ...cluster.Citation) Doubt {
	headline := "nothing is known to have failed, but " + about.Title() + " is not ready"
	return doubt(about, NotReady, headline, shows, "add the output of `"+about.Describe()+"`", evidence...)
}

// unitDoubts returns the doubts about releases. They apply even if the test passed.
func unitDoubts(r *trace.Result) (doubts []Doubt) {
	for _, n := range r.Releases() {
		settle := "add the output of `" + n.Inspect() + "`"
		switch {
		case !n.Settled():
			doubts = append(doubts, doubt(n.Key, NotReady, "nothing has failed and the test passed, but not every release is ready",
				n.Finding.Text, "collect again when it has finished", n.Finding.Evidence...))
		case n.Controller() == nil || n.IsOver():
		case n.Dissent.Text != "":
			citation := r.Index.Cite(n.Dissent.Origin, n.Key, n.Dissent.At, n.Dissent.Text)
			doubts = append(doubts, doubt(n.Key, NotReady, n.Title()+" says that it is Ready, but also reports a failure",
				"It is Ready, but its status also says: "+citation.Text, settle, citation))
		case n.Name == bundle.Unnamed:
			doubts = append(doubts, doubt(n.Key, StatusUnknown, noFailureBut+"an error names no object, and those shown after it have not failed",
				"The text quotes an error without its object", "add the status of that object"))
		case n.Standing == deploy.Unreported || r.Index.Living(n.Key) == nil:
			doubts = append(doubts, doubt(n.Key, StatusUnknown, noFailureBut+"the status of some releases is not in the evidence",
				"Its present status is not in the evidence", settle))
		}
	}
	return doubts
}

// objectDoubts returns at most one doubt for each workload or other object.
func objectDoubts(r *trace.Result) []Doubt {
	doubts := suspicions(r)
	for _, n := range r.Nodes {
		doubts = append(doubts, nodeDoubts(r, n)...)
	}
	for _, b := range r.Bystanders {
		// Of a CronJob's finished runs only the latest counts, and lastFailedRuns checks that one.
		isAPastRun := b.Pod.Scheduled() && b.Pod.Ended() && b.Pod.Ancestor(kinds.Job).Living()
		if !isAPastRun && !isHookLeftover(r, b.Pod) {
			doubts = append(doubts, notReady(b.Pod.Top().Key, b.Finding.Text, b.Finding.Evidence...))
		}
	}
	used := usedSources(r)
	for _, o := range r.Index.Objects() {
		isUnusedSource := o.Row().Is(kinds.Source) && used != nil && !used[o.Key]
		if d, doubted := objectDoubt(r.Index, o); doubted && !isUnusedSource {
			doubts = append(doubts, d)
		}
	}
	doubts = slices.Concat(doubts, servicesWithoutEndpoints(r.Index), servicesMissingPorts(r.Index), endedReplicas(r.Index), contradictions(r.Index))
	doubts = append(doubts, recurringFailures(r.Index)...)
	for _, job := range lastFailedRuns(r.Index) {
		doubts = append(doubts, notReady(job.Key, "It is the latest run of a CronJob, and failed", r.Index.CiteNow(job, "Failed is True")))
	}
	reported := map[cluster.Key]bool{}
	return list.Where(doubts, func(d Doubt) bool {
		isNew := !reported[d.Key]
		reported[d.Key] = true
		return isNew
	})
}

// isHookLeftover reports whether a hook's pod is left over from a failed attempt of a release that has since become
// Ready.
func isHookLeftover(r *trace.Result, p *cluster.Pod) bool {
	owner := r.OwnerOf(p.Object)
	if owner == nil || owner.State != deploy.Ready || r.Units.HookPhases(p.Object) == "" {
		return false
	}
	return p.Ended() && p.Born().Before(owner.Times.Ready)
}

// nodeDoubts returns the doubts about a settled unit: an old failure, an uninstall, a pod that is still starting or
// keeps restarting, or an object that has not finished. n is a node of the trace, not of the cluster.
func nodeDoubts(r *trace.Result, n *trace.Node) (doubts []Doubt) {
	ix, attempt := r.Index, n.Finding.Attempt
	since := when.Between(n.OverSince, ix.LatestKnown(n.OverSince))
	switch {
	case !n.Settled():
		return nil
	case since > when.LongAgo && !n.IsRelease() && !n.Origin.Partial:
		return nil // most clusters keep a few old Jobs and pods, and a note gives the age
	case n.IsOver():
		age := words.Age(since)
		return []Doubt{doubt(n.Key, OldFailure, "nothing is failing now, but "+n.Title()+" failed "+age+" ago", "It failed "+age+" ago",
			"remove it if it is left from an earlier run, or give the test's status", n.Finding.Evidence...)}
	case n.Deleting || n.Uninstalling:
		return []Doubt{doubt(n.Key, NotReady, "nothing has failed, but a release is being uninstalled", "It is being uninstalled", "collect again when it has gone")}
	case n.Fails() && !n.IsIdle():
		return []Doubt{notReady(n.Key, n.Finding.Text, n.Finding.Evidence...)}
	}
	for _, p := range attempt.Pods {
		if isStarting(n, p) {
			doubts = append(doubts, unreadyPod(ix, n, p))
		}
	}
	for _, o := range attempt.Objects {
		if unfinished := o.Unfinished(); unfinished != "" {
			doubts = append(doubts, notReady(o.Key, "It has not finished: "+unfinished, ix.CiteNow(o, unfinished)))
		}
	}
	for _, p := range list.Where(n.Pods, (*cluster.Pod).Living) {
		if i := slices.IndexFunc(p.Containers, ix.Flapping); i >= 0 {
			doubts = append(doubts, restarting(ix, p.Containers[i]))
		}
		doubts = append(doubts, unsteadyProbes(ix, p)...)
	}
	return doubts
}

// isStarting reports whether a pod is neither ready, nor visibly broken, nor on its way out.
func isStarting(n *trace.Node, p *cluster.Pod) bool {
	if p.Meta == nil {
		return n.Standing == deploy.Unreported
	}
	// A Job's pods are judged through the Job.
	if job := p.Ancestor(kinds.Job); p.Fine() || job != nil && job.Workload() != nil {
		return false
	}
	// A terminating pod is normally being replaced. In a kubectl table, that counts only if another pod of the
	// workload is shown.
	isReplaced := p.Deleting() && (!p.Origin.Partial || p.HasSiblings)
	return !isReplaced
}

func unreadyPod(ix *cluster.Index, n *trace.Node, p *cluster.Pod) Doubt {
	shows, evidence := "The pod "+p.Name+" is not ready", []cluster.Citation{ix.CiteNow(p.Object, "not ready")}
	if f := n.Finding; f.Culprit.Key == p.Key {
		shows, evidence = shows+": "+f.WaitingFor, f.Evidence
	}
	d := notReady(p.Key, shows, evidence...)
	d.Key, d.Headline = p.Top().Key, "nothing has failed, but not all pods of "+n.String()+" are ready"
	return d
}

func restarting(ix *cluster.Index, c *cluster.Container) Doubt {
	p, restarts := c.Pod, texts.Counted(c.Restarts(), "restart")
	return doubt(p.Top().Key, Restarting, "nothing is failing now, but "+p.Title()+" has only just restarted, after "+restarts,
		"It may be between two crashes", "add the output of `"+words.Command("kubectl logs --previous", p.Ref)+"`, or collect again in a few minutes",
		ix.CiteAt(p.Object, c.RunningSince(), restarts))
}

// objectDoubt judges what is neither a unit nor a pod, whether or not a unit owns it.
func objectDoubt(ix *cluster.Index, o *cluster.Object) (Doubt, bool) {
	// A namespace takes a moment to delete. One that is stuck becomes a unit, and is reported there.
	isCleanedUp := o.Is(kinds.Namespace) && o.Deleting()
	isOver := !o.Living() || isCleanedUp || ix.IsHistory(o)
	if isOver || o.Row().Is(kinds.Release) {
		return Doubt{}, false
	}
	if sign, troubled := o.Trouble(); troubled {
		citation := ix.CiteAt(o, sign.Since, sign.String())
		return notReady(o.Key, "Its status says: "+citation.Text, citation), true
	}
	switch {
	case o.IsCustom() && o.Fields().LackedField() != "":
		return lackedField(ix, o), true
	case o.Is(kinds.Node) && o.IsDown():
		d := notReady(o.Key, "Its pods cannot run", ix.CiteNow(o, "Ready is "+string(o.NodeReady().Status)))
		d.Headline = "no release reports a failure, but a node is not ready"
		return d, true
	case pressureOn(o) != "":
		return doubt(o.Key, NotReady, "nothing is known to have failed, but "+o.Title()+" may turn new pods away",
			"It is Ready, but "+pressureOn(o), "collect again when that condition has cleared", ix.CiteNow(o, pressureOn(o))), true
	case o.IsPendingClaim() && !awaitsConsumer(ix, o), o.Claim() != nil && o.Claim().Status.Phase == corev1.ClaimLost:
		return notReady(o.Key, "It has no volume", ix.CiteNow(o, "the claim is "+string(o.Claim().Status.Phase))), true
	}
	return Doubt{}, false
}

func lackedField(ix *cluster.Index, o *cluster.Object) Doubt {
	field := ix.Quote(o.Fields().LackedField())
	return doubt(o.Key, NotCollected, noFailureBut+"the bundle lacks a field that a health rule reads",
		"The health rule for "+o.Kind+" reads "+field+", which was not collected", "collect again with that rule in the settings",
		ix.CiteNow(o, field+" was not collected"))
}

// usedSources returns the sources that releases fetch from, or nil if they are not all known.
func usedSources(r *trace.Result) (used map[cluster.Key]bool) {
	for _, n := range r.Nodes {
		if n.Tool.Fetcher == nil {
			continue
		}
		if len(n.Sources) == 0 {
			return nil
		}
		if used == nil {
			used = map[cluster.Key]bool{}
		}
		for _, source := range n.Sources {
			used[source] = true
		}
	}
	return used
}

// awaitsConsumer reports whether a claim is Pending by design, until a pod uses it.
func awaitsConsumer(ix *cluster.Index, claim *cluster.Object) bool {
	events := ix.Events(claim.Key)
	return len(events) > 0 && cluster.Newest(events).Reason == "WaitForFirstConsumer"
}

// lastFailedRuns returns, of each CronJob, the latest run that has ended, if it failed.
func lastFailedRuns(ix *cluster.Index) (failures []*cluster.Object) {
	seen := map[string]bool{}
	// A run is named after its CronJob and the minute for which it was scheduled.
	for _, job := range slices.Backward(ix.OfKind(kinds.Job)) {
		schedule := job.Namespace + "/" + kube.WithoutGeneratedSuffix(kinds.Job, job.Name)
		_, failed := job.JobFailure()
		isCronRun := job.Living() && job.Scheduled()
		hasEnded := failed || job.JobSucceeded()
		if !isCronRun || !hasEnded || seen[schedule] {
			continue
		}
		seen[schedule] = true
		if failed {
			failures = append(failures, job)
		}
	}
	return failures
}
