package joblog

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file records what a script did around each wait, such as ignoring its failure with "|| true".

var (
	orTrue = lazy.Regexp(`\|\|\s*(true|:)\s*(;|#|$)`)
	// guarded matches a line of script whose failure would not end the script by itself.
	guarded    = lazy.Regexp(`\||&\s*$|&&|^(if|elif|until|while|run|!) `)
	errexitOff = lazy.Regexp(`^set \+(\w*e|o errexit)`)
	// savedStatus matches a trace of `|| rc=$?` or `|| failed=true`.
	savedStatus = lazy.Regexp(`^(local )?\w+=([1-9]\d{0,2}|true)$`)
	failingExit = lazy.Regexp(`^exit [1-9]`)
	// aftermath matches the commands that scripts typically run after a failure, to report, collect diagnostics and
	// tear down.
	aftermath = lazy.Regexp(`^(\w+=|\[\[? |:$|for |case |(echo|printf|cat|tail|head|tee|grep|awk|sed|sort|cut|tr|wc|jq|yq|xargs|read|date|ls|mkdir|cp|mv|tar|rm|kill|wait|` +
		`true|false|test|set|local|trap|return|exit|kind (delete|export)|docker (logs|ps|rm|cp))( |$)|\S*(clean|dump|diag|debug|collect|report|teardown|fail|die|on_e))`)
	deletion = lazy.Regexp(`--for[= ]delete`)
	check    = lazy.Regexp(`^(\[\[?|test|grep|jq) `)

	aftermathVerbs = set("get describe logs top events cluster-info version delete list ls status history uninstall tree stats check collect analyze")
	workVerbs      = set("apply create patch scale label annotate install upgrade test bootstrap")
)

var successLine = lazy.Regexp(` condition met$|successfully rolled out$|roll out complete|^✔ applied revision`)

// waiters returns the script's waits, each with what the log shows around it. Analysis decides from that which one ended the job.
func (s *script) waiters(source string) []bundle.Waiter {
	waits := s.findWaits()
	if len(waits) == 0 {
		return nil
	}
	remainders, facts := s.remainders(waits), s.facts()
	waiters := make([]bundle.Waiter, len(waits))
	for i, w := range waits {
		context := s.contextOf(w, remainders[w.last+1])
		if context.StatusKept {
			facts.StatusesKept++
		}
		waiters[i] = bundle.Waiter{
			Command: w.text, Target: w.target, Timeout: w.timeout, TimedOut: w.timedOut, Blamed: w.blamed,
			Context: context, Origin: bundle.Origin{Source: source, Seen: w.ended, Partial: true},
		}
	}
	for _, waiter := range waiters {
		waiter.Context.Script = facts
	}
	return waiters
}

func (s *script) facts() bundle.ScriptFacts {
	facts := bundle.ScriptFacts{End: s.result, TestFailedInside: s.enclosing}
	for _, e := range slices.Backward(s.entries) {
		if e.kind == quoted && errexitOff.MatchString(e.Text) {
			facts.ErrexitOff = true
		}
		if e.kind == fatal {
			facts.HarnessNamesCommand, facts.HarnessNamesWait = e.Text != "", parseWait(e.Text) != nil
		}
	}
	return facts
}

func (s *script) contextOf(w *wait, then remainder) *bundle.WaitContext {
	after := then.AfterWait
	after.NextIsTrue, after.NextIsColon = then.next == "true", then.next == ":"
	after.LastIsFailingExit, after.LastIsCheck = failingExit.MatchString(then.last), check.MatchString(then.last)
	return &bundle.WaitContext{
		Failed:         w.failed,
		Succeeded:      w.printed && successLine.MatchString(s.entries[w.last].Text),
		Traced:         w.line.isCommand(),
		InSource:       w.line.kind == quoted,
		Guarded:        guarded.MatchString(w.line.Text),
		OrTrue:         orTrue.MatchString(w.line.Text),
		Concurrent:     w.concurrent,
		Background:     w.background,
		NamedByHarness: w.line.kind == fatal,
		StatusKept:     w.failed && (w.concurrent || savedStatus.MatchString(then.next)),
		After:          after,
	}
}

// remainder sums up what a script did from some line to its end, or to its failing exit.
type remainder struct {
	bundle.AfterWait
	// next and last are its first and its last command.
	next, last string
}

// remainders returns, for each position in the script, the remainder that starts there.
func (s *script) remainders(waits []*wait) []remainder {
	startedAt := map[int]*wait{}
	for _, w := range waits {
		startedAt[w.first] = w
	}
	remainders := make([]remainder, len(s.entries)+1)
	for i, e := range slices.Backward(s.entries) {
		remainders[i] = remainders[i+1].precededBy(e, startedAt[i])
	}
	return remainders
}

// precededBy extends a remainder backwards by one entry. started is the wait that began at that entry, or nil.
func (r remainder) precededBy(e entry, started *wait) remainder {
	// What follows `exit 1` is a trap's cleanup, unless the test went on, in which case only a subshell exited.
	if e.kind == traced && failingExit.MatchString(e.Text) && !r.Work {
		return remainder{AfterWait: bundle.AfterWait{Commands: true}, next: e.Text, last: e.Text}
	}
	tearsDown := started != nil && deletion.MatchString(started.text)
	if started != nil && !tearsDown {
		r.Work, r.FailedWait = true, r.FailedWait || started.failed
	}
	if !e.isCommand() {
		isOutput := e.Text != "" && !strings.HasPrefix(e.Text, "make") // make only repeats that the script failed
		isLastError := !r.Commands && kubectlFail.MatchString(e.Text)
		r.Output, r.LastPrintedError = r.Output || isOutput, r.LastPrintedError || isLastError
		return r
	}
	if !r.Commands {
		r.last = e.Text
	}
	r.Commands, r.next = true, e.Text
	var verb string
	if call, _ := invoked(e.Text); len(call.args) > 0 {
		verb = call.args[0]
	}
	switch {
	case e.kind == prompted:
		r.Work = true
	case tearsDown, aftermath.MatchString(e.Text), aftermathVerbs[verb]:
	case workVerbs[verb]:
		r.Work = true
	default:
		r.UnknownCommand = true
	}
	return r
}
