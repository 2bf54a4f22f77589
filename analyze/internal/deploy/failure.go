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
	// Applying is the default stage, for a failure that fits none of the others.
	Applying Stage = iota
	// Fetching is the wait for a source.
	Fetching
	// Configuring is the reading of values.
	Configuring
	// Preparing is any other step before the attempt itself.
	Preparing
	// Rendering is the building of manifests, if the tool reports that as a separate step.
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

// The places where a failure can be recorded. For Flux and Helm, those earlier in this list have more detail.
const (
	InEvent Record = iota
	InLog
	InJournal
	InStatus
	InStorage
)

// Failure is one record of a failed attempt, or of several identical ones from First to Last.
type Failure struct {
	// Reason is the tool's own reason, such as "InstallFailed".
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
	// Waited is set if the error gives no cause of its own, as after a timeout, so the cause must be sought among the
	// unit's objects.
	Waited bool
	// Hook is the phase of the hook that failed, such as "pre-install".
	Hook string
	// Named are the objects that the error says the attempt was waiting for. NamesAll is set if that list is complete.
	Named    []cluster.Key
	NamesAll bool
	// LoggedSince is the earliest timestamp in the Helm log that the message quotes. LogIsWhole is set if that is when
	// the attempt began.
	LoggedSince time.Time
	LogIsWhole  bool
	// Source is set for a failure in Fetching.
	Source Source
}

// Source is the chart or repository that a unit could not fetch.
type Source struct {
	cluster.Key
	Captured, Ready bool
	// Error is the source's own account of its failure, or nil.
	Error *Statement
	// URL identifies a source that is not a Kubernetes object. IsShared is set if the whole repository fails, and not
	// only one path or revision in it.
	URL      string
	IsShared bool
	// FetcherIsSilent is set if the tool's own controller for sources did not answer.
	FetcherIsSilent bool
	// CacheIsSilent is set if the tool could not reach its own cache, such as Argo CD's Redis.
	CacheIsSilent bool
}

// BeforeAttempt reports whether a failure came before any attempt. Those are routine early in an install.
func (f *Failure) BeforeAttempt() bool {
	return f.Stage == Fetching || f.Stage == Configuring || f.Stage == Preparing
}

// IsAttempt reports whether the attempt itself failed, as opposed to a step before it or a follow-up such as a
// rollback.
func (f *Failure) IsAttempt() bool { return !f.BeforeAttempt() && !f.FollowUp }

// Text returns a short form of the error that is safe to print. A bare timeout becomes, for example, "timeout in the
// pre-install hook".
func (f *Failure) Text(ix *cluster.Index) string { return f.inFewWords(ix.Quote) }

// FingerprintText is like Text, but returns the form that goes into a fingerprint. A refusal is the same fault
// whichever file kubectl was applying, so kubectl's own words are left out.
func (f *Failure) FingerprintText(ix *cluster.Index) string {
	return f.inFewWords(func(err string) string { return ix.QuoteForFingerprint(message.WithoutKubectlPrefix(err)) })
}

// inFewWords returns a short form of the error, such as "timeout in the post-install hook".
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

// FailedAttempts returns all failed attempts, oldest first, including those from which the unit recovered.
func (h *History) FailedAttempts() []*Failure {
	return list.Where(slices.Concat(h.Recovered, h.Failures), (*Failure).IsAttempt)
}

// CountByReason returns how often each reason occurred. Events, logs and the status can report the same failures, so
// it takes the highest count of any one Record instead of their sum.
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
