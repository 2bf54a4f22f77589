package joblog

import (
	"slices"
	"strconv"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// script is a stretch of the log with one exit status: a step, a job's script, or a test.
type script struct {
	title   string
	entries []entry
	result  bundle.ScriptEnd
	status  int
	// end is the line that closed it.
	end entry
	// enclosing is set on a step that failed because a test inside it did.
	enclosing bool
}

var exitCommand = lazy.Regexp(`^exit (\d{1,3})$`)

func splitScripts(entries []entry) []*script {
	current := &script{}
	scripts := []*script{current}
	begin := func(next *script) { current, scripts = next, append(scripts, next) }
	// awaiting is the script whose status the runner reports only after it has run the cleanup, such as GitLab's after_script.
	var awaiting *script
	testFailed := false
	for _, e := range entries {
		switch e.kind {
		case stepBegan:
			// GitHub prints an exit status only for a step that fails, so a step without one has passed.
			if current.result == bundle.EndNotShown && len(current.entries) > 0 && current.entries[0].kind == quoted {
				current.result, current.end = bundle.ScriptPassed, e
			}
			awaiting, testFailed = nil, false
			begin(&script{})
		case testBegan:
			begin(&script{title: e.Text})
		case cleanupBegan:
			if awaiting == nil {
				awaiting, current.end = current, e
				begin(&script{result: bundle.ScriptAfterResult})
			}
		case ended, killed:
			closed := current
			if awaiting != nil {
				closed, awaiting = awaiting, nil
			}
			closed.close(e)
			closed.enclosing = closed.title == "" && testFailed
			testFailed = testFailed || closed.title != "" && closed.result == bundle.ScriptFailed
			begin(&script{})
		default:
			current.entries = append(current.entries, e)
		}
	}
	markRetriesAndFinalExit(scripts)
	return scripts
}

func (s *script) close(e entry) {
	if s.end.kind != cleanupBegan {
		s.end = e
	}
	switch s.status = e.status; {
	case e.kind == killed:
		s.result = bundle.ScriptStopped
	case e.status != 0:
		s.result = bundle.ScriptFailed
	default:
		s.result = bundle.ScriptPassed
	}
}

// markRetriesAndFinalExit marks the tests that ran again, and takes a final traced exit as the status where no runner gives one.
func markRetriesAndFinalExit(scripts []*script) {
	ranLater := map[string]bool{}
	for _, s := range slices.Backward(scripts) {
		if s.title != "" && s.result == bundle.ScriptFailed && ranLater[s.title] {
			s.result = bundle.ScriptRetried
		}
		ranLater[s.title] = true
	}
	last := scripts[len(scripts)-1]
	for _, e := range slices.Backward(last.entries) {
		if !e.isCommand() {
			continue
		}
		match := exitCommand.FindStringSubmatch(e.Text)
		isFailingExit := e.kind == traced && match != nil && match[1] != "0"
		if isFailingExit && last.result == bundle.EndNotShown {
			e.status, _ = strconv.Atoi(match[1])
			last.close(e)
		}
		return
	}
}

// statedStatus returns the first failure's status, a step's before a test's, or 0 if the runner says that the job passed.
func statedStatus(scripts []*script) *int {
	for _, states := range []func(*script) bool{
		func(s *script) bool { return s.result == bundle.ScriptFailed && s.title == "" },
		func(s *script) bool {
			return s.result == bundle.ScriptPassed && s.title == "" && s.end.kind != stepBegan
		},
		func(s *script) bool { return s.result == bundle.ScriptFailed },
	} {
		if i := slices.IndexFunc(scripts, states); i >= 0 {
			return &scripts[i].status
		}
	}
	return nil
}
