package deploy

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// Stage is how far an attempt got.
type Stage int

const (
	// Applying covers every attempt that is none of the others.
	Applying Stage = iota
	// Fetching is the wait for a source.
	Fetching
	// Configuring is the reading of values.
	Configuring
	// Preparing is anything else before an attempt.
	Preparing
	// Rendering is the building of manifests, where the tool reports it apart.
	Rendering
	// Testing is the run of a chart's tests.
	Testing
	// Removing is an uninstall.
	Removing
	// Validating is the check of the unit's own spec.
	Validating
	// Authorizing is the tool's own check of what the unit may deploy, and where.
	Authorizing
	// Connecting is the first contact with the cluster that it deploys to.
	Connecting
	// Referring is the tool's check of whether the unit may use its source.
	Referring
)

// Record is where a failure was recorded. The same failure can appear in several records.
type Record int

// The records. For Flux and Helm, an earlier one in this list has more detail.
const (
	InEvent Record = iota
	InLog
	InJournal
	InStatus
	InStorage
)

// Failure is one record of a failed attempt, or of several identical ones from First to Last.
type Failure struct {
	// Reason is the tool's own word for it.
	Reason string
	Stage  Stage
	// Message is the record's text, and Err the error inside it.
	Message, Err string
	First, Last  time.Time
	// Count is 0 for a record that repeats another.
	Count  int
	Record Record
	Origin bundle.Origin

	// FollowUp is set if the record only reports what came after a failure, such as a rollback.
	FollowUp bool
	// TimedOut is set if the error only says that a wait ran out.
	TimedOut bool
	// Waited is set if the error leaves the cause to be found among the unit's objects.
	Waited bool
	// Hook is the phase of the hook that failed, such as "pre-install".
	Hook string
	// Named are the objects that it was waiting for. NamesAll is set if there were no others.
	Named    []cluster.Key
	NamesAll bool
	// LoggedSince is the first time in its log, and LogIsWhole is set if that is when the attempt began.
	LoggedSince time.Time
	LogIsWhole  bool
	// Source is set for a failure in Fetching.
	Source Source
}

// Source is what a unit could not get its chart or manifests from.
type Source struct {
	cluster.Key
	Captured, Ready bool
	// Error is the source's own account of its failure, or nil.
	Error *Statement
	// URL stands in where the source is not an object. IsShared is set if the fault is not of one path or revision in it.
	URL      string
	IsShared bool
	// FetcherIsSilent is set if the tool's own controller for sources did not answer.
	FetcherIsSilent bool
	// CacheIsSilent is set if the tool could not use its own cache, as Argo CD does Redis.
	CacheIsSilent bool
}

// BeforeAttempt reports whether a failure came before any attempt. Those are routine early in an install.
func (f *Failure) BeforeAttempt() bool {
	return f.Stage == Fetching || f.Stage == Configuring || f.Stage == Preparing
}

// IsAttempt reports whether the record is of an attempt itself.
func (f *Failure) IsAttempt() bool { return !f.BeforeAttempt() && !f.FollowUp }

// Text returns the error in few words, fit to print, with a bare deadline put plainly.
func (f *Failure) Text(ix *cluster.Index) string { return f.inFewWords(ix.Quote) }

// FingerprintText is Text as fingerprints take it.
func (f *Failure) FingerprintText(ix *cluster.Index) string {
	return f.inFewWords(ix.QuoteForFingerprint)
}

func (f *Failure) inFewWords(quote func(string) string) string {
	if f.Err == "" {
		return "its error is not on record"
	}
	if !f.TimedOut {
		return quote(message.Condense(f.Err))
	}
	text := "timeout"
	if f.Hook != "" {
		text += " in the " + f.Hook + " hook"
	}
	if len(f.Named) > 0 {
		text += " waiting for " + cluster.Titles(f.Named)
	}
	return text
}

// History is what is on record of a unit's attempts.
type History struct {
	// Failures are those since the last success, oldest first. Recovered are those before it.
	Failures, Recovered []*Failure
	// Latest is the current failure, and First the earliest that is still on record. Both are nil if the unit is not failing.
	Latest, First *Failure
	// FirstLost is set if an earlier failure is known to have happened and left no record.
	FirstLost bool
	// Retries counts the failures after the first, by reason.
	Retries map[string]int
	// Retried is set if more than one failure is known.
	Retried bool
	// Counted is how many attempts failed by the tool's own counters.
	Counted int
	// Starts are when attempts began, in no order.
	Starts []time.Time
	// Remediation is the rollback or uninstall that followed the latest failure, or nil.
	Remediation *Statement
	// Forgotten shows that a failure happened whose error message is no longer stored. It is nil if there is none.
	Forgotten *Statement
}

// FailedAttempts returns the attempts that failed, recovered from or not, oldest first.
func (h *History) FailedAttempts() []*Failure {
	return list.Where(slices.Concat(h.Recovered, h.Failures), (*Failure).IsAttempt)
}

// CountByReason returns how often each reason occurred, by the record that saw the most.
func CountByReason(failures []*Failure) map[string]int {
	type tally struct {
		reason string
		record Record
	}
	seen, counts := map[tally]int{}, map[string]int{}
	for _, f := range failures {
		if !f.FollowUp {
			seen[tally{f.Reason, f.Record}] += f.Count
			counts[f.Reason] = max(counts[f.Reason], seen[tally{f.Reason, f.Record}], 1)
		}
	}
	return counts
}

// Total adds up counts.
func Total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
