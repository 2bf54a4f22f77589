package analyze

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
)

// This file decides what one run shows of a fault. A run counts as free of a fault only if it got far enough to have
// shown it.

// PastRun is what a triage keeps of a run.
type PastRun struct {
	Path    string      `json:"path"`
	Time    metav1.Time `json:"time"`
	Run     bundle.Run  `json:"run"`
	Outcome Outcome     `json:"outcome"`
	Summary string      `json:"summary"`
	// Faults are its roots or, if it has none, its failed tests.
	Faults []Fault `json:"faults"`

	reach reach
	// byPlace holds the indexes of the faults in each place.
	byPlace map[string][]int
}

// Fault is a root or a failed test, in short.
type Fault struct {
	Ref
	Cluster     string `json:"cluster,omitempty"`
	Cause       Cause  `json:"cause"`
	Signature   string `json:"signature"`
	Fingerprint string `json:"fingerprint"`
	Text        string `json:"text"`
	// Said is the error in the words of the cluster or the test, if there are any.
	Said  string `json:"said"`
	Next  string `json:"next"`
	Known *Known `json:"known,omitempty"`

	// tests are the failed tests that lead to a root.
	tests []string
}

const kindTest = "Test"

func (r Root) fault() Fault {
	return Fault{r.Ref, r.Cluster, r.Cause, r.Signature, r.fingerprint(), r.Text, r.said(), r.Next, r.Known, r.Tests}
}

func (t Test) fault() Fault {
	return Fault{Ref{Kind: kindTest, Name: t.Name}, "", testFailed, t.signature(), t.fingerprint(), cmp.Or(t.Message, t.Error), t.Error, t.Remark, t.Known, nil}
}

func (f Fault) isTest() bool    { return f.Kind == kindTest && f.Cause == testFailed }
func (f Fault) isCommand() bool { return f.isTest() && f.Name == suite.WholeCommand }

// words returns the error that sets the fault apart from others in the same place.
func (f Fault) words() string { return cmp.Or(f.Said, f.Text) }

// place identifies what failed, regardless of the error. That is the signature, except for the whole test command,
// whose signature includes its error.
func (f Fault) place() string {
	if f.isCommand() {
		return suite.WholeCommand
	}
	return f.Signature
}

// faults returns a verdict's roots or, if it has none, its failed tests.
func (v *Verdict) faults() []Fault {
	faults := []Fault{}
	for _, root := range v.Roots {
		faults = append(faults, root.fault())
	}
	for _, test := range v.Tests {
		if test.Failed() && len(v.Roots) == 0 {
			faults = append(faults, test.fault())
		}
	}
	return faults
}

func newPastRun(path string, v *Verdict) PastRun {
	run := PastRun{Path: path, Time: v.Time, Outcome: v.Outcome, Summary: v.Summary, Faults: v.faults(), reach: reachOf(v)}
	if v.Run != nil {
		run.Run = *v.Run
	}
	run.byPlace = map[string][]int{}
	for i, fault := range run.Faults {
		run.byPlace[fault.place()] = append(run.byPlace[fault.place()], i)
	}
	return run
}

// faultsInPlaceOf returns the run's faults that are in the same place and cluster as a fault.
func (r *PastRun) faultsInPlaceOf(fault Fault) (faults []Fault) {
	for _, i := range r.byPlace[fault.place()] {
		if isSameCluster(r.Faults[i].Cluster, fault.Cluster) {
			faults = append(faults, r.Faults[i])
		}
	}
	return faults
}

func comparePastRuns(a, b PastRun) int {
	return cmp.Or(a.Time.Compare(b.Time.Time), a.Run.Attempt-b.Run.Attempt, strings.Compare(a.Path, b.Path))
}

// step identifies an object or a test across runs. The string is interned, since thousands of runs have the same names.
type step = unique.Handle[string]

func stepOfTest(name string) step { return unique.Make(kindTest + " " + kube.WithoutAnyRun(name)) }

func stepOf(cluster string, ref Ref) step {
	return unique.Make(stableCluster(cluster) + " " + ref.Kind + " " + stableRef(ref).String())
}

// reach is how far a run got.
type reach struct {
	// succeeded says, for each release and test that the run shows, whether it became ready or passed.
	succeeded map[step]bool
	// hasPassed is set if the test command is known to have passed, and listsTests if the run names its tests.
	hasPassed, listsTests bool
	// isHealthy is set if no test failed, and nothing in the cluster is failing or in doubt. A healthy cluster alone is
	// not enough: a test that fails before it deploys anything leaves one too.
	isHealthy bool
}

// reachOf records how far a run got: which releases and tests succeeded in it, and which did not. A step that appears
// twice has succeeded only if it did so both times.
func reachOf(v *Verdict) reach {
	r := reach{succeeded: map[step]bool{}, listsTests: len(v.Tests) > 0}
	record := func(s step, succeeded bool) {
		soFar, isKnown := r.succeeded[s]
		r.succeeded[s] = succeeded && (soFar || !isKnown)
	}
	recordObject := func(cluster string, ref Ref, succeeded bool) {
		record(stepOf(cluster, ref), succeeded)
		record(stepOf("", ref), succeeded)
	}
	for _, release := range v.Releases {
		recordObject(release.Cluster, release.Ref, release.State == StateReady)
	}
	for _, root := range v.Roots {
		recordObject(root.Cluster, root.Ref, false)
	}
	for _, blocked := range v.Blocked {
		recordObject(blocked.Cluster, blocked.Ref, false)
	}
	for _, note := range v.Notes {
		if tellsOfAFailure(note.Code) {
			recordObject(note.Cluster, note.Ref, false)
		}
	}
	for _, test := range v.Tests {
		record(stepOfTest(test.Name), test.Status == bundle.TestPassed)
		// A test report lists a Go test's subtests instead of the test itself, so the parent's result is derived from
		// them.
		if parent, _, isSubtest := strings.Cut(test.Name, "/"); isSubtest && test.Status != bundle.TestSkipped {
			record(stepOfTest(parent), !test.Failed())
		}
	}
	if v.TestStatus != nil {
		r.hasPassed = *v.TestStatus == 0
	} else {
		r.hasPassed = r.listsTests && v.Outcome == Healthy
	}
	r.hasPassed = r.hasPassed && !slices.ContainsFunc(v.Tests, Test.Failed)
	r.isHealthy = v.Outcome == Healthy
	return r
}

// passedTest reports whether a test is known to have passed. In a green run without a test report, all tests count as
// passed.
func (r reach) passedTest(test step) bool {
	return r.succeeded[test] || r.hasPassed && !r.listsTests
}

// clearedBy returns a function that reports whether a run which lacks the fault got far enough to have had it.
func (f Fault) clearedBy() func(reach) bool {
	switch {
	case f.isCommand():
		return func(r reach) bool { return r.hasPassed }
	case f.isTest():
		test := stepOfTest(f.Name)
		return func(r reach) bool { return r.passedTest(test) }
	}
	inCluster, anywhere := stepOf(f.Cluster, f.Ref), stepOf("", f.Ref)
	var tests []step
	for _, name := range f.tests {
		tests = append(tests, stepOfTest(name))
	}
	return func(r reach) bool {
		for _, object := range []step{inCluster, anywhere} {
			if succeeded, isShown := r.succeeded[object]; isShown {
				return succeeded
			}
		}
		// A verdict does not list healthy workloads. If the tests that led to the fault passed, the workload was
		// exercised and worked.
		if len(tests) > 0 {
			return !slices.ContainsFunc(tests, func(test step) bool { return !r.passedTest(test) }) || r.hasPassed && f.tests[0] == suite.WholeCommand
		}
		return r.isHealthy || r.hasPassed
	}
}

// The marks that say what a run shows of a fault. markHas is a run with the fault, and markLacks one that got far
// enough and did not have it.
const (
	markHas, markLacks = 'x', '.'
	// markOther is a run that failed in the same place with another error.
	markOther = 'o'
	// markUnknown is a run that stopped short of the place where the fault would show.
	markUnknown = '?'
)

// courseOf marks each run. Of the faults in the same place, isSame says which count as the given one.
func courseOf(runs []PastRun, fault Fault, isSame func(Fault) bool) course {
	isCleared, marked := fault.clearedBy(), make(course, len(runs))
	for i := range runs {
		run := &runs[i]
		marked[i] = markedRun{run, markUnknown}
		switch inPlace := run.faultsInPlaceOf(fault); {
		case slices.ContainsFunc(inPlace, isSame):
			marked[i].mark = markHas
		case len(inPlace) > 0:
			marked[i].mark = markOther
		case isCleared(run.reach):
			marked[i].mark = markLacks
		}
	}
	return marked
}
