package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rules for what runs to completion and fails: a chart's test, a hook, or any other Job.

var testFailed = &Rule{
	Cause: Cause{
		Code: "test-failed", Family: "Helm", Stage: Running,
		Meaning: "The release installed, and then one of its chart's tests failed.",
		Next:    "fix what the test logs, or run it again with `helm test --logs`",
	},
	find: func(a *Attempt) *Finding {
		if !a.failedIn(deploy.Testing) {
			return nil
		}
		if c := a.firstCrashed(func(*cluster.Container) bool { return true }); c != nil {
			return a.explainExit(c, "The release installed, but its test "+c.Pod.Top().Name+" "+exitWords(c)+".")
		}
		return a.explainHookWithoutCrash("The release installed, but its test")
	},
}

var hookFailed = &Rule{
	Cause: Cause{
		Code: "hook-failed", Family: "Helm", Stage: Running, Identity: ByLog,
		Meaning: "A hook of Helm or Argo CD ran and failed, or did not finish.",
		Next:    "fix what the hook logs before it exits",
	},
	find: func(a *Attempt) *Finding {
		hook := a.failedHook()
		if c := a.firstCrashed(func(c *cluster.Container) bool { return hook != "" || a.hookPhases(c.Pod.Object) != "" }); c != nil {
			hook, _, _ = strings.Cut(cmp.Or(hook, a.hookPhases(c.Pod.Object)), ",")
			return a.explainExitOfRun(c, "The "+hook+" hook "+c.Pod.Top().Name+" failed: its ")
		}
		if hook == "" {
			return a.findFailedHookJob()
		}
		if wording.Exists.In(a.Failure.Err) {
			f := a.byFailure("The " + hook + " hook could not be created, because its object exists already.")
			f.Next = "delete that object, and give the hook the before-hook-creation delete policy"
			return f
		}
		return a.explainHookWithoutCrash("The " + hook + " hook")
	},
}

// findFailedHookJob covers a hook that no error names. Helm stores none when a pre-delete hook fails, for example.
func (a *Attempt) findFailedHookJob() *Finding {
	for _, o := range a.Objects {
		if !o.Is(kinds.Job) || o.JobSucceeded() {
			continue
		}
		phase, _, _ := strings.Cut(a.hookPhases(o), ",")
		if phase == "" {
			continue
		}
		if f := a.findFailedJob(o); f != nil {
			f.Text = "The " + phase + " hook " + strings.TrimPrefix(f.Text, "Job ")
			return f
		}
	}
	return nil
}

// explainHookWithoutCrash covers a hook or test that hung, or whose pod is gone.
func (a *Attempt) explainHookWithoutCrash(subject string) *Finding {
	hook := a.likeliestHook()
	subject = strings.TrimSpace(subject + " " + hook.Name)
	f := a.byFailure(subject + " failed.")
	f.Culprit.Key = hook
	if a.Failure.TimedOut {
		f.Text, f.Next = subject+" did not finish before the timeout.", "find what it waits for, or raise the timeout"
	}
	for _, c := range a.containers {
		if lines := a.ix.CiteLog(c, c.LastExit() != nil, 1); len(lines) > 0 {
			f.Culprit, f.Evidence = a.blameContainer(c), append(lines, f.Evidence...)
			return f
		}
	}
	f.Unsettled = "its pod's events and log would say why"
	f.Next = cmp.Or(f.Next, "read its pod's log; if a hook-delete-policy removes the pod, record the run with `inquest run`")
	return f
}

// likeliestHook guesses which hook failed: the object that the error names, or else the owner of the attempt's first
// pod, or else the last unfinished hook.
func (a *Attempt) likeliestHook() cluster.Key {
	if len(a.Named) > 0 {
		return a.Named[0]
	}
	if len(a.Pods) > 0 {
		return a.Pods[0].Top().Key
	}
	for _, hook := range slices.Backward(a.Unit.Hooks) {
		if hook.Unfinished {
			return hook.Key
		}
	}
	return cluster.Key{}
}

var jobFailed = &Rule{
	Cause: Cause{
		Code: "job-failed", Family: "Workload", Stage: Running, Identity: ByLog,
		Meaning: "A Job that is not a hook failed, or its pods keep failing.",
		Next:    "fix what the Job's pod logs before it exits",
	},
	find: func(a *Attempt) *Finding {
		for _, o := range a.Objects {
			if !o.Is(kinds.Job) || o.JobSucceeded() {
				continue
			}
			if f := a.findFailedJob(o); f != nil {
				return f
			}
		}
		return a.findEndOutsideJobs(message.PastDeadline)
	},
}

// findFailedJob explains a Job that has a crashed pod or has given up. It returns nil for any other.
func (a *Attempt) findFailedJob(job *cluster.Object) *Finding {
	gaveUp := a.citeGivingUp(job)
	if c := a.firstCrashed(func(c *cluster.Container) bool { return c.Pod.Ancestor(kinds.Job) == job }); c != nil {
		f := a.explainExitOfRun(c, "Job "+job.Name+" fails: its ")
		f.Evidence = append(f.Evidence, gaveUp...)
		return f
	}
	// A wait ends before its timeout only if what it waited for has failed, so the named Job failed even though it is
	// gone.
	endedEarly := a.Failure != nil && !a.Failure.TimedOut
	isNamedButGone := slices.Contains(a.Named, job.Key) && !job.Living()
	if len(gaveUp) == 0 && endedEarly && isNamedButGone {
		gaveUp = cited(a.citeFailure())
	}
	if len(gaveUp) == 0 {
		return nil
	}
	f := &Finding{Culprit: a.blame(job), Evidence: gaveUp}
	if wording.PastDeadline.In(gaveUp[0].Text) {
		f.Text, f.Next = "Job "+job.Name+" ran past its activeDeadlineSeconds.", "find what it waits for, or raise its deadline"
		return f
	}
	f.Text, f.Unsettled, f.Next = "Job "+job.Name+" failed.", "the log of the Job's pod would say why", job.Describe()
	return f
}

// explainExitOfRun completes a lead such as "Job x fails: its ". A kubectl table names no container, and "a container"
// takes no "its".
func (a *Attempt) explainExitOfRun(c *cluster.Container, lead string) *Finding {
	exit := c.Title() + " " + exitWords(c) + "."
	f := a.explainExit(c, lead+exit)
	if c.Name == "" {
		f.Gist, f.Text = f.Text, strings.TrimSuffix(lead, "its ")+exit
	}
	return f
}

// citeGivingUp cites a Job's final failure, if it has had one.
func (a *Attempt) citeGivingUp(job *cluster.Object) []cluster.Citation {
	if failed, ok := job.JobFailure(); ok {
		return cited(a.ix.CiteAt(job, failed.LastTransitionTime.Time, strings.TrimSuffix(failed.Reason+": "+failed.Message, ": ")))
	}
	if a.Failure == nil && a.ix.Lists(job.Key) {
		return nil // its events may be of an earlier Job
	}
	for _, e := range cluster.WithReason(a.ix.Events(job.Key), "BackoffLimitExceeded", "DeadlineExceeded") {
		if !e.Last.Before(a.Window.Start) {
			return cited(a.ix.CiteEvent(e))
		}
	}
	return nil
}
