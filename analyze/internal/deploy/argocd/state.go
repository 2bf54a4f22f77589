package argocd

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file works out an Application's state. An Application has no Ready condition, so its sync status, health,
// conditions and operation are read together.

// sync converts the operation to a tools.Sync. In pasted text, the message may be the only sign that a retry is
// pending.
func (o *operation) sync() tools.Sync {
	return tools.Sync{Phase: o.Phase, AttemptEnded: !o.FinishedAt.IsZero() || message.ArgoWillRetry(o.Message)}
}

func (a *app) isSyncing() bool { return a.operation().sync().IsRunning() }

// describeState sets the unit's state from its latest failure and its sync. The failures of a unit that is ready again
// count as recovered.
func (a *app) describeState() {
	if a.isSyncing() {
		a.Running = &deploy.Action{Name: "sync", Since: a.operation().StartedAt.Time, Awaits: a.awaited()}
	}
	switch {
	case a.Latest != nil:
		a.State = deploy.Failed
	case a.object.ReadyByWait:
		a.State = deploy.Ready
	case a.isSyncing() && wording.ArgoWindowClosed.In(a.operation().Message):
		a.State, a.Idle = deploy.Working, deploy.Idle{
			Text: "A sync window of the project " + a.ix.Quote(a.spec.Project) + " blocks its sync", Abandoned: true,
			Next: "see when it may sync with `argocd proj windows list`, or change the project's syncWindows",
		}
	case a.isSyncing():
		a.State = deploy.Working
	default:
		a.State, a.Idle = a.stateAtRest()
	}
	if a.State == deploy.Ready {
		a.Recovered, a.Failures = append(a.Recovered, a.Failures...), nil
	}
}

// stateAtRest judges an Application that has no failure on record and no sync running.
func (a *app) stateAtRest() (deploy.State, deploy.Idle) {
	sync, health := a.status.Sync.Status, a.status.Health.Status
	hasNoStatus := sync == "" && health == ""
	wasNeverCompared := a.ix.Lists(a.Key) && a.status.ReconciledAt.IsZero()
	switch {
	case hasNoStatus && (wasNeverCompared || a.Suspended):
		return deploy.Working, deploy.Idle{
			Text: "Argo CD had not picked it up yet: it has no status", Next: "check that the application controller runs, and watches this namespace",
		}
	case a.Respecified:
		return deploy.Working, deploy.Idle{Text: "Its spec has changed, and its status still describes the old one"}
	case a.isAskedToSync && a.operation().Phase != running:
		return deploy.Working, deploy.Idle{Text: "A sync was asked for, and Argo CD had not begun it"}
	case sync == outOfSync:
		return deploy.Working, a.whyOutOfSync()
	case health != healthy && health != paused && health != "":
		return deploy.Working, deploy.Idle{Text: "Its health is " + health}
	case sync != synced || health == "" || a.mayRenderNothing():
		return deploy.Unreported, deploy.Idle{}
	case a.Deleting:
		return deploy.Working, deploy.Idle{}
	}
	return deploy.Ready, deploy.Idle{}
}

// mayRenderNothing reports whether the Application's source seems to yield no objects: it is Synced and lists no
// resources, although its sync policy does not set allowEmpty.
func (a *app) mayRenderNothing() bool {
	automated := a.spec.SyncPolicy.Automated
	isAllowed := automated != nil && automated.AllowEmpty
	wasCompared := a.status.Sync.Status == synced && !a.status.ReconciledAt.IsZero()
	// A source may hold only hooks. status.resources lists a hook only while it exists, but the sync result keeps it.
	last := a.operation().SyncResult
	hasHooks := !last.differsFrom(a.status.Sync.revision) && slices.ContainsFunc(last.Resources, func(r result) bool { return r.HookType != "" })
	isEmpty := len(a.status.Resources) == 0 && !hasHooks
	return wasCompared && isEmpty && !isAllowed
}

// whyOutOfSync explains why the Application is still OutOfSync, and whether anything is going to sync it.
func (a *app) whyOutOfSync() deploy.Idle {
	automated, op := a.spec.SyncPolicy.Automated, a.operation()
	differing := list.Where(a.status.Resources, func(e entry) bool { return e.Status == outOfSync })
	onlyNeedsPruning := len(differing) > 0 && !slices.ContainsFunc(differing, func(e entry) bool { return !e.RequiresPruning })
	wasSyncedAlready := op.Phase == succeeded && !op.SyncResult.differsFrom(a.status.Sync.revision)
	unsynced := func(why, next string) deploy.Idle {
		return deploy.Idle{Text: a.describeDifference(differing) + ", and " + why, Next: next, Abandoned: true}
	}
	switch {
	case a.spec.Project == "":
		return deploy.Idle{Text: "It is OutOfSync, and the evidence does not show whether a sync runs, has failed or was never asked for", Next: a.Inspect()}
	case a.object.Owner != nil && !a.object.Owner.Living():
		return deploy.Idle{Text: "It is OutOfSync. Its ApplicationSet, which may decide when it syncs, is not in the evidence", Next: a.object.Owner.Describe()}
	case automated == nil || automated.Enabled != nil && !*automated.Enabled:
		return unsynced("its sync policy is manual", a.Command("argocd app sync")+", or set syncPolicy.automated")
	case onlyNeedsPruning && !automated.Prune && a.object.Whole():
		return unsynced("its automated sync does not prune", a.Command("argocd app sync --prune")+", or set automated.prune; both delete those objects")
	case wasSyncedAlready && !automated.SelfHeal && a.object.Whole():
		return unsynced("without selfHeal Argo CD syncs a revision only once", a.Command("argocd app diff")+"; ignore the difference, or set automated.selfHeal")
	case wasSyncedAlready:
		return deploy.Idle{Text: a.describeDifference(differing) + ", although its last sync succeeded", Next: a.Command("argocd app diff")}
	}
	return deploy.Idle{Text: "It is OutOfSync, and its automated sync had not begun"}
}

func (a *app) describeDifference(differing []entry) string {
	if a.operation().Phase == "" && a.status.Health.Status == "Missing" {
		return "It has never been synced"
	}
	var keys []cluster.Key
	for _, e := range differing {
		keys = append(keys, a.keyOf(e.resource))
	}
	return strings.TrimSuffix("It differs from its source in "+cluster.Titles(keys), " in ")
}
