// Package meanwhile finds what happened in the cluster while a test failed, such as a restart or a rollout. These are
// reported as leads, and never as root causes.
package meanwhile

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
)

// maxLeads limits the leads of one test.
const maxLeads = 10

// Test is one test of a run. For a failed test, it also holds its roots, and what happened in the cluster while it ran.
type Test struct {
	*suite.Test
	// IsExamined is set for a failed test, unless there are too many.
	IsExamined bool
	// Roots are those that are tied to it.
	Roots []*trace.Node
	// Leads has the most likely explanation first. SetAside holds the leads that green runs have too.
	Leads, SetAside []cause.Note
	// Remark says what to make of the leads, or what was checked if there are none.
	Remark string
}

// Names reports whether a failed test's name or output mentions a namespaced object.
func (t Test) Names(o *cluster.Object) bool {
	return t.IsExamined && t.Mentions(o.Name) && o.Namespace != ""
}

// Tests returns the tests of a run, with leads for those that failed. The whole command is left out if there is
// nothing to say of it: its output was not kept, and either a root explains it or no cluster was read.
func Tests(r *trace.Result, green []*trace.Result) (tests []Test) {
	members, _ := r.Members()
	hasNothingToSay := r.Index.Evidence().Output == nil && (len(r.Roots()) > 0 || len(members) == 0)
	examiner := sync.OnceValue(func() examiner { return newExaminer(r, green) })
	for _, t := range r.Units.Suite.Tests {
		switch {
		case t.IsWholeCommand() && hasNothingToSay:
		case slices.Contains(r.Units.Suite.Failed, t):
			tests = append(tests, examiner().examine(t))
		case t.Status == bundle.TestFailed:
			tests = append(tests, Test{Test: t, Remark: fmt.Sprintf("It was not examined: only the first %d failed tests are.", suite.MaxExamined)})
		default:
			tests = append(tests, Test{Test: t})
		}
	}
	return tests
}

// examiner finds the leads of failed tests. It gathers the run's happenings once for all of them.
type examiner struct {
	*trace.Result
	happenings []*happening
	// inGreenRuns counts the green runs that have a happening.
	inGreenRuns map[happeningKey]int
}

// newExaminer gathers the run's happenings, and counts in how many green runs each also occurs.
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

// examine finds a failed test's roots and its leads, the likeliest first. A lead that a green run has too is set aside.
func (e examiner) examine(test *suite.Test) Test {
	examined := Test{Test: test, IsExamined: true, Roots: list.Where(e.Roots(), func(n *trace.Node) bool { return n.Ties[test] > suite.Untied })}
	subject := newSubject(e.Result, test)
	var leads []lead
	for _, h := range e.happenings {
		if l, isRelevant := subject.leadFrom(h); isRelevant {
			leads = append(leads, l)
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int {
		return cmp.Or(order.FalseFirst(a.isElsewhere, b.isElsewhere), slices.Index(leadOrder, a.code)-slices.Index(leadOrder, b.code),
			order.FalseFirst(!a.isNamed, !b.isNamed), b.last.Compare(a.last))
	})
	if refusal := test.WentOnFrom; refusal != nil && len(examined.Roots) == 0 {
		examined.Leads = append(examined.Leads, cause.Note{
			Code: codeRefusal, Text: "The test went on after this refusal: " + e.Index.Quote(refusal.Text),
			Evidence: []cluster.Citation{e.Index.Cite(refusal.Origin, cluster.Key{}, refusal.Time, refusal.Text)},
		})
	}
	for _, l := range leads {
		note := l.note(e.Index)
		if note.GreenRuns = e.inGreenRuns[l.happeningKey]; note.GreenRuns > 0 {
			examined.SetAside = append(examined.SetAside, note)
		} else if len(examined.Leads) < maxLeads {
			examined.Leads = append(examined.Leads, note)
		}
	}
	examined.Remark = e.remark(examined)
	return examined
}
