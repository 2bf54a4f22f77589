package cause

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the last rules in the order of precedence: a pending Helm operation, a timeout with no visible fault,
// an install that is still running, and the fallback for an unknown cause.

// findFinalizers returns the advice for a unit whose removal does not finish.
func (a *Attempt) findFinalizers() string {
	return "find " + a.itself() + "'s objects that are still terminating, and who should remove their finalizers"
}

// lockGracePeriod is how long a pending Helm revision is assumed to belong to an attempt that is still running.
const lockGracePeriod = 30 * time.Second

var operationInProgress = &Rule{
	Cause: Cause{
		Code: "operation-in-progress", Family: "Helm", Stage: Running, Identity: ByCulprit,
		Meaning: "The newest revision is pending, so Helm refuses to act. An earlier Helm or controller was probably killed half way.",
		Next:    "if no Helm is running, roll the release back, or uninstall it if it never deployed, which deletes its objects",
	},
	find: func(a *Attempt) *Finding {
		if r, m := a.refusedBy(wording.Locked); m.Wording != nil {
			return r.explained(m)
		}
		u, running := a.Unit, a.Unit.Running
		if running == nil || running.Lock == "" {
			return nil
		}
		isYoung := a.ix.Dated() && !running.Since.IsZero() && when.Between(running.Since, a.ix.Now()) < lockGracePeriod
		if isYoung && !a.ix.TestFailed() {
			return nil
		}
		f := &Finding{
			Text: fmt.Sprintf("%s is still pending. Unless a %s is still running, its %s was killed half way, and the next will be refused.",
				running.Lock, u.Tool.Name, running.Name),
			Evidence: cited(u.Cite(a.ix, u.Status)),
		}
		if holdUp := a.whatHoldsUp(); holdUp.Text != "" {
			f.Text += " " + words.Capitalized(holdUp.Text) + "."
		}
		return f
	},
}

var waitTimedOut = &Rule{
	Cause: Cause{
		Code: "helm-timeout", Family: "No deeper cause", Stage: NoFault, Identity: ByCulprit,
		Meaning: "The wait ran out and nothing that it waited for is visibly broken. The verdict says what that was.",
		Next:    "find what it waits for, or raise the release's timeout",
	},
	find: func(a *Attempt) *Finding {
		// Even if the original error is lost, a wait for a load balancer without an address can only have timed out.
		mustHaveRunOut := a.Failure != nil && a.Failure.FollowUp && slices.ContainsFunc(a.Objects, lacksAddress)
		if a.Failure == nil || !a.Failure.TimedOut && !mustHaveRunOut {
			return nil
		}
		waiter := a.Unit.Tool.Waiter
		if a.failedIn(deploy.Removing) {
			f := a.byFailure(waiter + "'s wait for the uninstall ran out.")
			f.Next = a.findFinalizers()
			return f
		}
		f := a.whatHoldsUp()
		if f.Text == "" && len(a.Named) > 0 {
			f.Text, f.Culprit.Key = "it was waiting for "+cluster.Titles(a.Named), a.Named[0]
			if status := message.AwaitedStatus(a.Failure.Err); status != "" && a.Named[0].Row() == nil {
				f.Evidence = cited(a.ix.Cite(a.Failure.Origin, a.Unit.Key, a.Window.End, status))
			}
		}
		ranOut := waiter + "'s wait ran out"
		if a.Unit.Timeout > 0 {
			ranOut = waiter + "'s " + words.Span(a.Unit.Timeout) + " timeout ran out"
		}
		f.Text, f.Evidence, f.Unsettled = sentence(ranOut, f.Text), append(f.Evidence, a.citeFailure()), a.missingEvidence()
		if f.Unsettled != "" {
			f.Next = "get that evidence before you raise the timeout"
		}
		return f
	},
}

// sentence joins a statement to its explanation, if there is one.
func sentence(statement, because string) string {
	if because == "" {
		return statement + "."
	}
	return statement + ": " + because + "."
}

// InProgress is a unit that has not failed, and has not finished.
var InProgress = &Rule{
	Cause: Cause{
		Code: "in-progress", Family: "No deeper cause", Stage: NoFault, Identity: ByCulprit,
		Meaning: "Nothing has failed: the release was still installing, queued or catching up.",
		Next:    "let the test wait at least as long as the release's timeout",
	},
	find: func(a *Attempt) *Finding {
		u := a.Unit
		if a.Failure != nil || u.State == deploy.Unseen || u.State == deploy.Failed {
			return nil
		}
		f := a.whatHoldsUp()
		if f.GaveUp && u.State.Settled() {
			return nil
		}
		doing := cmp.Or(u.Idle, deploy.Idle{Text: "It is still starting", Next: "wait longer"})
		action := "not started yet"
		switch {
		case u.Deleting:
			doing = deploy.Idle{Text: "It is being deleted, and had not gone yet", Next: a.findFinalizers(), Queued: true}
		case u.Running != nil:
			doing, action = deploy.Idle{Text: a.runningWords()}, u.Running.Name
		}
		if f.Text == "" && len(a.Named) > 0 {
			f.Text, f.Culprit.Key = "it waits for "+cluster.Titles(a.Named), a.Named[0]
		}
		if doing.Queued {
			f.Text = ""
		}
		f.Text, f.WaitingFor, f.Next = sentence(doing.Text, f.Text), cmp.Or(f.Text, action), cmp.Or(doing.Next, f.Next)
		if u.Status.Text != "" {
			f.Evidence = append(f.Evidence, u.Cite(a.ix, u.Status))
		} else if len(f.Evidence) == 0 {
			f.Evidence = cited(a.citeUnit("no Ready condition"))
		}
		switch {
		case u.Remote && u.Running == nil:
			f.Unsettled = a.missingEvidence()
		case u.Running == nil:
		case u.OnlyARow:
			f.Next, f.Unsettled = u.Inspect(), "a kubectl table does not show whether this attempt retries a failure; "+a.itself()+"'s events would"
		default:
			f.Next, f.Unsettled = "", a.missingEvidence()
		}
		return f
	},
}

// runningWords says how far an operation that is still running has got into its timeout.
func (a *Attempt) runningWords() string {
	u, action := a.Unit, a.Unit.Running.Name
	elapsed := when.Between(u.Running.Since, a.ix.Now())
	switch {
	case elapsed == 0 || u.Timeout == 0:
		return "Its " + action + " was still running"
	case elapsed < u.Timeout && a.ix.TestFailed():
		return fmt.Sprintf("The test gave up %s into the %s %s timeout, so %s had recorded no failure yet",
			words.Span(elapsed), words.Span(u.Timeout), action, u.Tool.Waiter)
	}
	return fmt.Sprintf("Its %s was still running, %s into the %s timeout", action, words.Span(elapsed), words.Span(u.Timeout))
}

var unknown = &Rule{
	Cause: Cause{
		Code: "unknown", Family: "No deeper cause", Stage: NoFault,
		Meaning: "The release is not Ready, and no rule recognises why. The verdict quotes what there is.",
		Next:    "read the release's conditions and events",
	},
	find: func(a *Attempt) *Finding {
		f := a.describeUnknown()
		f.Next = cmp.Or(f.Next, a.Unit.Inspect())
		return f
	},
}

// describeUnknown says as much as the evidence allows about a failure that no other rule explains, and what would
// settle it.
func (a *Attempt) describeUnknown() *Finding {
	u := a.Unit
	if a.Failure == nil && u.NamedBy != nil {
		return &Finding{
			Text: "Others say that it is not ready, but it is not in the evidence itself.", Unsettled: "its own status would say why",
			Evidence: cited(u.NamedBy.Cite(a.ix, u.NamedBy.Status)),
		}
	}
	if a.Failure == nil {
		f := a.whatHoldsUp()
		if !f.GaveUp {
			return &Finding{Text: "It is not ready, and gives no reason."}
		}
		f.Text, f.Unsettled = sentence("Its rollout has failed", f.Text), a.missingEvidence()
		return f
	}
	f := a.byFailure("It failed with an error that no rule recognises.")
	switch {
	case a.Waiting && !u.IsRelease():
		f.Text, f.Unsettled = "It did not reach the state that "+u.Tool.Waiter+" waited for.", "its pods and events would show why"
	case a.Waiting && len(a.Named) > 0:
		f.Text, f.Unsettled = cluster.Titles(a.Named)+" failed while "+u.Tool.Waiter+" waited.", a.missingEvidence()
		f.Culprit.Key, f.Next = a.Named[0], a.Named[0].Describe()
	case a.Waiting && u.Controller() == nil:
		f.Text, f.Unsettled = "It failed, and the error that says why is not in the evidence.", u.Tool.Name+"'s own output would have the error"
	case a.Waiting:
		f.Text, f.Unsettled = "It failed, and the error that says why is not in the evidence.", u.Tool.WhereErrorIs
		if u.Remote {
			f.Unsettled = a.missingEvidence()
		}
	case wording.ArgoSchemaOutdated.In(a.Failure.Err):
		f.Text = a.Unit.Tool.Name + " cannot compare an object, because its built-in schema lacks a field that this Kubernetes has set."
		f.Next = "upgrade " + a.Unit.Tool.Name + ", or see \"field not declared in schema\" in its FAQ; the manifests are not at fault"
	case wording.NoneDeployed.In(a.Failure.Err):
		f.Text, f.Next = explanations[wording.NoneDeployed].fill(nil)
		f.Unsettled = "`helm history` would show how the earlier revisions ended"
	case wording.RecordDeleted.In(a.Failure.Err):
		f.Text, f.Next = explanations[wording.RecordDeleted].fill(nil)
	case wording.Unanswered.In(a.Failure.Err):
		f.Text, f.Next = "It failed because a server did not answer.", "check that server at that time: the API server's restarts, etcd and the network"
	}
	return f
}

// TimedOutOn builds the finding that replaces f when the only sign of failure is a wait that timed out in a job's log.
func TimedOutOn(f *Finding, w bundle.Waiter) *Finding {
	awaited := *f
	awaited.Gist = ""
	awaited.Text = "It was not ready when the job stopped waiting for it. The log does not show why, nor whether it was waiting on something else."
	awaited.Unsettled = "its status at that time would say why; run the test under inquest run"
	awaited.Evidence = cited(f.Attempt.ix.Cite(w.Origin, f.Attempt.Unit.Key, w.Origin.Seen, "timed out: "+w.Command))
	return &awaited
}
