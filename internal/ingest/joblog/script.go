package joblog

import (
	"slices"
	"strconv"

	"github.com/inquest/inquest/internal/base/lazy"
)

// result is how a script ended, as far as the log says.
type result int

const (
	unstated result = iota
	passed
	failed
	stopped
	// retried failed, and was then run again.
	retried
	// cleanup ran after the job's result was decided.
	cleanup
)

// script is a stretch of the log with one exit status: a step, a job's script, or a test.
type script struct {
	title   string
	entries []entry
	result  result
	status  int
	// end is the line that closed it.
	end entry
	// enclosing is set on a step whose failure a test inside it accounts for.
	enclosing bool
}

var exitCommand = lazy.Regexp(`^exit (\d{1,3})$`)

func splitScripts(entries []entry) []*script {
	current := &script{}
	scripts := []*script{current}
	begin := func(next *script) { current, scripts = next, append(scripts, next) }
	// awaiting is the script whose status the runner reports only after its afterword.
	var awaiting *script
	testFailed := false
	for _, e := range entries {
		switch e.kind {
		case stepBegan:
			// GitHub reports only the steps that fail.
			if current.result == unstated && len(current.entries) > 0 && current.entries[0].kind == quoted {
				current.result, current.end = passed, e
			}
			awaiting, testFailed = nil, false
			begin(&script{})
		case testBegan:
			begin(&script{title: e.Text})
		case afterword:
			if awaiting == nil {
				awaiting, current.end = current, e
				begin(&script{result: cleanup})
			}
		case ended, killed:
			closed := current
			if awaiting != nil {
				closed, awaiting = awaiting, nil
			}
			closed.close(e)
			closed.enclosing = closed.title == "" && testFailed
			testFailed = testFailed || closed.title != "" && closed.result == failed
			begin(&script{})
		default:
			current.entries = append(current.entries, e)
		}
	}
	settleFates(scripts)
	return scripts
}

func (s *script) close(e entry) {
	if s.end.kind != afterword {
		s.end = e
	}
	switch s.status = e.status; {
	case e.kind == killed:
		s.result = stopped
	case e.status != 0:
		s.result = failed
	default:
		s.result = passed
	}
}

// settleFates marks the tests that ran again, and takes a final traced exit as the status where no runner gives one.
func settleFates(scripts []*script) {
	ranLater := map[string]bool{}
	for _, s := range slices.Backward(scripts) {
		if s.title != "" && s.result == failed && ranLater[s.title] {
			s.result = retried
		}
		ranLater[s.title] = true
	}
	last := scripts[len(scripts)-1]
	for _, e := range slices.Backward(last.entries) {
		if !e.isCommand() {
			continue
		}
		if match := exitCommand.FindStringSubmatch(e.Text); match != nil && last.result == unstated && e.kind == traced && match[1] != "0" {
			e.status, _ = strconv.Atoi(match[1])
			last.close(e)
		}
		return
	}
}

// statedStatus returns the first failure's status, a step's before a test's, or 0 if the runner says that the job passed.
func statedStatus(scripts []*script) *int {
	for _, states := range []func(*script) bool{
		func(s *script) bool { return s.result == failed && s.title == "" },
		func(s *script) bool { return s.result == passed && s.title == "" && s.end.kind != stepBegan },
		func(s *script) bool { return s.result == failed },
	} {
		if i := slices.IndexFunc(scripts, states); i >= 0 {
			return &scripts[i].status
		}
	}
	return nil
}
