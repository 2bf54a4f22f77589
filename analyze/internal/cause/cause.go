// Package cause holds the rules. Each gets one attempt of one unit, and returns a finding or nil.
package cause

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
)

// rules are in order of precedence: of those that match, the first tells the reader most. The last always matches.
var rules = []*Rule{
	Suspended, dependencyMissing,
	apiUnreachable, SourceNotReady, valuesMissing,

	NodeNotReady,
	imageInvalidName, imageNotFound, ImagePlatformMismatch, imagePullFailed, imageRateLimited, imageUnreachable, imageUnauthorized,
	volumeUnbound, unschedulable, quotaExceeded, evicted, containerStartFailed, configMissing, sandboxFailed,
	stuckDeleting, admissionDenied, webhookUnavailable, imagePullSlow,

	rbacDenied, crdMissing, ownershipConflict, renderFailed, manifestInvalid,

	oomKilled, probeFailing, testFailed, hookFailed, jobFailed, crashLoop, resourceNotReady, operationInProgress, serviceUnavailable,

	NotSynced, waitTimedOut, InProgress, unknown,
}

// All returns every cause: those that only the graph shows, and then those of the rules.
func All() []*Cause {
	causes := []*Cause{DependencyCycle, ControllerDown}
	for _, rule := range rules {
		causes = append(causes, &rule.Cause)
	}
	return causes
}

// Stage is how far an install got before a cause stopped it.
type Stage int

const (
	// Held means that the deployer did not act at all.
	Held Stage = iota
	// Preparing means that it lacked what it takes to begin.
	Preparing
	// Starting means that objects were refused, or pods could not start.
	Starting
	// Running means that pods ran.
	Running
	// NoFault means that nothing is visibly broken.
	NoFault
)

// Cause is what a verdict and the page of causes say of a kind of fault.
type Cause struct {
	Code string
	// Family is its heading in the docs.
	Family, Meaning string
	// Next is the usual next step.
	Next string
	// Final is set if, as a rule, no retry can mend it.
	Final bool
	Stage Stage
	// OfImage and OfCapacity keep a verdict from ruling out a pull, or a shortage, beside it.
	OfImage, OfCapacity bool
	// Identity says what its fingerprints are made from.
	Identity Identity
}

// Rule recognises one cause.
type Rule struct {
	Cause
	// find returns nil if the attempt does not show the cause.
	find func(*Attempt) *Finding
}

// Finding is what a rule found.
type Finding struct {
	Cause   *Cause
	Attempt *Attempt
	// Text is the sentence that a person reads.
	Text string
	// Gist is the text that the fingerprint is made from, if that is not Text. Stored verdicts hold fingerprints, so it must
	// never change: a rule that rewords its Text passes the earlier words here. TestReleasedFingerprintTextsRemain checks that.
	Gist     string
	Culprit  Culprit
	Evidence []cluster.Citation
	// Next overrides the cause's next step.
	Next string
	// Unsettled names the missing evidence that would make the cause more exact.
	Unsettled string
	// Shared names what other units may fail on too.
	Shared string
	// Mendable marks an instance of a final cause that a retry could mend after all, and Final the reverse.
	Mendable, Final bool
	// OfNode marks a failed pull for which the node is to blame, and not the registry.
	OfNode bool
	// GaveUp marks a workload that reports a failure, where nothing shows why.
	GaveUp     bool
	WaitingFor string
	// Lacks is what another unit may have been meant to provide, or nil.
	Lacks Want
	// Trail holds the links that were followed to the culprit. Steps adds its owners.
	Trail []Step

	// symptom is what the rule found, before the trail was followed.
	symptom *Cause
}

// Culprit is the object that explains a finding.
type Culprit struct {
	cluster.Key
	Container, Image, Node string
	// Guessed is set when only a name or a namespace ties it to the unit.
	Guessed bool
}

// Note is something worth knowing about an object. Its key is zero if it is about the evidence as a whole.
type Note struct {
	cluster.Key
	Code, Text string
	Evidence   []cluster.Citation
	// GreenRuns counts the baselines that have it too.
	GreenRuns int
}

// Is reports whether a rule made the finding.
func (f *Finding) Is(rule *Rule) bool { return f.Cause == &rule.Cause }

// NamesFault reports whether the finding names a fault, as opposed to saying that none is visible.
func (f *Finding) NamesFault() bool { return f.Cause.Stage != NoFault }

// IsFinal reports whether no retry can mend it.
func (f *Finding) IsFinal() bool { return (f.Cause.Final || f.Final) && !f.Mendable }

// NextStep is the finding's own, or else its tool's or its cause's.
func (f *Finding) NextStep() string {
	return cmp.Or(f.Next, f.Attempt.Unit.Tool.NextSteps[f.Cause.Code], f.Cause.Next)
}

// Note tells of the finding as something about an object.
func (f *Finding) Note(about cluster.Key, code, lead string) Note {
	return Note{Key: about, Code: code, Text: lead + f.Text, Evidence: slices.Clone(f.Evidence)}
}

// Diagnose finds what stalled a unit's latest attempt, or what ails the objects of one that reports no failure.
func Diagnose(ix *cluster.Index, units *deploy.Set, u *deploy.Unit) *Finding {
	present := func() *Finding { return newAttempt(ix, units, u, nil, ix.Now(), true).judge() }
	if u.Latest == nil || u.State == deploy.Working || u.State.Settled() {
		return present()
	}
	failed := newAttempt(ix, units, u, u.Latest, u.Latest.Last, true).judge()
	if u.Running == nil || failed.Attempt.Waiting {
		return failed
	}
	// The retry has got further than the failure did. What holds it now is the news.
	if retry := present(); retry.NamesFault() {
		return retry
	}
	return failed
}

// FirstCause returns what broke the first attempt of the unit that a finding is about.
func (f *Finding) FirstCause() *Cause {
	a := f.Attempt
	if a.Unit.FirstLost {
		return &unknown.Cause
	}
	if !a.Unit.Retried && a.Failure != nil && f.Cause.Stage != Held {
		return f.Cause
	}
	then := newAttempt(a.ix, a.units, a.Unit, a.Unit.First, a.Unit.First.First, false).judge()
	// With less to go on for the first attempt, finding nothing there is no sign of a different cause.
	bothWaited := a.Waiting && a.Failure != nil && f.Cause.Stage >= Starting
	// A trail is followed only through the cluster as it is now.
	if bothWaited && !then.NamesFault() || then.Cause == f.symptom {
		return f.Cause
	}
	return then.Cause
}

// judge prefers the fault of any other pod to a spare replica that has no node, as is common on a small cluster.
func (a *Attempt) judge() *Finding {
	f := a.applyRules()
	if !f.Is(unschedulable) || !a.isSpare(a.pod(f.Culprit.Key)) {
		return f
	}
	rest := *a
	rest.Pods = list.Where(a.Pods, func(p *cluster.Pod) bool { return !a.isSpare(p) })
	if other := rest.applyRules(); other.NamesFault() {
		other.Attempt = a
		return other
	}
	return f
}

func (a *Attempt) applyRules() *Finding {
	for _, rule := range rules {
		f := rule.find(a)
		if f == nil {
			continue
		}
		f.Cause = cmp.Or(f.Cause, &rule.Cause)
		if f.Culprit.Name == "" {
			f.Culprit.Key = a.Unit.Key
		}
		f = a.follow(f)
		f.Unsettled = cmp.Or(f.Unsettled, a.unreadBehind(f))
		f.Attempt, f.symptom, f.Trail = a, &rule.Cause, slices.Concat(a.viaClients, f.Trail)
		return f
	}
	panic("cause: no rule matched")
}

func cited(citations ...cluster.Citation) []cluster.Citation { return citations }

func (a *Attempt) blame(o *cluster.Object) Culprit {
	return Culprit{Key: o.Key, Guessed: a.units.Guessed(o)}
}

func (a *Attempt) blamePod(p *cluster.Pod) Culprit {
	culprit := a.blame(p.Object)
	culprit.Node = p.NodeName()
	return culprit
}

func (a *Attempt) blameContainer(c *cluster.Container) Culprit {
	culprit := a.blamePod(c.Pod)
	culprit.Container, culprit.Image = c.Name, c.Image
	return culprit
}
