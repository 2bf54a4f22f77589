package analyze

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file finds the errors whose words change in each run, such as "user alice not found" and "user bob not found".
// Each has a different fingerprint, but they count as one fault.

const (
	// fewestWordings is how many similar errors it takes, with no pass between them, to count them as one.
	fewestWordings = 3
	// mostChangedWords is how many words may differ between two similar errors.
	mostChangedWords = 3
	// mostOpenSeries limits how many different errors of one place are followed at a time.
	mostOpenSeries = 8
)

// variants maps a fingerprint to another one of the same fault.
type variants map[string]string

// of returns the one fingerprint that stands for a fault and all that count as the same.
func (v variants) of(fingerprint string) string {
	for v[fingerprint] != "" {
		fingerprint = v[fingerprint]
	}
	return fingerprint
}

func (v variants) join(a, b string) {
	if a, b = v.of(a), v.of(b); a != b {
		v[b] = a
	}
}

func (v variants) courseOf(runs []PastRun, fault Fault) course {
	own := v.of(fault.Fingerprint)
	return courseOf(runs, fault, func(other Fault) bool { return v.of(other.Fingerprint) == own })
}

// series is a sequence of similar errors in one place. It ends when a run of the job and branch in which it began is
// free of the fault.
type series struct {
	began        bundle.Run
	isCleared    func(reach) bool
	words        []string
	fingerprints []string
}

func (s *series) endsWith(run PastRun) bool {
	return run.Run.Job == s.began.Job && run.Run.Branch == s.began.Branch && s.isCleared(run.reach)
}

// variantsIn finds the faults that count as one. The runs are oldest first.
func variantsIn(runs []PastRun) variants {
	found, open := variants{}, map[string][]*series{}
	for _, run := range runs {
		for place, all := range open {
			if open[place] = slices.DeleteFunc(all, func(s *series) bool { return s.endsWith(run) }); len(open[place]) == 0 {
				delete(open, place)
			}
		}
		for _, fault := range run.Faults {
			all, words := open[fault.place()], strings.Fields(message.Essence(fault.words()))
			i := slices.IndexFunc(all, func(s *series) bool { return areSimilar(s.words, words) })
			if i < 0 {
				all = append(all[max(0, len(all)+1-mostOpenSeries):], &series{began: run.Run, isCleared: fault.clearedBy(), words: words})
				i, open[fault.place()] = len(all)-1, all
			}
			all[i].add(fault.Fingerprint, found)
		}
	}
	return found
}

func (s *series) add(fingerprint string, found variants) {
	if len(s.fingerprints) < fewestWordings && !slices.Contains(s.fingerprints, fingerprint) {
		s.fingerprints = append(s.fingerprints, fingerprint)
	}
	if len(s.fingerprints) == fewestWordings {
		for _, other := range append(s.fingerprints[1:fewestWordings:fewestWordings], fingerprint) {
			found.join(s.fingerprints[0], other)
		}
	}
}

// areSimilar reports whether two errors share at least half of their words, and differ in only a few.
func areSimilar(a, b []string) bool {
	missingFrom := func(one, other []string) (missing int) {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(other))) {
			if !slices.Contains(one, word) {
				missing++
			}
		}
		return missing
	}
	changed := max(missingFrom(a, b), missingFrom(b, a))
	return changed <= mostChangedWords && 2*changed <= max(len(a), len(b))
}
