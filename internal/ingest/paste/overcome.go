package paste

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file finds the errors that later lines show to be resolved.
// They are still quoted, but are never reported as a root cause.

// ClosingLines is how near the end of a log a test runner's "PASS" must be to speak for the whole log.
const ClosingLines = 20

// pending holds the indexes of the errors in one output that a later line may still resolve.
type pending struct {
	// retrying are those whose program says that it will try again.
	retrying  []int
	bySubject map[bundle.Ref][]int
}

func (p *pending) add(index int, err bundle.TextError) {
	if wording.WillRetry.In(err.Text) {
		p.retrying = append(p.retrying, index)
	}
	if err.Subject.Name != "" {
		p.bySubject[err.Subject] = append(p.bySubject[err.Subject], index)
	}
}

// settledBy returns the errors that a successful log record resolves, and removes them from p.
func (p *pending) settledBy(rec record.Record) (settled []int) {
	if len(p.retrying) > 0 && wording.Worked.In(rec.Message) {
		settled, p.retrying = p.retrying, nil
	}
	if len(p.bySubject) > 0 && message.Reconciled.MatchString(rec.Message) {
		subject := firstRef(record.Subjects(rec))
		settled = append(settled, p.bySubject[subject]...)
		delete(p.bySubject, subject)
	}
	return settled
}

// isProbe reports whether a program only asked for something that may well be absent, as it does before it creates a Secret.
func isProbe(text string, level record.Level, c command) bool {
	if c.deletes {
		return wording.Absent.In(text)
	}
	isAnswerToGet := strings.HasPrefix(text, "Error from server (NotFound): ") && strings.Count(text, ": ") == 1
	return (level == record.Info || isAnswerToGet) && wording.ConfigAbsent.In(text)
}

// applies reports whether the output has kubectl's confirmation that it applied an object.
func (b printout) applies() bool {
	return slices.ContainsFunc(b.lines, func(line Line) bool { return message.IsApplied(strings.TrimSpace(line.Text)) })
}

// markOvercome sets Retried on the errors that a later part of the text shows to be resolved: by a run that passed, by a
// successful wait for their object, by a table from an API server that kubectl could not reach before, or by a playbook that ignores them.
func (r *reader) markOvercome(errors []bundle.TextError) {
	passedAt := r.closingPass()
	if slices.ContainsFunc(errors, failsRun) {
		passedAt = 0
	}
	metAt := map[string]int{}
	for _, wait := range r.found.WaitResults {
		if wait.Met && wait.Target.Name != "" {
			metAt[wait.Target.Name] = wait.Origin.Line
		}
	}
	ignored := ignoredTasks(r.lines)
	for i, err := range errors {
		overAt := passedAt
		if wording.KubectlUnanswered.In(err.Text) {
			overAt = max(overAt, r.lastHeader)
		}
		if len(metAt) > 0 && wording.NotYetReady.In(err.Text) {
			overAt = max(overAt, metAt[firstRef(namesIn(record.Record{Message: err.Text})).Name])
		}
		isIgnored := slices.ContainsFunc(ignored, func(task span) bool { return task.first <= err.Origin.Line && err.Origin.Line <= task.last })
		errors[i].Retried = err.Retried || isIgnored || err.Origin.Line < overAt
	}
}

// failsRun reports whether an error comes from a test runner, make or a CI system.
// A kubectl error does not count, as a script may ignore it.
func failsRun(err bundle.TextError) bool {
	isKubectls := strings.HasPrefix(err.Text, "Error from server") || wording.KubectlUnanswered.In(err.Text)
	return !isKubectls && message.FailsJob(err.Text)
}

// closingPass returns the number of the line near the end in which a test runner reports success, or 0.
func (r *reader) closingPass() int {
	for _, line := range slices.Backward(r.lines[max(0, len(r.lines)-ClosingLines):]) {
		if isOfOneObject := strings.HasSuffix(line.Text, " rolled out"); !isOfOneObject && message.PassesJob(line.Text) {
			return line.number
		}
	}
	return 0
}
