package joblog

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// decision says whether a wait owned the exit, and why. owns is nil if the log cannot settle it.
type decision struct {
	owns *bool
	why  string
}

func owner(why string) decision     { return decision{new(true), why} }
func bystander(why string) decision { return decision{new(false), why} }
func unsettled(why string) decision { return decision{nil, why} }

var (
	forgiven = lazy.Regexp(`\|\|\s*(true|:)\s*(;|#|$)`)
	// guarded matches a line of script whose failure would not end the script by itself.
	guarded     = lazy.Regexp(`\||&\s*$|&&|^(if|elif|until|while|run|!) `)
	errexitOff  = lazy.Regexp(`^set \+(\w*e|o errexit)`)
	savedStatus = lazy.Regexp(`^(local )?\w+=([1-9]\d{0,2}|true)$`)
	failingExit = lazy.Regexp(`^exit [1-9]`)
	// aftermath matches what scripts do on their way out: report, collect and tear down.
	aftermath = lazy.Regexp(`^(\w+=|\[\[? |:$|for |case |(echo|printf|cat|tail|head|tee|grep|awk|sed|sort|cut|tr|wc|jq|yq|xargs|read|date|ls|mkdir|cp|mv|tar|rm|kill|wait|` +
		`true|false|test|set|local|trap|return|exit|kind (delete|export)|docker (logs|ps|rm|cp))( |$)|\S*(clean|dump|diag|debug|collect|report|teardown|fail|die|on_e))`)
	deletion = lazy.Regexp(`--for[= ]delete`)
	check    = lazy.Regexp(`^(\[\[?|test|grep|jq) `)

	aftermathVerbs = set("get describe logs top events cluster-info version delete list ls status history uninstall tree stats check collect analyze")
	workVerbs      = set("apply create patch scale label annotate install upgrade test bootstrap")
)

// waiters returns the script's waits, each with a decision on whether it owned the exit.
func (s *script) waiters(source string) []bundle.Waiter {
	waits := s.findWaits()
	c := newExitAnalysis(s, waits)
	waiters := make([]bundle.Waiter, len(waits))
	for i, w := range waits {
		r := c.decide(w)
		waiters[i] = bundle.Waiter{
			Command: w.text, Target: w.target, Timeout: w.timeout, TimedOut: w.timedOut, Blamed: w.blamed,
			OwnsExit: r.owns, Why: r.why, Origin: bundle.Origin{Source: source, Seen: w.ended, Partial: true},
		}
	}
	return waiters
}

// remainder sums up what a script did from some line to its end, or to its failing exit.
type remainder struct {
	// next and last are its first and last command, or nil if it has none.
	next, last *entry
	// work means that the test proper went on; strange, that a command of unknown purpose ran.
	work, strange bool
	// failure is set if a later wait failed, and complaint if the last command printed an error.
	failure, complaint bool
	printed            bool
}

// exitAnalysis holds what is needed to decide on the waits of one script.
type exitAnalysis struct {
	*script
	// remainders[i] covers the entries from i on.
	remainders []remainder
	// fatal is the command at which the harness says the test failed.
	fatal      string
	errexitOff bool
	// deferred counts the failed waits whose status the script could act on later.
	deferred int
}

func newExitAnalysis(s *script, waits []*wait) *exitAnalysis {
	c := &exitAnalysis{script: s}
	if len(waits) == 0 {
		return c
	}
	startedAt := map[int]*wait{}
	for _, w := range waits {
		startedAt[w.first] = w
	}
	c.remainders = make([]remainder, len(s.entries)+1)
	for i, e := range slices.Backward(s.entries) {
		c.remainders[i] = c.remainders[i+1].after(&s.entries[i], startedAt[i])
		c.errexitOff = c.errexitOff || e.kind == quoted && errexitOff.MatchString(e.Text)
		if e.kind == fatal {
			c.fatal = e.Text
		}
	}
	for _, w := range waits {
		if c.isDeferred(w) {
			c.deferred++
		}
	}
	return c
}

// after extends a remainder backwards by one entry, at which a wait may have started.
func (q remainder) after(e *entry, started *wait) remainder {
	if e.kind == traced && failingExit.MatchString(e.Text) && !q.work {
		return remainder{next: e, last: e}
	}
	tearsDown := started != nil && deletion.MatchString(started.text)
	if started != nil && !tearsDown {
		q.work, q.failure = true, q.failure || started.fail
	}
	if !e.isCommand() {
		q.printed = q.printed || e.Text != "" && !strings.HasPrefix(e.Text, "make")
		q.complaint = q.complaint || q.last == nil && kubectlFail.MatchString(e.Text)
		return q
	}
	if q.next = e; q.last == nil {
		q.last = e
	}
	call, _ := invoked(e.Text)
	switch {
	case e.kind == prompted:
		q.work = true
	case tearsDown, aftermath.MatchString(e.Text), len(call.args) > 0 && aftermathVerbs[call.args[0]]:
	case len(call.args) > 0 && workVerbs[call.args[0]]:
		q.work = true
	default:
		q.strange = true
	}
	return q
}

func (c *exitAnalysis) isDeferred(w *wait) bool {
	next := c.remainders[w.last+1].next
	return w.fail && (w.concurrent || next != nil && savedStatus.MatchString(next.Text))
}

func (c *exitAnalysis) decide(w *wait) decision {
	then := c.remainders[w.last+1]
	switch {
	case !w.fail:
		return c.decideOnQuiet(w, then)
	case forgiven.MatchString(w.line.Text), !w.concurrent && then.next != nil && (then.next.Text == "true" || then.next.Text == ":"):
		return bystander("the script ignored its failure")
	case c.result == passed:
		return bystander("the script passed all the same")
	case c.result == retried:
		return bystander("the test was run again")
	case c.result == cleanup, c.enclosing:
		return bystander("the job had already failed")
	case w.line.kind == fatal:
		return owner("the test failed at this command")
	case c.fatal != "" && parseWait(c.fatal) != nil:
		return bystander("the test failed at another wait")
	case c.isDeferred(w) && (c.deferred > 1 || then.failure):
		return unsettled("several waits failed, and the log does not show whose status the script used")
	case c.isDeferred(w) && (then.work || w.concurrent):
		return unsettled("the script went on, and may have used its status later")
	case then.work:
		return bystander("the script went on to other work")
	case c.result == unstated:
		return unsettled("the log does not show how the script ended")
	case c.result == stopped:
		return unsettled("the runner stopped the job")
	case c.deferred > 0 && !c.isDeferred(w):
		return unsettled("several waits failed, and the log does not show whose status the script used")
	}
	return c.decideOnLastFailure(w, then)
}

// decideOnQuiet rules on a wait that reported no failure.
func (c *exitAnalysis) decideOnQuiet(w *wait, then remainder) decision {
	switch {
	case then.next != nil && then.next.Text == "true":
		return bystander("the script ignored its result")
	case then.next != nil || then.work || c.result == passed || c.result == retried || c.result == cleanup || c.enclosing:
		return bystander("it reported no failure")
	case w.succeeded(c.entries[w.last].Text) && (c.result != stopped || w.target.Name != ""):
		return bystander("it succeeded")
	case c.result == stopped:
		return owner("it was still waiting when the runner stopped the job")
	case c.result == failed:
		return unsettled("it is the last command shown, but printed no error")
	}
	return unsettled("the log ends while it is waiting")
}

var successLine = lazy.Regexp(` condition met$|successfully rolled out$|roll out complete|^✔ applied revision`)

func (w *wait) succeeded(lastLine string) bool { return w.spoke && successLine.MatchString(lastLine) }

// decideOnLastFailure rules on the last wait to fail in a script that failed.
func (c *exitAnalysis) decideOnLastFailure(w *wait, then remainder) decision {
	untraced := !w.line.isCommand() && then.next == nil
	switch {
	case untraced && w.line.kind == quoted && !c.errexitOff && !guarded.MatchString(w.line.Text):
		return owner("the step stops at its first failing command")
	case untraced && (then.printed || w.blamed > 1 || c.fatal != "" || w.line.kind == quoted):
		return unsettled("the log does not show which commands ran after it; set -x would")
	case then.last == nil:
		return owner("the script failed right after it")
	case then.strange:
		return unsettled("other commands ran after it, and one of them may have failed")
	case !failingExit.MatchString(then.last.Text) && (check.MatchString(then.last.Text) || then.complaint):
		return unsettled("the script's last command may have failed by itself")
	case w.background:
		return owner("it failed in a background script, and the job exited on collecting that")
	}
	return owner("only reporting and cleanup came between its failure and the exit")
}
