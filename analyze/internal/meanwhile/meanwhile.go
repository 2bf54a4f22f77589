// Package meanwhile finds what happened in the cluster while a test failed, such as a restart or a rollout. These are
// reported as leads, and never as root causes.
package meanwhile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// WholeCommand is the name given to the test command when no test report lists its tests.
const WholeCommand = "the command"

// Quiet starts the remark on a failed test during which the cluster was read in full and showed nothing.
const Quiet = "The cluster was quiet meanwhile, so the test is the suspect."

const (
	// maxLeads limits the leads of one test. maxExamined limits how many failed tests are searched for leads.
	maxLeads, maxExamined = 10, 200
	// assumedWindow is how far back to search when a test's start time is not known.
	assumedWindow = 10 * time.Minute
)

// Test is one test of a run. For a failed test, it also holds what happened in the cluster while the test ran.
type Test struct {
	*bundle.Test
	// Leads has the most likely explanation first. SetAside holds the leads that green runs have too.
	Leads, SetAside []cause.Note
	// Remark tells the reader how to interpret the leads.
	Remark    string
	mentioned map[string]bool
}

// Names reports whether a failed test's name or output mentions a namespaced object.
func (t Test) Names(o *cluster.Object) bool { return t.mentioned[o.Name] && o.Namespace != "" }

// Tests returns the tests of a run, with leads for those that failed. If the command failed, but there is no failed
// test and no root cause, the whole command is treated as one failed test.
func Tests(r *trace.Result, green []*trace.Result) (tests []Test) {
	if !r.Index.TestFailed() {
		for _, test := range r.Index.Tests() {
			tests = append(tests, Test{Test: test})
		}
		return tests
	}
	e, examined := newExaminer(r, green), 0
	for _, test := range r.Index.Tests() {
		if test.Status != bundle.TestFailed || examined == maxExamined {
			tests = append(tests, Test{Test: test})
			continue
		}
		tests, examined = append(tests, e.examine(test)), examined+1
	}
	members, _ := r.Members()
	isUnexplained := examined == 0 && len(r.Roots()) == 0
	hasEvidence := len(members) > 0 || r.Index.Evidence().Output != nil
	if isUnexplained && hasEvidence {
		tests = append(tests, e.examine(wholeCommand(r.Index)))
	}
	return tests
}

func wholeCommand(ix *cluster.Index) *bundle.Test {
	evidence := ix.Evidence()
	test := &bundle.Test{
		Name: WholeCommand, Status: bundle.TestFailed, Message: fmt.Sprintf("it exited with status %d", *evidence.TestStatus),
		Start: evidence.Began, End: ix.Now(),
	}
	if evidence.Output == nil {
		return test
	}
	test.Detail = ix.Tail(evidence.Output)
	if lines := message.TellingLines(test.Detail, 1); len(lines) > 0 {
		test.Message, test.Origin = lines[0].Text, evidence.Output.Origin
	}
	return test
}

// examiner finds the leads of failed tests. It gathers the run's happenings once for all of them.
type examiner struct {
	*trace.Result
	happenings []*happening
	// inGreenRuns counts the green runs that have a happening.
	inGreenRuns map[happeningKey]int
}

func newExaminer(r *trace.Result, green []*trace.Result) examiner {
	e := examiner{Result: r, happenings: happeningsIn(r), inGreenRuns: map[happeningKey]int{}}
	for _, run := range green {
		seen := map[happeningKey]bool{}
		for _, h := range happeningsIn(run) {
			if !seen[h.happeningKey] {
				seen[h.happeningKey] = true
				e.inGreenRuns[h.happeningKey]++
			}
		}
	}
	return e
}

func (e examiner) examine(test *bundle.Test) Test {
	window, isAssumed := e.windowOf(test)
	subject := newSubject(e.Result, test, window)
	var leads []lead
	for _, h := range e.happenings {
		if l, isRelevant := subject.leadFrom(h); isRelevant {
			leads = append(leads, l)
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int {
		return cmp.Or(slices.Index(order, a.code)-slices.Index(order, b.code), list.FalseFirst(!a.isNamed, !b.isNamed), b.last.Compare(a.last))
	})
	examined := Test{Test: test, mentioned: subject.mentioned}
	for _, l := range leads {
		note := l.note(e.Index)
		if note.GreenRuns = e.inGreenRuns[l.happeningKey]; note.GreenRuns > 0 {
			examined.SetAside = append(examined.SetAside, note)
		} else if len(examined.Leads) < maxLeads {
			examined.Leads = append(examined.Leads, note)
		}
	}
	examined.Remark = e.remark(examined, window, isAssumed)
	return examined
}

// windowOf returns the time in which a test ran. It returns the whole run if the report has no times, or if they lie
// outside the run, as happens when the report uses another time zone.
func (e examiner) windowOf(test *bundle.Test) (_ when.Interval, isAssumed bool) {
	began, now := e.Index.Evidence().Began, e.Index.Now()
	isInRun := test.Start.Before(now.Add(when.Grace)) && test.End.After(cmp.Or(began, e.firstPod()).Add(-when.Grace))
	switch {
	case !test.Start.IsZero() && isInRun:
		return when.Interval{Start: test.Start, End: test.End}, false
	case !began.IsZero():
		return when.Interval{Start: began, End: now}, false
	}
	return when.Interval{Start: now.Add(-assumedWindow), End: now}, true
}

func (e examiner) firstPod() (first time.Time) {
	for _, p := range e.Index.Pods() {
		first = when.Earliest(first, p.Born())
	}
	return first
}

func (e examiner) remark(test Test, window when.Interval, isAssumed bool) string {
	var sentences []string
	switch missing := e.missingEvidence(window); {
	case len(e.Roots()) > 0:
		return "The root may be why it failed."
	case e.lostContact():
		sentences = append(sentences, "The API server stopped answering, which may be why it failed. What the cluster did after that is not known.")
	case len(test.Leads) > 0:
		sentences = append(sentences, "These happened while it ran. They are leads, not causes.")
	case missing != "":
		sentences = append(sentences, "Nothing shows in the cluster, but the evidence lacks "+missing+".")
	default:
		sentences = append(sentences, Quiet)
	}
	if n := len(test.SetAside); n > 0 {
		sentences = append(sentences, "Set aside: "+words.Counted(n, "thing")+" that a green run has too.")
	}
	if isAssumed && e.Index.ShowsPods() {
		sentences = append(sentences, "Its start is not known, so the last "+words.Span(assumedWindow)+" were searched.")
	}
	return strings.Join(sentences, " ")
}

// lostContact reports whether the evidence ends where a recorder lost its connection.
func (e examiner) lostContact() bool {
	return e.Index.Tried(bundle.ReadConnectionLost) || e.Index.Tried(bundle.ReadClusterGone)
}

// missingEvidence lists the evidence that is missing, and without which the verdict cannot say that nothing happened.
func (e examiner) missingEvidence(window when.Interval) string {
	// By default the API server deletes an event after an hour. A recorder keeps events for the whole run.
	const eventLifetime = time.Hour
	ix := e.Index
	var missing []string
	if !ix.Collected(kinds.Pod.Plural) {
		missing = append(missing, "pods")
	}
	if haveExpired := ix.Evidence().Began.IsZero() && ix.Now().Sub(window.Start) > eventLifetime; haveExpired || !ix.Collected(kinds.Event.Plural) {
		missing = append(missing, "events")
	}
	if ix.Tried(bundle.ReadJournal) {
		missing = append(missing, "a part of the recording")
	}
	if unlogged := e.readyPodsWithNoLog(); unlogged > 0 {
		missing = append(missing, "the logs of "+words.Counted(unlogged, "Ready pod"))
	}
	return words.Listed(missing, len(missing))
}

func (e examiner) readyPodsWithNoLog() int {
	return len(list.Where(e.Index.Pods(), func(p *cluster.Pod) bool {
		isReadyWorkload := p.Living() && p.Ready() && !isInfrastructure(p.Object)
		return isReadyWorkload && len(e.Index.Logs(p)) == 0
	}))
}
