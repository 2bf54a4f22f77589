package joblog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file finds the waits in a script, and works out from the output which of them failed.

// wait is one run of a waiting command.
type wait struct {
	waitCommand
	// line is where the log shows the command. Its kind is output if the wait is known only by what it printed.
	line entry
	// first and last are the positions in the script of the command and of the last line that it printed.
	first, last int
	// printed is set once the wait has printed a line.
	printed, failed, timedOut bool
	// blamed counts the objects that it listed as timed out.
	blamed int
	ended  time.Time
	// background is set if its lines were printed from a file, and concurrent if other commands ran meanwhile.
	background, concurrent bool
}

var (
	timeoutLine = lazy.Regexp(`^(?:error: )?(?:timed out waiting for the condition|client rate limiter Wait returned an error: .*) on ([\w.-]+)/(\S+)$`)
	// ownReport is a script's "[prep] timed out after 900s waiting for linstor HelmRelease to be Ready".
	ownReport   = lazy.Regexp(`^\[([\w.-]+)\] timed out(?: after (\w+))? waiting for (.+)$`)
	ownTarget   = lazy.Regexp(`^(?:([a-z0-9-]+)/)?(\S+) (HelmRelease|Kustomization|Deployment|DaemonSet|StatefulSet)\b`)
	deadline    = lazy.Regexp(`timed out|timeout waiting|context deadline exceeded|exceeded its progress deadline`)
	kubectlFail = lazy.Regexp(`^(error: |Error from server|The connection to the server|Unable to connect)`)
	failureOf   = map[tool]*lazy.Pattern{
		kubectlWait: kubectlFail,
		rollout:     kubectlFail,
		helm:        lazy.Regexp(`^Error: `),
		flux:        lazy.Regexp(`^✗ `),
		inquestWait: lazy.Regexp(`^inquest: (timed out after|no retry can fix|interrupted)`),
	}
	// pipeMember matches commands such as tee. In "kubectl wait | tee", set -x prints tee between the wait and its
	// output.
	pipeMember = lazy.Regexp(`^(tee|grep|sed|awk|tail|head|ts)\b`)
)

// waitFinder goes through a script and hands each line of output to the wait that printed it.
type waitFinder struct {
	*script
	waits []*wait
	// running is the wait that the latest command started, if it was one.
	running *wait
	// byName holds the latest wait for each object.
	byName map[string]*wait
	// declared are the waits that the script's source or its harness names.
	declared []*wait
	// joined is set once the script has waited for a background job, and replaying while it then prints a file.
	joined, replaying bool
}

func (s *script) findWaits() []*wait {
	f := &waitFinder{script: s, byName: map[string]*wait{}}
	for i, e := range s.entries {
		switch {
		case e.isCommand():
			f.command(i, e)
		case e.kind == output:
			f.output(i, e)
		default:
			if command := parseWait(e.Text); command != nil {
				f.declared = append(f.declared, &wait{waitCommand: *command, line: e})
			}
		}
	}
	f.finish(s.end.Time)
	f.addSilentFailure()
	return f.waits
}

func (f *waitFinder) command(i int, e entry) {
	if f.running != nil && !f.running.printed && pipeMember.MatchString(e.Text) {
		return
	}
	command := parseWait(e.Text)
	justStarted := f.running != nil && !f.running.printed
	if justStarted && command != nil && f.running.text == command.text {
		return // a wrapper and the command in it, or a prompt and its trace
	}
	f.finish(e.Time)
	switch program, _, _ := strings.Cut(e.Text, " "); {
	case command != nil:
		f.start(i, &wait{waitCommand: *command, line: e})
	case program == "wait":
		f.joined = true
	case program == "cat" || program == "tail":
		f.replaying = f.joined
	}
}

func (f *waitFinder) start(i int, w *wait) *wait {
	w.first, w.last, w.background = i, i, f.replaying
	f.waits, f.running = append(f.waits, w), w
	for _, name := range w.names {
		f.byName[name] = w
	}
	return w
}

// finish ends the running wait. A loop under timeout(1) prints nothing when it is killed, so only its duration shows that it timed out.
func (f *waitFinder) finish(now time.Time) {
	w := f.running
	if f.running = nil; w == nil || w.failed {
		return
	}
	w.ended = now
	began, nearlyTimeout := w.line.Time, w.timeout-w.timeout/100
	usedAllItsTime := w.timeout > 0 && !began.IsZero() && now.Sub(began) >= nearlyTimeout
	if w.tool == loop && usedAllItsTime {
		w.failed, w.timedOut = true, true
	}
}

func (f *waitFinder) output(i int, e entry) {
	if match := timeoutLine.FindStringSubmatch(e.Text); match != nil {
		f.blame(i, e, kindOf(match[1]), literal(match[2]))
		return
	}
	if match := ownReport.FindStringSubmatch(e.Text); match != nil {
		f.ownReport(i, e, match[1], match[2], match[3])
		return
	}
	w := f.running
	if w == nil && deadline.MatchString(e.Text) {
		w = f.declaredFailing(i, e.Text)
	}
	if w == nil || e.Text == "" {
		return
	}
	if w.printed = true; !w.failed {
		w.last = i
	}
	if failure := failureOf[w.tool]; failure != nil && failure.MatchString(e.Text) {
		w.failAt(i, e, deadline.MatchString(e.Text))
	} else if w.tool == helm && w.failed && deadline.MatchString(e.Text) {
		w.failAt(i, e, true) // Helm lists what was not ready before it names the deadline
	}
}

func (w *wait) failAt(i int, e entry, timedOut bool) {
	w.printed, w.failed, w.timedOut, w.last, w.ended = true, true, w.timedOut || timedOut, i, e.Time
}

// covers reports whether an object can be among those that a kubectl wait was waiting for.
func (w *wait) covers(kind, name string) bool {
	nameFits := len(w.names) == 0 || slices.Contains(w.names, name)
	kindFits := w.target.Kind == kind || kinds.Spelled(w.target.Kind) == nil // an unknown kind may be spelt in any way
	return w.tool == kubectlWait && nameFits && kindFits
}

// namesVariable reports whether the command names its object with a shell variable, as in "kubectl wait hr/$name".
func (w *wait) namesVariable() bool { return strings.Contains(unquote.Replace(w.text), "/$") }

// blame handles an object that kubectl wait listed as timed out.
func (f *waitFinder) blame(i int, e entry, kind, name string) {
	w := f.running
	if w != nil && w.tool == loop {
		return // only one attempt of the loop has timed out
	}
	// kubectl puts "error: " before a lone failure only, so such a line never continues a list.
	alone := strings.HasPrefix(e.Text, "error: ")
	if w == nil || !w.covers(kind, name) || w.listEndedBefore(i, alone) {
		if w = f.byName[name]; w != nil && w.covers(kind, name) && !w.printed {
			w.concurrent = true
		} else {
			w = f.untraced(i, kind, name, alone)
		}
	}
	// kubectl waits for named objects in turn, so the first that it lists as timed out is the one that it was stuck on.
	w.blamed++
	commandHidesName := w.line.kind == output || w.namesVariable()
	waitsByName := len(w.names) > 0 || alone && commandHidesName
	if w.blamed == 1 && waitsByName {
		w.target.Name = name
		if known := kinds.Spelled(kind); known != nil {
			w.target.Kind = known.Name
		}
	}
	w.failAt(i, e, true)
}

// listEndedBefore reports whether the wait has printed its list of timed-out objects, and line i cannot continue that list.
func (w *wait) listEndedBefore(i int, alone bool) bool {
	interrupted := w.last < i-1 && w.line.kind != traced
	return w.blamed > 0 && (alone || interrupted)
}

// untraced starts a kubectl wait whose command was not printed, and which is known only from its output. It takes the
// command from the script's source if exactly one fits.
func (f *waitFinder) untraced(i int, kind, name string, alone bool) *wait {
	f.finish(f.entries[i].Time)
	w := f.takeDeclared(func(w *wait) bool { return w.covers(kind, name) && alone && len(w.names) > 0 })
	if w == nil {
		w = f.takeDeclared(func(w *wait) bool {
			waitsForSeveral := len(w.names) != 1 && !w.namesVariable()
			return w.covers(kind, name) && (alone || waitsForSeveral)
		})
	}
	if w == nil {
		w = &wait{waitCommand: waitCommand{tool: kubectlWait, text: string(kubectlWait), target: bundle.Ref{Kind: kind}}}
	}
	return f.start(i, w)
}

// declaredFailing starts the wait in the script's source whose tool prints errors like this line. It returns nil unless
// exactly one fits.
func (f *waitFinder) declaredFailing(i int, text string) *wait {
	w := f.takeDeclared(func(w *wait) bool {
		return w.tool != kubectlWait && failureOf[w.tool] != nil && failureOf[w.tool].MatchString(text)
	})
	if w == nil {
		return nil
	}
	return f.start(i, w)
}

// takeDeclared returns the one declared wait that fits, or nil if none or several do.
func (f *waitFinder) takeDeclared(fits func(*wait) bool) *wait {
	const longestScript = 500
	candidates := f.declared[:min(len(f.declared), longestScript)]
	i := slices.IndexFunc(candidates, fits)
	if i < 0 || slices.ContainsFunc(candidates[i+1:], fits) {
		return nil
	}
	w := f.declared[i]
	f.declared = slices.Delete(f.declared, i, i+1)
	return w
}

// mayHaveTimedOut reports whether a traced command failed, or is a loop, whose failure prints nothing.
func (w *wait) mayHaveTimedOut() bool { return w.tool == loop || w.failed && w.tool != scriptLoop }

// ownReport handles a line in which a script reports that its own wait timed out.
func (f *waitFinder) ownReport(i int, e entry, script, after, what string) {
	if w := f.running; w != nil && w.background && w.mayHaveTimedOut() {
		w.failAt(i, e, true) // the script's comment on a wait that it traced
		return
	}
	f.finish(e.Time)
	w := &wait{waitCommand: waitCommand{tool: scriptLoop, text: script + ": waiting for " + what, timeout: parseDuration(after)}}
	if match := ownTarget.FindStringSubmatch(what); match != nil {
		w.target = bundle.Ref{Kind: match[3], Namespace: match[1], Name: literal(match[2])}
	}
	f.start(i, w).failAt(i, e, true)
}

// timeoutStatus is the exit status of timeout(1) when it has killed its command.
const timeoutStatus = 124

// addSilentFailure records the failure of a wait that printed no error. The harness may name its command,
// or the script may have ended with the status of timeout(1).
func (f *waitFinder) addSilentFailure() {
	var last *wait
	if len(f.waits) > 0 {
		last = f.waits[len(f.waits)-1]
	}
	w := f.takeDeclared(func(w *wait) bool { return w.line.kind == fatal })
	if w == nil && f.status == timeoutStatus && last == nil {
		w = f.takeDeclared(func(w *wait) bool { return w.tool == loop })
	}
	if w == nil {
		endedQuietly := last != nil && !last.failed && f.isLastCommand(last)
		if endedQuietly && f.status == timeoutStatus {
			last.failed, last.timedOut = true, true
		}
		return
	}
	wasTracedToo := last != nil && last.tool == w.tool && last.line.isCommand()
	if wasTracedToo && w.line.kind == fatal {
		last.line, w = w.line, last
	} else {
		f.start(len(f.entries)-1, w)
	}
	w.failed, w.ended = true, cmp.Or(w.ended, f.end.Time)
	w.timedOut = w.timedOut || cmp.Or(w.line.status, f.status) == timeoutStatus
}

func (s *script) isLastCommand(w *wait) bool {
	return !slices.ContainsFunc(s.entries[w.last+1:], entry.isCommand)
}
