package analyze

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/bundle"
)

// HistoryStatus is how a fault has come and gone.
type HistoryStatus string

// Only the latest run has a New fault, and every run since its first has a Persistent one. A Flaky one came, went
// and came again, or one commit both has it and lacks it. A Gone one had one stretch, which has ended.
const (
	New        HistoryStatus = "new"
	Persistent HistoryStatus = "persistent"
	Flaky      HistoryStatus = "flaky"
	Gone       HistoryStatus = "gone"
)

// History is a fault over many runs. In a verdict, it counts and dates the earlier runs only.
type History struct {
	Status HistoryStatus `json:"status"`
	// Count of the Of runs have it.
	Count     int         `json:"count"`
	Of        int         `json:"of"`
	FirstSeen metav1.Time `json:"firstSeen"`
	LastSeen  metav1.Time `json:"lastSeen"`
	// LastGood and FirstBad are the commits on either side of its start, if it has been there ever since and they are known.
	LastGood string `json:"lastGood"`
	FirstBad string `json:"firstBad"`
}

// PastRun is what a triage keeps of a run.
type PastRun struct {
	Path    string      `json:"path"`
	Time    metav1.Time `json:"time"`
	Run     bundle.Run  `json:"run"`
	Outcome Outcome     `json:"outcome"`
	Summary string      `json:"summary"`
	// Faults are its roots or, if it has none, its failed tests.
	Faults []Fault `json:"faults"`

	// blocked holds the releases that never got their turn, and untried says that of the tests.
	blocked []Blocked
	untried bool
	skipped []string
	// isBlind is set if it shows no release at all.
	isBlind bool
}

// Fault is a root or a failed test, in short.
type Fault struct {
	Ref
	Cluster     string `json:"cluster,omitempty"`
	Cause       Cause  `json:"cause"`
	Signature   string `json:"signature"`
	Fingerprint string `json:"fingerprint"`
	Text        string `json:"text"`
	// Said is the error in the cluster's own words, if there are any.
	Said  string `json:"said"`
	Next  string `json:"next"`
	Known *Known `json:"known,omitempty"`
}

const kindTest = "Test"

func newPastRun(path string, v *Verdict) PastRun {
	run := PastRun{Path: path, Time: v.Time, Outcome: v.Outcome, Summary: v.Summary, Faults: []Fault{}, untried: len(v.Roots) > 0}
	if v.Run != nil {
		run.Run = *v.Run
	}
	run.isBlind = slices.ContainsFunc(v.Doubts, func(doubt Finding) bool { return doubt.Code == health.NothingToJudge })
	for _, blocked := range v.Blocked {
		run.blocked = append(run.blocked, Blocked{Ref: blocked.Ref, Cluster: blocked.Cluster})
	}
	for _, root := range v.Roots {
		run.Faults = append(run.Faults, root.fault())
	}
	for _, test := range v.Tests {
		if test.Failed() && len(v.Roots) == 0 {
			run.Faults = append(run.Faults, test.fault())
		} else if test.Status == bundle.TestSkipped {
			run.skipped = append(run.skipped, test.Name)
		}
	}
	return run
}

func (r Root) fault() Fault {
	return Fault{r.Ref, r.Cluster, r.Cause, r.Signature, r.fingerprint(), r.Text, r.said(), r.Next, r.Known}
}

func (t Test) fault() Fault {
	return Fault{Ref{Kind: kindTest, Name: t.Name}, "", testFailed, t.signature(), t.fingerprint(), t.Message, "", t.Remark, t.Known}
}

func comparePastRuns(a, b PastRun) int {
	return cmp.Or(a.Time.Compare(b.Time.Time), a.Run.Attempt-b.Run.Attempt, strings.Compare(a.Path, b.Path))
}

// The marks of a strip.
const (
	markHas, markLacks = 'x', '.'
	// markUnknown is a run that stopped short of the place where the fault would show.
	markUnknown = '?'
)

// stripOf has a mark for each run. isSame says which faults count as the given one.
func stripOf(runs []PastRun, fault Fault, isSame func(Fault) bool) string {
	strip := make([]byte, len(runs))
	for i, run := range runs {
		switch isTest := fault.Cause == testFailed; {
		case slices.ContainsFunc(run.Faults, isSame):
			strip[i] = markHas
		case isTest && (run.untried || slices.Contains(run.skipped, fault.Name)), !isTest && (run.isBlind || slices.ContainsFunc(run.blocked, fault.isAbout)):
			strip[i] = markUnknown
		default:
			strip[i] = markLacks
		}
	}
	return string(strip)
}

func (f Fault) isAbout(b Blocked) bool { return f.Ref == b.Ref && isSameCluster(f.Cluster, b.Cluster) }

// hasSignatureOf reports whether two faults are in one group of a triage. A signature does not name the cluster.
func (f Fault) hasSignatureOf(other Fault) bool {
	return f.Signature == other.Signature && stableCluster(f.Cluster) == stableCluster(other.Cluster)
}

func (f Fault) hasFingerprintOf(other Fault) bool {
	return f.Fingerprint == other.Fingerprint && isSameCluster(f.Cluster, other.Cluster)
}

// historyOf reads a strip, passing over the runs that could not tell.
func historyOf(runs []PastRun, strip string) History {
	h := History{Status: New, Count: strings.Count(strip, string(markHas)), Of: len(runs)}
	first, last := strings.IndexByte(strip, markHas), strings.LastIndexByte(strip, markHas)
	if first < 0 {
		return h
	}
	h.FirstSeen, h.LastSeen = runs[first].Time, runs[last].Time
	switch {
	case strings.ContainsRune(strip[first:last], markLacks), differsOnOneCommit(runs, strip):
		h.Status = Flaky
		return h
	case strings.ContainsRune(strip[last:], markLacks):
		h.Status = Gone
		return h
	case first < len(strip)-1:
		h.Status = Persistent
	}
	if good := strings.LastIndexByte(strip[:first], markLacks); good >= 0 {
		h.LastGood = runs[good].Run.Commit
	}
	h.FirstBad = runs[first].Run.Commit
	return h
}

func differsOnOneCommit(runs []PastRun, strip string) bool {
	marks := map[string]byte{}
	for i, run := range runs {
		if commit := run.Run.Commit; commit != "" && strip[i] != markUnknown {
			if earlier, isRerun := marks[commit]; isRerun && earlier != strip[i] {
				return true
			}
			marks[commit] = strip[i]
		}
	}
	return false
}

// AddHistory sets the History of a verdict's roots and failed tests, by their fingerprints in the triage's runs.
func (internalAPI) AddHistory(v *Verdict, past *Triage) {
	today := newPastRun("", v)
	// Its own verdict may have been stored already.
	earlier := slices.DeleteFunc(slices.Clone(past.Order), func(run PastRun) bool {
		return run.Run == today.Run && run.Run != bundle.Run{} && run.Time.Equal(&today.Time)
	})
	if len(earlier) == 0 {
		return
	}
	for i, root := range v.Roots {
		v.Roots[i].History = historyBefore(today, earlier, root.fault())
	}
	for i, test := range v.Tests {
		if test.Failed() && len(v.Roots) == 0 {
			v.Tests[i].History = historyBefore(today, earlier, test.fault())
		}
	}
}

func historyBefore(today PastRun, earlier []PastRun, fault Fault) *History {
	strip := stripOf(earlier, fault, fault.hasFingerprintOf)
	h, branch := historyOf(earlier, strip), earlier[len(earlier)-1].Run.Branch
	if isOfAnotherBranch := branch != "" && today.Run.Branch != "" && branch != today.Run.Branch; !isOfAnotherBranch {
		withToday := historyOf(append(slices.Clip(earlier), today), strip+string(markHas))
		h.Status, h.LastGood, h.FirstBad = withToday.Status, withToday.LastGood, withToday.FirstBad
	} else if h.Status == New && h.Count > 0 {
		h.Status = Persistent // it was there before this branch's run
	}
	return &h
}
