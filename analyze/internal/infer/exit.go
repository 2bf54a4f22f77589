package infer

import (
	"slices"

	"github.com/inquest/inquest/bundle"
)

// This file decides, from a job log, whether each wait (such as `kubectl wait`) is what ended the job.

// ruling says whether a wait's failure ended the job, and why. endedJob is nil if the log cannot settle that.
type ruling struct {
	endedJob *bool
	why      string
}

func endedJob(why string) ruling  { return ruling{new(true), why} }
func harmless(why string) ruling  { return ruling{new(false), why} }
func unsettled(why string) ruling { return ruling{nil, why} }

const severalFailed = "several waits failed, and the log does not show whose status the script used"

// decideExits returns a copy of the waits, with OwnsExit and Why set on each that has a Context.
func decideExits(waiters []bundle.Waiter) []bundle.Waiter {
	waiters = slices.Clone(waiters)
	for i, w := range waiters {
		if w.Context == nil {
			continue
		}
		decide := decideOnQuietWait
		if w.Context.Failed {
			decide = decideOnFailedWait
		}
		r := decide(w)
		waiters[i].OwnsExit, waiters[i].Why = r.endedJob, r.why
	}
	return waiters
}

func jobHadFailed(script bundle.ScriptFacts) bool {
	return script.End == bundle.ScriptAfterResult || script.TestFailedInside
}

// decideOnQuietWait rules on a wait that reported no failure.
func decideOnQuietWait(w bundle.Waiter) ruling {
	c, end := w.Context, w.Context.Script.End
	wentOn := c.After.Commands || c.After.Work
	endWasHarmless := end == bundle.ScriptPassed || end == bundle.ScriptRetried || jobHadFailed(c.Script)
	// A wait for all objects of a kind prints a success for each, so one such line does not show that it had finished.
	mayWaitForMore := end == bundle.ScriptStopped && w.Target.Name == ""
	switch {
	case c.After.NextIsTrue:
		return harmless("the script ignored its result")
	case wentOn, endWasHarmless:
		return harmless("it reported no failure")
	case c.Succeeded && !mayWaitForMore:
		return harmless("it succeeded")
	case end == bundle.ScriptStopped:
		return endedJob("it was still waiting when the runner stopped the job")
	case end == bundle.ScriptFailed:
		return unsettled("it is the last command shown, but printed no error")
	}
	return unsettled("the log ends while it is waiting")
}

// decideOnFailedWait says whether a wait that failed ended the job, did no harm, or cannot be judged from the log. The
// first case that fits decides.
func decideOnFailedWait(w bundle.Waiter) ruling {
	c, script, after := w.Context, w.Context.Script, w.Context.After
	traceShowsOrTrue := !c.Concurrent && (after.NextIsTrue || after.NextIsColon)
	switch {
	case c.OrTrue, traceShowsOrTrue:
		return harmless("the script ignored its failure")
	case script.End == bundle.ScriptPassed:
		return harmless("the script passed all the same")
	case script.End == bundle.ScriptRetried:
		return harmless("the test was run again")
	case jobHadFailed(script):
		return harmless("the job had already failed")
	case c.NamedByHarness:
		return endedJob("the test failed at this command")
	case script.HarnessNamesWait:
		return harmless("the test failed at another wait")
	case c.StatusKept && (script.StatusesKept > 1 || after.FailedWait):
		return unsettled(severalFailed)
	case c.StatusKept && (after.Work || c.Concurrent):
		return unsettled("the script went on, and may have used its status later")
	case after.Work:
		return harmless("the script went on to other work")
	case script.End == bundle.EndNotShown:
		return unsettled("the log does not show how the script ended")
	case script.End == bundle.ScriptStopped:
		return unsettled("the runner stopped the job")
	case script.StatusesKept > 0 && !c.StatusKept:
		return unsettled(severalFailed)
	}
	return decideOnLastFailure(w)
}

// decideOnLastFailure rules on the last wait to fail in a script that failed.
func decideOnLastFailure(w bundle.Waiter) ruling {
	c, after := w.Context, w.Context.After
	untraced := !c.Traced && !after.Commands
	stopsTheStep := c.InSource && !c.Script.ErrexitOff && !c.Guarded
	// Scripts tend to ignore the failure of a wait for many objects, and go on to check them one by one.
	mayHaveGoneOn := after.Output || w.Blamed > 1 || c.Script.HarnessNamesCommand
	lastMayHaveFailed := !after.LastIsFailingExit && (after.LastIsCheck || after.LastPrintedError)
	switch {
	case untraced && stopsTheStep:
		return endedJob("the step stops at its first failing command")
	case untraced && (mayHaveGoneOn || c.InSource):
		return unsettled("the log does not show which commands ran after it; set -x would")
	case !after.Commands:
		return endedJob("the script failed right after it")
	case after.UnknownCommand:
		return unsettled("other commands ran after it, and one of them may have failed")
	case lastMayHaveFailed:
		return unsettled("the script's last command may have failed by itself")
	case c.Background:
		return endedJob("it failed in a background script, and the job exited on collecting that")
	}
	return endedJob("only reporting and cleanup came between its failure and the exit")
}
