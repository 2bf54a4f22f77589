package argocd

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/tools"
)

// endedAttempt is one failed sync attempt, as reported by one source, such as an event or the status.
type endedAttempt struct {
	at      time.Time
	message string
	results []result
	record  deploy.Record
	origin  bundle.Origin
}

func (o *operation) hasFailed() bool {
	// Pasted text may have the argocd command's table of resources without the operation's phase.
	showsOnlyResults := o.Phase == "" && slices.ContainsFunc(o.SyncResult.Resources, result.hasFailed)
	return o.sync().HasFailed() || showsOnlyResults
}

func (o *operation) asEnded(record deploy.Record, origin bundle.Origin) endedAttempt {
	return endedAttempt{o.FinishedAt.Time, o.Message, o.SyncResult.Resources, record, origin}
}

// wasRefused reports whether the object could not be applied. In a pasted table only the message shows that.
func (r result) wasRefused() bool {
	hasOnlyMessage := r.Status == "" && r.HookPhase == ""
	return r.WasRefused() || hasOnlyMessage && !message.ArgoApplied(r.Message)
}

func (r result) hasFailed() bool { return r.wasRefused() || r.HasFailed() }

// text returns the result's message, prefixed with the object's kind and name unless the message has them.
func (r result) text() string {
	text := message.ArgoError(r.Message)
	if strings.Contains(text, r.Name) && strings.Contains(text, r.Kind) {
		return text
	}
	return strings.TrimSuffix(r.Kind+"/"+r.Name+": "+text, ": ")
}

var stages = map[message.ArgoFault]deploy.Stage{
	message.ArgoProject: deploy.Authorizing, message.ArgoDestination: deploy.Connecting, message.ArgoSpec: deploy.Validating,
	message.ArgoCache: deploy.Fetching, message.ArgoRepoServer: deploy.Fetching, message.ArgoRepository: deploy.Fetching, message.ArgoRevision: deploy.Fetching,
	message.ArgoRender: deploy.Rendering,
}

// newFailure builds a Failure from one of Argo CD's messages. sources are where the unit's manifests come from.
func newFailure(reason, text string, at time.Time, origin bundle.Origin, sources []source) *deploy.Failure {
	fault := message.ClassifyArgo(text)
	f := &deploy.Failure{
		Reason: reason, Stage: stages[fault], Message: message.ArgoMessage(text), Err: cmp.Or(message.ArgoError(text), reason),
		First: at, Last: at, Count: 1, Record: deploy.InStatus, Origin: origin,
		TimedOut: fault == message.ArgoTimeout, Waited: fault == message.ArgoTimeout || fault == message.ArgoWait || text == "",
	}
	f.Source.FetcherIsSilent = fault == message.ArgoRepoServer
	f.Source.CacheIsSilent = fault == message.ArgoCache
	if len(sources) == 1 && !f.Source.FetcherIsSilent && !f.Source.CacheIsSilent {
		f.Source.URL = sources[0].RepoURL
	}
	f.Source.IsShared = fault == message.ArgoRepository
	return f
}

// failureOf builds a Failure from a sync attempt. It prefers the per-object results to the operation's message, which
// often gives no reason up to Argo CD 3.4.
func (a *app) failureOf(attempt endedAttempt) *deploy.Failure {
	failed := list.Where(attempt.results, result.hasFailed)
	if refused := list.Where(failed, result.wasRefused); len(refused) > 0 {
		failed = refused
	}
	text := attempt.message
	if len(failed) > 0 {
		text = failed[0].text()
	}
	f := newFailure(syncFailed, text, attempt.at, attempt.origin, a.spec.sources())
	f.Record, f.Message = attempt.record, cmp.Or(message.ArgoMessage(attempt.message), text)
	if len(failed) == 0 {
		for _, r := range list.Where(attempt.results, func(r result) bool { return f.Waited && r.HookPhase == running }) {
			f.Named = append(f.Named, a.keyOf(r.resource))
		}
		return f
	}
	if !strings.Contains(f.Message, failed[0].Message) {
		f.Message += " " + text
	}
	if failed[0].wasRefused() {
		return f
	}
	f.Stage, f.Waited, f.NamesAll, f.Hook = deploy.Applying, true, true, failed[0].HookType
	for _, r := range failed {
		f.Named = append(f.Named, a.keyOf(r.resource))
	}
	return f
}

// conditionFailure returns the error that keeps Argo CD from comparing or deleting the Application, or nil.
// These conditions have no status: each holds for as long as it is listed.
func (a *app) conditionFailure() *deploy.Failure {
	for _, kind := range []string{"InvalidSpecError", "ComparisonError", "DeletionError", "UnknownError", "SyncError"} {
		c := a.conditionOf(kind)
		// SyncError repeats the operation's error, and can remain after a new sync has started or succeeded.
		isOutdated := a.isSyncing() || a.status.Sync.Status == synced
		repeats := kind == "SyncError" && (a.operation().hasFailed() || isOutdated)
		if c.Type == "" || repeats {
			continue
		}
		f := newFailure(kind, c.Message, c.LastTransitionTime.Time, a.Origin, a.spec.sources())
		switch {
		case kind == "DeletionError" && f.Stage == deploy.Applying:
			f.Stage = deploy.Removing
		case kind == "InvalidSpecError" && f.Stage == deploy.Applying && c.Message != "":
			f.Stage = deploy.Validating
		case c.Message == "" && kind != "SyncError":
			f.Waited = false
		}
		return f
	}
	return nil
}

// hasRecoveredFromSync reports whether the Application has recovered from its failed sync. Synced and Healthy do not prove that,
// because an Application shows both after a failed hook too.
func (a *app) hasRecoveredFromSync() bool {
	op := a.operation()
	if a.status.Sync.Status != synced || op.sync().WaitsToRetry() {
		return false
	}
	failed := list.Where(op.SyncResult.Resources, result.hasFailed)
	mayBeOfAHook := slices.ContainsFunc(failed, func(r result) bool { return r.HookType != "" }) ||
		len(failed) == 0 && message.ClassifyArgo(op.Message) == message.ArgoWait
	return op.SyncResult.differsFrom(a.status.Sync.revision) || !mayBeOfAHook && a.status.Health.Status != degraded
}

// stateFailure returns the failure that the Application's sync status or health shows, or nil.
func (a *app) stateFailure() *deploy.Failure {
	f := &deploy.Failure{Count: 1, Record: deploy.InStatus, Origin: a.Origin}
	switch shared := a.conditionOf("SharedResourceWarning"); {
	case a.Respecified:
		return nil
	case a.status.Health.Status == degraded:
		f.Reason, f.Message, f.Waited, f.First = degraded, a.summary(), true, a.status.Health.LastTransitionTime.Time
		for _, e := range list.Where(a.unhealthyEntries(), func(e entry) bool { return e.Health.Status == degraded }) {
			f.Named = append(f.Named, a.keyOf(e.resource))
		}
		// Health describes the present state, not a finished attempt, so the failure lasts until now.
		f.Last = a.ix.Now()
	case a.status.Sync.Status == outOfSync && shared.Type != "":
		f.Reason, f.Message, f.First, f.Last = shared.Type, shared.Message, shared.LastTransitionTime.Time, shared.LastTransitionTime.Time
	case a.status.Sync.Status == unknown:
		f.Reason, f.Message = "ComparisonFailed", "its sync status is Unknown, so the comparison with its source failed"
		f.Waited = true // so that the verdict says where the error is
	case a.mayRenderNothing() && a.object.Whole():
		f.Reason, f.Message, f.Stage = "NothingRendered", "status.resources is empty: its source yields no object", deploy.Rendering
	default:
		return nil
	}
	f.Err = f.Message
	return f
}

// describeFailures fills in the unit's history.
func (a *app) describeFailures() {
	op := a.operation()
	var ofSync *deploy.Failure
	if op.hasFailed() {
		ofSync = a.failureOf(op.asEnded(deploy.InStatus, a.Origin))
	}
	var syncs []*deploy.Failure
	for _, attempt := range a.ended {
		syncs = append(syncs, a.failureOf(attempt))
	}
	if ofSync != nil {
		syncs = append(syncs, ofSync)
	}
	slices.SortStableFunc(syncs, func(f, g *deploy.Failure) int {
		return cmp.Or(order.FalseFirst(f.First.IsZero(), g.First.IsZero()), f.First.Compare(g.First))
	})
	hasRecovered := ofSync != nil && a.hasRecoveredFromSync()
	isReadyWithoutSync := op.Phase == "" && a.ShowsReady
	isOver := op.Phase == succeeded || hasRecovered || isReadyWithoutSync
	for _, f := range syncs {
		if isOver || f != ofSync && f.Last.Before(a.succeededAt) {
			a.Recovered = append(a.Recovered, f)
		} else {
			a.Failures = append(a.Failures, f)
		}
	}
	if !op.StartedAt.IsZero() {
		a.Starts = append(a.Starts, op.StartedAt.Time)
	}
	a.chooseLatest(ofSync)
}

// chooseLatest picks the failure that stands now: that of a condition, or of the last sync, or the one that is being
// retried, or else a bad state.
func (a *app) chooseLatest(ofSync *deploy.Failure) {
	if a.object.ReadyByWait {
		return
	}
	isRetrying := a.isSyncing() && a.operation().RetryCount > 0
	switch ofCondition := cmp.Or(a.hydrationFailure(), a.conditionFailure()); {
	case ofCondition != nil:
		a.Latest, a.Failures = ofCondition, append(a.Failures, ofCondition)
	case slices.Contains(a.Failures, ofSync):
		a.Latest = ofSync
	case isRetrying && len(a.Failures) > 0:
		a.Latest = a.Failures[len(a.Failures)-1]
	case !a.isSyncing():
		if a.Latest = a.stateFailure(); a.Latest != nil {
			a.Failures = append(a.Failures, a.Latest)
		}
	}
	if a.Latest != nil {
		a.countAttempts()
	}
}

// countAttempts finds the first failure on record and counts the retries. A retry erases the previous failure from the
// status, and leaves only retryCount.
func (a *app) countAttempts() {
	a.First = a.Failures[0]
	for _, f := range a.Failures {
		isSameAttempt := f.Reason == a.First.Reason && f.First.Sub(a.Failures[0].First).Abs() <= when.SameMoment
		if isSameAttempt && f.Record >= a.First.Record {
			a.First = f
		}
	}
	op, counts := a.operation(), deploy.CountByReason(a.Failures)
	if a.Counted = op.RetryCount; tools.IsFailedPhase(op.Phase) {
		a.Counted++
	}
	if counts[syncFailed] > 0 {
		a.FirstLost = a.Counted > distinctAttempts(a.Failures)
		counts[syncFailed] = max(counts[syncFailed], a.Counted)
	}
	a.Retried = deploy.Total(counts) > 1
	if counts[a.First.Reason]--; counts[syncFailed] > 0 {
		a.Retries = map[string]int{syncFailed: counts[syncFailed]}
	}
}

// distinctAttempts counts the failed syncs. Records with nearly the same time count as one sync. failures must be
// sorted oldest first.
func distinctAttempts(failures []*deploy.Failure) int {
	syncs := list.Where(failures, func(f *deploy.Failure) bool { return f.Reason == syncFailed })
	return len(slices.CompactFunc(syncs, func(f, g *deploy.Failure) bool { return f.First.Sub(g.First).Abs() <= when.SameMoment }))
}
