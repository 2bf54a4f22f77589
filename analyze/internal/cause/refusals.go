package cause

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// refusal is an error that the API server or the deployer gave about the attempt or one of its workloads.
type refusal struct {
	text  string
	about cluster.Key
	// cite builds the citation on demand, since most refusals are never shown.
	cite func() cluster.Citation
	// ofPods is set if the API server refused a workload's pods, as opposed to an object that the deployer applied.
	ofPods bool
	// unit names the unit in a sentence.
	unit string
}

// findRefusals gathers the attempt's own error, then whatever kept its workloads from creating pods.
func (a *Attempt) findRefusals() {
	if a.Failure != nil {
		a.refusals = []refusal{{a.Failure.Err, a.Unit.Key, a.citeFailure, false, a.itself()}}
	}
	for _, o := range a.Objects {
		if !o.MakesPods() {
			continue
		}
		if r, refused := a.podsRefused(o); refused {
			a.refusals = append(a.refusals, r)
		}
	}
}

// podsRefused returns the error with which the API server refused a workload's pods, and reports whether that held up
// the attempt.
func (a *Attempt) podsRefused(o *cluster.Object) (refusal, bool) {
	failed := cluster.WithReason(a.ix.Events(o.Key), "FailedCreate")
	if len(failed) == 0 {
		c := o.Condition("ReplicaFailure")
		cite := func() cluster.Citation { return a.ix.CiteAt(o, c.LastTransitionTime.Time, c.Message) }
		stands := a.standsSince(c.LastTransitionTime.Time) || a.isLatest && a.isShownAlone()
		return refusal{text: c.Message, about: o.Top().Key, cite: cite, ofPods: true, unit: a.itself()}, c.Status == metav1.ConditionTrue && stands
	}
	newest := cluster.Newest(failed)
	cite := func() cluster.Citation { return a.ix.CiteEvent(newest) }
	obstacle := when.Interval{Start: failed[0].Began(), End: a.creationResumed(o, newest.Last)}
	return refusal{text: message.Head(newest.Message), about: o.Top().Key, cite: cite, ofPods: true, unit: a.itself()}, a.heldUpBy(obstacle)
}

// creationResumed returns when a workload next created a pod after being refused, or zero.
func (a *Attempt) creationResumed(o *cluster.Object, refused time.Time) (at time.Time) {
	if o.Condition("ReplicaFailure").Status == metav1.ConditionTrue {
		return at
	}
	for _, e := range cluster.WithReason(a.ix.Events(o.Key), "SuccessfulCreate") {
		if !e.Last.Before(refused) {
			at = when.Earliest(at, e.Last)
		}
	}
	for _, p := range a.Unit.Pods {
		if p.Top() == o.Top() && !p.Born().Before(refused) {
			at = when.Earliest(at, p.Born())
		}
	}
	return at
}

// refusedBy returns the first refusal that has one of the wordings. The match's Wording is nil if none has.
func (a *Attempt) refusedBy(wordings ...*wording.Wording) (refusal, wording.Match) {
	for _, r := range a.refusals {
		if m, found := wording.First(r.text, wordings...); found {
			return r, m
		}
	}
	return refusal{}, wording.Match{}
}

// explained builds a finding with the usual sentence and advice for a wording. The sentence must not use $who, which is
// not filled in here.
func (r refusal) explained(m wording.Match) *Finding {
	return r.finding(explanations[m.Wording].fill(m.Captured))
}

// finding builds a finding that cites the refusal. An empty next selects the cause's default next step.
func (r refusal) finding(text, next string) *Finding {
	return &Finding{Text: text, Next: next, Culprit: Culprit{Key: r.about}, Evidence: cited(r.cite())}
}

// subject names what was refused, for use in a sentence.
func (r refusal) subject() string {
	if r.ofPods {
		return "the pods of " + r.about.Kind + " " + r.about.Name
	}
	return "one of " + r.unit + "'s objects"
}
