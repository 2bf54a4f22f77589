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

// wait is one run of a waiting command.
type wait struct {
	waitCommand
	// line is where the log shows the command. Its kind is output if the wait is known only by what it printed.
	line entry
	// first and last are the positions in the script of the command and of the last line that it printed.
	first, last           int
	spoke, fail, timedOut bool
	blamed                int
	ended                 time.Time
	// background is set if its lines were printed from a file, and concurrent if other commands ran meanwhile.
	background, concurrent bool
}

var (
	blameLine = lazy.Regexp(`^(?:error: )?(?:timed out waiting for the condition|client rate limiter Wait returned an error: .*) on ([\w.-]+)/(\S+)$`)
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
		inquestWait: lazy.Regexp(`^inquest: (timed out after|no retry can mend|interrupted)`),
	}
	// pipeMember is traced between a command and its output when that is piped.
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
	if f.running != nil && !f.running.spoke && pipeMember.MatchString(e.Text) {
		return
	}
	command := parseWait(e.Text)
	if w := f.running; command != nil && w != nil && !w.spoke && w.text == command.text {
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

// finish ends the running wait. A loop under timeout(1) dies without a word, so only the clock tells.
func (f *waitFinder) finish(now time.Time) {
	w := f.running
	if f.running = nil; w == nil || w.fail {
		return
	}
	w.ended = now
	if began := w.line.Time; w.tool == loop && w.timeout > 0 && !began.IsZero() && now.Sub(began) >= w.timeout-w.timeout/100 {
		w.fail, w.timedOut = true, true
	}
}

func (f *waitFinder) output(i int, e entry) {
	if match := blameLine.FindStringSubmatch(e.Text); match != nil {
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
	if w.spoke = true; !w.fail {
		w.last = i
	}
	if failure := failureOf[w.tool]; failure != nil && failure.MatchString(e.Text) {
		w.failAt(i, e, deadline.MatchString(e.Text))
	} else if w.tool == helm && w.fail && deadline.MatchString(e.Text) {
		w.failAt(i, e, true) // Helm lists what was not ready before it names the deadline
	}
}

func (w *wait) failAt(i int, e entry, timedOut bool) {
	w.spoke, w.fail, w.timedOut, w.last, w.ended = true, true, w.timedOut || timedOut, i, e.Time
}

// covers reports whether a wait can be the one that printed an object's name.
func (w *wait) covers(kind, name string) bool {
	familiar := kinds.Spelled(w.target.Kind) != nil
	return w.tool == kubectlWait && (len(w.names) == 0 || slices.Contains(w.names, name)) && (!familiar || w.target.Kind == kind)
}

// namesVariable reports whether the command is a line of script with a variable for its one name.
func (w *wait) namesVariable() bool { return strings.Contains(unquote.Replace(w.text), "/$") }

// blame handles a name that kubectl wait printed at its deadline.
func (f *waitFinder) blame(i int, e entry, kind, name string) {
	w := f.running
	if w != nil && w.tool == loop {
		return // one round of the loop
	}
	// kubectl puts "error: " before a lone failure only, so such a line never continues a list.
	alone := strings.HasPrefix(e.Text, "error: ")
	if w == nil || !w.covers(kind, name) || w.blamed > 0 && (alone || w.last < i-1 && w.line.kind != traced) {
		if w = f.byName[name]; w != nil && w.covers(kind, name) && !w.spoke {
			w.concurrent = true
		} else {
			w = f.untraced(i, kind, name, alone)
		}
	}
	// Of the names given to one wait, the first that it blames is the one that it was still waiting for.
	if w.blamed++; w.blamed == 1 && (len(w.names) > 0 || alone && (w.line.kind == output || w.namesVariable())) {
		w.target.Name = name
		if known := kinds.Spelled(kind); known != nil {
			w.target.Kind = known.Name
		}
	}
	w.failAt(i, e, true)
}

// untraced starts a kubectl wait that is known by its output, with the command from the script's source if that is clear.
func (f *waitFinder) untraced(i int, kind, name string, alone bool) *wait {
	f.finish(f.entries[i].Time)
	w := f.takeDeclared(func(w *wait) bool { return w.covers(kind, name) && alone && len(w.names) > 0 })
	if w == nil {
		w = f.takeDeclared(func(w *wait) bool { return w.covers(kind, name) && (alone || len(w.names) != 1 && !w.namesVariable()) })
	}
	if w == nil {
		w = &wait{waitCommand: waitCommand{tool: kubectlWait, text: string(kubectlWait), target: bundle.Ref{Kind: kind}}}
	}
	return f.start(i, w)
}

// declaredFailing starts the wait in the script's source that words its failure as this line does.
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

func (f *waitFinder) ownReport(i int, e entry, script, after, what string) {
	if w := f.running; w != nil && (w.fail || w.tool == loop) && w.tool != ownWords && w.background {
		w.failAt(i, e, true) // the script's comment on a wait that it traced
		return
	}
	f.finish(e.Time)
	w := &wait{waitCommand: waitCommand{tool: ownWords, text: script + ": waiting for " + what, timeout: parseDuration(after)}}
	if match := ownTarget.FindStringSubmatch(what); match != nil {
		w.target = bundle.Ref{Kind: match[3], Namespace: match[1], Name: literal(match[2])}
	}
	f.start(i, w).failAt(i, e, true)
}

// addSilentFailure accounts for a wait that printed no error, but at which the harness or the status 124 of timeout(1) points.
func (f *waitFinder) addSilentFailure() {
	const timeoutStatus = 124
	w := f.takeDeclared(func(w *wait) bool { return w.line.kind == fatal })
	if w == nil && f.status == timeoutStatus && len(f.waits) == 0 {
		w = f.takeDeclared(func(w *wait) bool { return w.tool == loop })
	}
	if w != nil {
		if last := len(f.waits) - 1; last >= 0 && f.waits[last].tool == w.tool && w.line.kind == fatal && f.waits[last].line.isCommand() {
			f.waits[last].line = w.line // the trace showed it as well
			w = f.waits[last]
		} else {
			f.start(len(f.entries)-1, w)
		}
		w.fail, w.ended = true, cmp.Or(w.ended, f.end.Time)
		w.timedOut = w.timedOut || cmp.Or(w.line.status, f.status) == timeoutStatus
	} else if last := len(f.waits) - 1; last >= 0 && f.status == timeoutStatus && !f.waits[last].fail && f.isLastCommand(f.waits[last]) {
		f.waits[last].fail, f.waits[last].timedOut = true, true
	}
}

func (s *script) isLastCommand(w *wait) bool {
	return !slices.ContainsFunc(s.entries[w.last+1:], entry.isCommand)
}
