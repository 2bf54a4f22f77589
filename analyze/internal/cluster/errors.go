package cluster

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// searchedForErrors is how much of a log's end is searched for errors.
const searchedForErrors = 4 << 20

// Place is where an error stands.
type Place int

// The places.
const (
	InLog Place = iota
	InTestOutput
	InEvent
	InCondition
)

// Error is one error, from any place. Its text has been scrubbed.
type Error struct {
	record.Record
	Place Place
	// From is the pod that logged it, or the object that has the event or the condition. It is zero for the test's output.
	From Key
	// Log is set for a container's log and the test's output, and Event for an event.
	Log   *bundle.Log
	Event *Event
	// Last is when it was last known to hold. It is later than Time for an event that recurred, and for a condition.
	Last time.Time

	// Citation quotes it.
	Citation func() Citation
	// Wording returns its cause, if the table of wordings knows it.
	Wording func() (wording.Match, bool)
	// Mentions returns the objects that it is about: its subject first, and guesses last.
	Mentions func() []Mention
}

// errorCache holds the errors that have been read. Nothing is read until a query needs it.
type errorCache struct {
	ofLog sync.Map // from *bundle.Log to func() []*Error
	all   func() []*Error
	names func() nameIndex
}

func (ix *Index) prepareErrors() {
	ix.errors = &errorCache{all: sync.OnceValue(ix.readErrors), names: sync.OnceValue(ix.indexNames)}
}

// Errors returns the errors of all logs, events and conditions and of the test's output, oldest first.
func (ix *Index) Errors() []*Error { return slices.Clip(ix.errors.all()) }

// ErrorsAbout returns the errors that mention an object, oldest first. Error.Mention says how each does.
func (ix *Index) ErrorsAbout(key Key) []*Error {
	address := ""
	if o := ix.Living(key); o != nil && o.Service() != nil {
		address = o.Service().Spec.ClusterIP
	}
	return list.Where(ix.Errors(), func(e *Error) bool {
		if e.From != key && !e.has(key.Name) && !e.has(address) {
			return false
		}
		_, isAbout := e.Mention(key)
		return isAbout
	})
}

func (e *Error) has(word string) bool {
	inField := func(field record.Field) bool { return strings.Contains(field.Value, word) }
	return word != "" && (strings.Contains(e.Text(), word) || slices.ContainsFunc(e.Fields, inField))
}

// ErrorsFrom returns the errors that a pod's containers logged, oldest first. It reads no other log.
func (ix *Index) ErrorsFrom(pod Key) (errors []*Error) {
	for _, log := range ix.logs[pod] {
		errors = append(errors, ix.ErrorsInLog(log)...)
	}
	return byTime(errors)
}

// ErrorsDuring returns the errors that fell in a time, oldest first. A zero end of the interval is open. Undated errors are left out.
func (ix *Index) ErrorsDuring(span when.Interval) []*Error {
	return list.Where(ix.Errors(), func(e *Error) bool { return e.During(span) })
}

// During reports whether the error is known to have happened or held in a time.
func (e *Error) During(span when.Interval) bool {
	beganInTime := span.End.IsZero() || !e.Time.After(span.End)
	return !e.Last.IsZero() && beganInTime && !e.Last.Before(span.Start)
}

// ErrorsInLog returns the errors of one log or of the test's output, which may be nil, in the order of their lines.
func (ix *Index) ErrorsInLog(log *bundle.Log) []*Error {
	if log == nil {
		return nil
	}
	read, _ := ix.errors.ofLog.LoadOrStore(log, sync.OnceValue(func() []*Error { return ix.readLog(log) }))
	return slices.Clip(read.(func() []*Error)())
}

// ErrorsInTestText returns the errors in a part of what a test printed, such as the message in its report.
func (ix *Index) ErrorsInTestText(text string, origin bundle.Origin) []*Error {
	return ix.readLog(&bundle.Log{Text: text, Origin: origin})
}

func (ix *Index) readLog(log *bundle.Log) (errors []*Error) {
	text := lastBytes(log.Text, searchedForErrors)
	skipped := strings.Count(log.Text[:len(log.Text)-len(text)], "\n")
	for r := range record.Failures(ix.Scrub(text)) {
		r.Line += skipped
		e := &Error{Record: r, Place: InTestOutput, Log: log, Last: r.Time}
		if log.Pod != "" {
			e.Place, e.From = InLog, KeyOf(kinds.Pod, log.Namespace, log.Pod)
		}
		e.Citation = func() Citation { return ix.CiteLine(log, message.Line{Time: r.Time, Text: r.Quotation()}) }
		errors = append(errors, ix.completed(e))
	}
	return errors
}

// completed gives an error the functions that classify it and find its objects when first asked.
func (ix *Index) completed(e *Error) *Error {
	e.Wording = sync.OnceValues(func() (wording.Match, bool) { return wording.Classify(e.Text()) })
	e.Mentions = sync.OnceValue(func() []Mention { return ix.mentionsIn(e) })
	return e
}

// ErrorsOf returns the errors in an object's own Warning events and conditions, oldest first. It reads no log.
func (ix *Index) ErrorsOf(key Key) (errors []*Error) {
	for _, event := range ix.Events(key) {
		if event.Type == corev1.EventTypeWarning {
			e := &Error{Record: record.Whole(ix.Scrub(message.Head(event.Message))), Place: InEvent, From: key, Event: event, Last: event.Last}
			e.Time, e.Citation = event.First, func() Citation { return ix.CiteEventAs(event, e.Text()) }
			errors = append(errors, ix.completed(e))
		}
	}
	o := ix.Living(key)
	if o == nil {
		return errors
	}
	for _, condition := range o.Conditions() {
		if !reportsError(condition) {
			continue
		}
		e := &Error{Record: record.Whole(ix.Scrub(condition.Message)), Place: InCondition, From: key, Last: ix.now}
		e.Time, e.Citation = condition.LastTransitionTime.Time, func() Citation { return ix.CiteAt(o, e.Time, e.Text()) }
		errors = append(errors, ix.completed(e))
	}
	return byTime(errors)
}

// reportsError goes by the message, since False is good for some types of condition and bad for others.
func reportsError(condition metav1.Condition) bool {
	isWell := condition.Status == metav1.ConditionTrue && (condition.Type == "Ready" || condition.Type == "Available")
	if isWell || condition.Message == "" {
		return false
	}
	return record.Whole(condition.Message).IsFailure()
}

func (ix *Index) readErrors() []*Error {
	errors := slices.Concat(parallel.Map(append(slices.Clip(ix.evidence.Logs), ix.evidence.Output), ix.ErrorsInLog)...)
	for _, o := range ix.Objects() {
		errors = append(errors, ix.ErrorsOf(o.Key)...)
	}
	for _, key := range ix.WithEvents() {
		if ix.objects[key] == nil {
			errors = append(errors, ix.ErrorsOf(key)...)
		}
	}
	return byTime(errors)
}

func byTime(errors []*Error) []*Error {
	slices.SortStableFunc(errors, func(a, b *Error) int { return cmp.Or(a.Last.Compare(b.Last), a.From.Compare(b.From)) })
	return errors
}

// lastBytes returns the whole lines among the last bytes of a text.
func lastBytes(text string, limit int) string {
	if len(text) > limit {
		_, text, _ = strings.Cut(text[len(text)-limit:], "\n")
	}
	return text
}
