package analyze

import (
	"reflect"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/model/analysis"
)

// Triage groups many runs by the signatures of their roots and failed tests. A run with several faults is in several
// groups.
type Triage struct {
	Schema string `json:"schema"`
	Runs   int    `json:"runs"`
	// Groups are sorted by how many of the latest runs they occur in, most first.
	Groups       []Group      `json:"groups"`
	Healthy      []string     `json:"healthy"`
	Inconclusive []string     `json:"inconclusive"`
	Unreadable   []Unreadable `json:"unreadable"`
	// Order has the runs that could be read, oldest first.
	Order    []PastRun `json:"order"`
	Creeping []Creep   `json:"creeping"`
	// Stale are the known failures in the settings that can be removed.
	Stale []Stale `json:"stale"`
}

// Group holds the runs that share a root and its cause, or a failed test. A test has the kind Test and the cause
// test-failed.
type Group struct {
	Signature string `json:"signature"`
	Root      Ref    `json:"root"`
	// Cluster is the root's cluster, in runs that have several. Roots of the same name in two clusters make two groups.
	Cluster string `json:"cluster,omitempty"`
	Cause   Cause  `json:"cause"`
	// Text is the root's sentence in the latest run of the first variant, which is the one that matters most now.
	Text    string   `json:"text"`
	Runs    []string `json:"runs"`
	History History  `json:"history"`
	// Strip has a mark for each run of Triage.Order: x if it has the fault, . if not, and ? if it did not get that far.
	// An o is a run that failed in the same place with another error.
	Strip string `json:"strip"`
	// Known is set if every variant is known.
	Known    *Known    `json:"known,omitempty"`
	Variants []Variant `json:"variants"`
}

// Variant holds the runs of a group that have the same error.
type Variant struct {
	// Fingerprint is that of the latest run. Wordings counts the different fingerprints, and is set only if a few words
	// of the error change from run to run.
	Fingerprint string `json:"fingerprint"`
	Wordings    int    `json:"wordings,omitempty"`
	// Text is the error in the latest of them.
	Text    string   `json:"text"`
	Runs    []string `json:"runs"`
	History History  `json:"history"`
	Strip   string   `json:"strip"`
	Known   *Known   `json:"known,omitempty"`
}

// Stale is an entry of known failures that has expired, or that matches no run.
type Stale struct {
	Known
	// Why is "expired" or "unmatched".
	Why string `json:"why"`
}

// Unreadable is a run that gave no verdict.
type Unreadable struct {
	Run   string `json:"run"`
	Error string `json:"error"`
}

// triageBuilder fills in a Triage: call Add for each run, and then Finish.
type triageBuilder struct {
	*Triage
	installs map[clusterRef][]install
	known    []analysis.KnownFailure
	// isUsed says, for each entry of known, whether it has matched a failure.
	isUsed []bool
}

// NewTriage starts a triage. The known failures label the runs that are added to it.
func (internalAPI) NewTriage(known ...analysis.KnownFailure) *triageBuilder {
	empty := &Triage{
		Schema: "inquest.triage/v1", Groups: []Group{}, Healthy: []string{}, Inconclusive: []string{}, Unreadable: []Unreadable{},
		Order: []PastRun{}, Creeping: []Creep{}, Stale: []Stale{},
	}
	return &triageBuilder{Triage: empty, known: known, isUsed: make([]bool, len(known))}
}

func inserted(runs []string, run string) []string {
	at, _ := slices.BinarySearch(runs, run)
	return slices.Insert(runs, at, run)
}

// Add adds a run's verdict, or the error from reading it, and keeps only what the triage shows. The order of the calls
// does not matter.
func (t *triageBuilder) Add(run string, v *Verdict, err error) {
	t.Runs++
	switch {
	case err != nil:
		t.Unreadable = append(t.Unreadable, Unreadable{run, err.Error()})
		slices.SortFunc(t.Unreadable, func(a, b Unreadable) int { return strings.Compare(a.Run, b.Run) })
		return
	case v.Outcome == Healthy:
		t.Healthy = inserted(t.Healthy, run)
	case v.Outcome == Inconclusive:
		t.Inconclusive = inserted(t.Inconclusive, run)
	}
	for i, matches := range labelKnown(v, t.known) {
		t.isUsed[i] = t.isUsed[i] || matches
	}
	past := newPastRun(run, v)
	at, _ := slices.BinarySearchFunc(t.Order, past, comparePastRuns)
	t.Order = slices.Insert(t.Order, at, past)
	t.addInstalls(v)
}

// Finish computes what depends on all the runs: groups, their histories and variants, creeping releases and stale
// entries. It passes every text through scrub, since a secret that one run reveals may be quoted in another.
func (t *triageBuilder) Finish(scrub func(string) string) {
	t.Groups = groupsOf(t.Order)
	t.Creeping, t.Stale = t.creeping(), nil
	for i, entry := range t.known {
		if len(t.Order) > 0 && hasExpired(entry, t.Order[len(t.Order)-1].Time.Time) {
			t.Stale = append(t.Stale, Stale{knownOf(entry), "expired"})
		} else if !t.isUsed[i] {
			t.Stale = append(t.Stale, Stale{knownOf(entry), "unmatched"})
		}
	}
	tidy(scrub, reflect.ValueOf(t.Triage))
}

// Outcome is the worst outcome of any run. A run that could not be read counts as inconclusive.
func (t *Triage) Outcome() Outcome {
	switch {
	case slices.ContainsFunc(t.Groups, func(g Group) bool { return g.Cause != testFailed }):
		return Failed
	case len(t.Inconclusive)+len(t.Unreadable) > 0:
		return Inconclusive
	}
	return Healthy
}
