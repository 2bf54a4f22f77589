// Package cause holds the rules that recognise why a release or workload failed. Each rule examines one install
// attempt of one unit, and returns a finding or nil.
package cause

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
)

// rules is in order of precedence: the first rule that matches gives the cause. The last rule always matches.
var rules = []*Rule{
	Suspended, dependencyMissing,
	apiUnreachable, SourceNotReady, valuesMissing,

	NodeNotReady,
	imageInvalidName, imageNotFound, ImagePlatformMismatch, imagePullFailed, imageRateLimited, imageUnreachable, imageUnauthorized,
	volumeUnbound, unschedulable, quotaExceeded, evicted, containerStartFailed, configMissing, sandboxFailed,
	stuckDeleting, admissionDenied, webhookUnavailable, imagePullSlow,

	rbacDenied, crdMissing, ownershipConflict, renderFailed, manifestInvalid,

	oomKilled, probeFailing, testFailed, hookFailed, jobFailed, crashLoop, awaitedObject, resourceNotReady, operationInProgress, serviceUnavailable,

	NotSynced, waitTimedOut, InProgress, unknown,
}

// All returns every cause: first those that have no rule, then those of the rules.
func All() []*Cause {
	causes := []*Cause{
		NoAddress, NetworkDenied, AutoscalerFailing, RolloutStuck, DependencyCycle, DisruptionBlocked,
		ReconcileFailed, NotReconciled, ControllerDown,
	}
	for _, rule := range rules {
		if rule != awaitedObject {
			causes = append(causes, &rule.Cause)
		}
	}
	return causes
}

// Stage is how far an install got before a cause stopped it.
type Stage int

const (
	// Held means that the deployer did not act at all.
	Held Stage = iota
	// Preparing means that the deployer lacked its source, its values or access to the cluster.
	Preparing
	// Starting means that objects were refused, or pods could not start.
	Starting
	// Running means that pods ran.
	Running
	// NoFault means that nothing is visibly broken.
	NoFault
)

// Cause describes one kind of fault, for verdicts and for the documentation.
type Cause struct {
	Code string
	// Family is its heading in the docs.
	Family, Meaning string
	// Next is the usual next step.
	Next string
	// Final is set if a retry normally cannot fix the fault.
	Final bool
	Stage Stage
	// OfImage and OfCapacity mark causes that involve an image pull or a lack of resources. The verdict then does not
	// claim that pulls or resources were fine.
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
	// Shared names a dependency, such as a registry, on which other units may fail too.
	Shared string
	// Mendable and Final override Cause.Final for this finding: Mendable if a retry could fix it, and Final if it
	// could not.
	Mendable, Final bool
	// OfNode marks a failed pull for which the node is to blame, and not the registry.
	OfNode bool
	// GaveUp is set if the workload reports a failure, but nothing shows why.
	GaveUp     bool
	WaitingFor string
	// Lacks is what another unit may have been meant to provide, or nil.
	Lacks Want
	// Trail holds the links that were followed to the culprit. The Steps method adds the culprit's owners.
	Trail []Step

	// grade says how sure the finding is. Nil means Fault.
	grade *Sign
	// symptom is what the rule found, before the trail was followed.
	symptom *Cause
}

// Culprit is the object that explains a finding.
type Culprit struct {
	cluster.Key
	Container, Image, Node string
	// Guessed is set if the culprit was matched to the unit only by its name or namespace.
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

// Is reports whether the finding has the cause of the given rule.
func (f *Finding) Is(rule *Rule) bool { return f.Cause == &rule.Cause }

// NamesFault reports whether the finding names a fault, as opposed to saying that none is visible.
func (f *Finding) NamesFault() bool { return f.Cause.Stage != NoFault }

// IsFinal reports whether no retry can fix the fault.
func (f *Finding) IsFinal() bool { return (f.Cause.Final || f.Final) && !f.Mendable }

// NextStep returns the advice for the user: the finding's own, or else the deployer's for this cause, or else the
// cause's default.
func (f *Finding) NextStep() string {
	if f.Attempt == nil {
		return cmp.Or(f.Next, f.Cause.Next)
	}
	return cmp.Or(f.Next, f.Attempt.Unit.Tool.NextSteps[f.Cause.Code], f.Cause.Next)
}

// Note turns the finding into a note about an object. lead is put before the finding's text.
func (f *Finding) Note(about cluster.Key, code, lead string) Note {
	return Note{Key: about, Code: code, Text: lead + f.Text, Evidence: slices.Clone(f.Evidence)}
}

// Diagnose finds why a unit's latest attempt failed or stalled. For a unit that reports no failure, it looks for
// faults in the unit's objects.
func Diagnose(ix *cluster.Index, units *deploy.Set, u *deploy.Unit) *Finding {
	present := func() *Finding {
		a := newAttempt(ix, units, u, nil, ix.Now(), true)
		return a.tolerate(a.judge())
	}
	if u.Latest == nil || u.State == deploy.Working || u.State.Settled() {
		return present()
	}
	failed := newAttempt(ix, units, u, u.Latest, u.Latest.Last, true).judge()
	if u.Running == nil || failed.Attempt.Waiting {
		return failed
	}
	// A retry is running and has got further than the failed attempt, so a fault in the retry takes precedence.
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
	// The first attempt left less evidence, so finding no fault in it does not mean that it had a different cause.
	bothWaited := a.Waiting && a.Failure != nil && f.Cause.Stage >= Starting
	// Trails are followed only for the latest attempt, so the first attempt's cause is compared with the symptom at
	// the start of the trail.
	showsNothingElse := bothWaited && !then.NamesFault()
	if showsNothingElse || then.Cause == f.symptom {
		return f.Cause
	}
	return then.Cause
}

// judge applies the rules. An extra replica that cannot be scheduled is common on a small cluster, so a fault in any
// other pod takes precedence over it.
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

// applyRules returns the finding of the first rule that matches, followed to its deepest cause. The last rule always
// matches.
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
		symptom := &rule.Cause
		if rule == awaitedObject {
			symptom = f.Cause
		}
		f = a.follow(a.orStuckRollout(f))
		f.Unsettled = cmp.Or(f.Unsettled, a.unreadBehind(f))
		f.Attempt, f.symptom, f.Trail = a, symptom, slices.Concat(a.viaClients, f.Trail)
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
