package analyze

import (
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/redact"
)

// inquiry is the working state of one analysis.
type inquiry struct {
	*bundle.Evidence
	now      time.Time
	redactor *redact.Redactor

	// baselines are green runs of the same install.
	baselines []*inquiry

	objects   map[Ref]*object
	pods      []*pod
	events    map[Ref][]*event
	logs      map[Ref][]*bundle.Log
	nodes     map[string]*bundle.Node
	resources map[Ref]*bundle.Resource

	units     []*unit
	unitByRef map[Ref]*unit
	// byRelease finds a unit by the namespace and name of its Helm release.
	byRelease map[Ref]*unit
	strays    []stray
}

// Run reaches a verdict on the evidence, which it does not change.
func Run(evidence *bundle.Evidence) *Verdict {
	q := investigate(evidence, nil)
	v := q.verdict()
	q.finish(v)
	return v
}

func investigate(evidence *bundle.Evidence, baselines []*inquiry) *inquiry {
	q := &inquiry{Evidence: evidence, baselines: baselines, unitByRef: map[Ref]*unit{}, byRelease: map[Ref]*unit{}}
	q.index()
	q.learnSecrets()
	q.addFluxUnits()
	q.addDeclaredEdges()
	q.addHelmUnits()
	q.attribute()
	q.linkSuccessors()
	for _, u := range q.units {
		q.gatherFailures(u)
		q.diagnose(u)
	}
	q.addNestedEdges()
	q.addOwedEdges()
	q.addInfrastructureEdges()
	q.findRoots()
	q.addAwaitedRoots()
	q.strays = q.findStrays()
	return q
}

func (q *inquiry) verdict() *Verdict {
	v := &Verdict{
		Schema:     "inquest.verdict/v1",
		Time:       stamp(q.now),
		Label:      q.redactor.Text(q.Label),
		TestStatus: q.TestStatus,
		Inputs:     slices.Clone(q.Inputs),
		Edges:      q.edges(),
		Blocked:    q.blocked(),
		Gaps:       q.gaps(),
		Resources:  q.weighResources(),
		Releases:   q.timeline(),
		Waiters:    q.waiters(),
	}
	v.Roots = q.describeRoots(v.Resources)
	v.Notes = q.notes(v)
	v.Outcome, v.Summary = q.outcome(v)
	return v
}

func (q *inquiry) testPassed() bool { return q.TestStatus != nil && *q.TestStatus == 0 }
func (q *inquiry) testFailed() bool { return q.TestStatus != nil && *q.TestStatus != 0 }
