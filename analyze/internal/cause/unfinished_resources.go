package cause

import (
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file explains a custom resource that stays at work without reporting a failure, as a platform's installer may.

// OfUnfinishedResources returns what holds up the custom resources that have been at work for longer than longestStart.
// That is an error which their operator still logs, or else a LoadBalancer that came with them and has no address.
func OfUnfinishedResources(ix *cluster.Index, units *deploy.Set) (findings []*Finding) {
	recently := when.Interval{Start: ix.Now().Add(-cluster.LongestRetry)}
	for _, o := range list.Where(ix.Objects(), func(o *cluster.Object) bool { return isUnfinished(ix, o) }) {
		sign, _ := o.Trouble()
		began := when.Latest(o.Meta.CreationTimestamp.Time, sign.Since)
		if when.Between(began, ix.Now()) < longestStart {
			continue
		}
		if f := OfLoggedError(ix, units, o, recently); f != nil {
			findings = append(findings, f)
			continue
		}
		findings = append(findings, addressesAwaitedBy(ix, units, o, began)...)
	}
	return findings
}

func isUnfinished(ix *cluster.Index, o *cluster.Object) bool {
	if !o.IsCustom() || !o.Whole() || !o.IsTroubled() || o.Deleting() || o.IsGateway() {
		return false
	}
	fields := o.Fields()
	return !fields.SaysItWorks() && !fields.Custom().Summarizes && !ix.IsHistory(o) && !ix.ReportsFailure(o)
}

// addressesAwaitedBy returns the LoadBalancers with an overdue address that were created soon after work on a resource
// began. It returns none after a week, when the cluster evidently does without.
func addressesAwaitedBy(ix *cluster.Index, units *deploy.Set, o *cluster.Object, began time.Time) (findings []*Finding) {
	if when.Between(began, ix.Now()) > abandonedAfter {
		return nil
	}
	for _, service := range list.Where(ix.OfKind(kinds.Service), (*cluster.Object).AwaitsAddress) {
		a, created := attemptOn(ix, units, service, when.Interval{}), service.Meta.CreationTimestamp.Time
		cameWithIt := !created.Before(began) && created.Sub(began) < when.LongestAttempt
		if !cameWithIt || !a.isOverdue(service) {
			continue
		}
		f := a.checkLoadBalancer(service).Finding
		f.Evidence = append(f.Evidence, ix.Infer(o.Key, o.Title()+" was being installed when the Service was created, and has not finished"))
		findings = append(findings, a.finish(f))
	}
	return findings
}
