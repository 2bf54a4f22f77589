package analyze

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/notes"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/model/analysis"
)

// This file decides what fails a run under `analyze --fail-on`.

// The codes that a note can have, in addition to the codes of causes. docs/reports.md says what each means.
var (
	notesOfFailures = []string{notes.UnhealthyPod, "also-failing", failedLater, health.NotReady}
	otherNotes      = []string{
		"resources-short", "clock-skew", "other-error", "ready-late", "slow-chain", "recovered", meanwhile.CodeRestarted, health.OldFailure, "repeats-warning",
	}
)

// Codes lists the codes that a root or a note can have, in order.
func (internalAPI) Codes() []string {
	codes := slices.Concat(notesOfFailures, otherNotes)
	for _, c := range cause.All() {
		codes = append(codes, c.Code)
	}
	return slices.Sorted(slices.Values(codes))
}

// tellsOfAFailure reports whether a note says that its object was still failing or unfinished.
func tellsOfAFailure(code string) bool {
	return !slices.Contains(otherNotes, code) && code != string(CauseSuspended)
}

// A stored verdict has no fields for restarts and OOM kills, so they are parsed from its sentences.
var (
	tellsOfRestart = lazy.Regexp(`\brestarted (once|twice|(\d+) times)`)
	tellsOfOOMKill = lazy.Regexp(`\(OOMKilled, status |[Cc]ontainer \S+ ran out of memory`)
)

// codes returns a finding's own code, and the codes that its text implies. For example, a container in a crash loop has
// also restarted, and one that restarted may have been OOM-killed.
func (f Finding) codes() []string {
	codes := []string{f.Code}
	if f.Code == health.Restarting || tellsOfRestart.MatchString(f.Text) {
		codes = append(codes, meanwhile.CodeRestarted)
	}
	if tellsOfOOMKill.MatchString(f.Text) {
		codes = append(codes, meanwhile.CodeOOMKilled)
	}
	return slices.Compact(slices.Sorted(slices.Values(codes)))
}

// restarts returns the number of restarts that a finding's text reports.
func (f Finding) restarts() int {
	m := tellsOfRestart.FindStringSubmatch(f.Text)
	if m == nil {
		return 0
	}
	if count, err := strconv.Atoi(m[2]); err == nil {
		return count
	}
	return map[string]int{"once": 1, "twice": 2}[m[1]]
}

// gated returns the findings other than roots that can fail a gate: the notes, and the doubts about an object that is
// not ready or has just restarted.
func (v *Verdict) gated() []Finding {
	isOfNoObject := func(doubt Finding) bool { return doubt.Code != health.Restarting && doubt.Code != health.NotReady }
	return slices.Concat(v.Notes, slices.DeleteFunc(slices.Clone(v.Doubts), isOfNoObject))
}

// Breaches returns the roots and notes that have one of the codes, each under that code. It leaves out those that a known
// failure matches, and those that a baseline has too.
func (internalAPI) Breaches(v *Verdict, codes []string, known []analysis.KnownFailure) (breaches []Finding) {
	check := func(f Finding, isKnown func(analysis.KnownFailure) bool) {
		i := slices.IndexFunc(codes, func(code string) bool { return slices.Contains(f.codes(), code) })
		excuses := func(entry analysis.KnownFailure) bool { return !hasExpired(entry, v.Time.Time) && isKnown(entry) }
		if i >= 0 && !slices.ContainsFunc(known, excuses) && !v.Comparison.excuses(f) {
			f.Code = codes[i]
			breaches = append(breaches, f)
		}
	}
	for _, root := range v.Roots {
		f := Finding{Ref: root.Ref, Cluster: root.Cluster, Code: string(root.Cause), Text: root.Text}
		check(f, func(entry analysis.KnownFailure) bool { return matchesRoot(entry, root) })
	}
	for _, note := range v.gated() {
		check(note, func(entry analysis.KnownFailure) bool { return matchesNote(entry, note) })
	}
	for _, test := range v.Tests {
		if test.Failed() {
			f := Finding{Ref: test.fault().Ref, Code: string(testFailed), Text: test.fault().Text}
			check(f, func(entry analysis.KnownFailure) bool { return matchesTest(entry, test) })
		}
	}
	return breaches
}

// excuses reports whether a green run has the same root or note. A restart for another reason, or far more restarts,
// does not count as the same.
func (d *Diff) excuses(f Finding) bool {
	if d == nil {
		return false
	}
	isSameObject := func(other Finding) bool { return other.Ref == f.Ref && other.Cluster == f.Cluster }
	isLike := func(other Finding) bool {
		isSameCode := other.Code == f.Code || f.Code == health.Restarting && other.Code == meanwhile.CodeRestarted
		return isSameObject(other) && isSameCode
	}
	// A pod may be unhealthy in both runs, and restart only in this one.
	setsItApart := func(other Finding) bool {
		isItsRestart := other.Code == meanwhile.CodeRestarted && slices.Contains(f.codes(), other.Code)
		return isLike(other) || isItsRestart && isSameObject(other)
	}
	return (f.GreenRuns > 0 || slices.ContainsFunc(d.InBoth, isLike)) && !slices.ContainsFunc(d.OnlyInFailure, setsItApart)
}

// noteKey is the same for a note and its counterpart in another run.
func noteKey(note Finding) string {
	return strings.Join(note.codes(), " ") + " " + stableRef(note.Ref).String()
}
