package argocd

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/argolog"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file recovers the failed attempts that a retry erases from an Application's status. It finds them in the
// journal, the controller's log and the events.

// news is a change to an Application, as one event or one line of the controller's log reports it.
type news struct {
	argolog.News
	at     time.Time
	origin bundle.Origin
}

// isNews reports whether an event announces a change to an Application's sync or health.
func isNews(e *cluster.Event) bool {
	_, ok := argolog.ReadNews(e.Message)
	return ok
}

func (a *app) conditionOf(kind string) metav1.Condition {
	return cluster.FindCondition(a.status.Conditions, kind)
}

// addNews adds to each Application the failed attempts that its status no longer shows.
func addNews(ix *cluster.Index, apps map[cluster.Key]*app) {
	for _, state := range ix.Evidence().EarlierStates {
		a := apps[cluster.KeyOf(kinds.Application, state.Namespace, state.Name)]
		op := decode[application](&cluster.Object{Value: state}).Status.OperationState
		if a != nil && state.Kind == a.Kind && op.hasFailed() {
			a.ended, a.Starts = append(a.ended, op.asEnded(deploy.InJournal, state.Origin)), append(a.Starts, op.StartedAt.Time)
		}
	}
	logged := loggedNews(ix, apps)
	for _, a := range apps {
		var events []news
		for _, e := range ix.Events(a.Key) {
			if said, ok := argolog.ReadNews(e.Message); ok {
				events = append(events, news{said, e.First, e.Origin})
			}
		}
		byLog, byEvents := a.replay(logged[a], deploy.InLog), a.replay(events, deploy.InEvent)
		a.completeFrom(byLog)
		a.completeFrom(byEvents)
		a.dropRepeats()
	}
}

// loggedNews reads the changes to each Application from the application controller's logs. The oldest log format gives
// no namespace, so a line is used only if exactly one Application matches it.
func loggedNews(ix *cluster.Index, apps map[cluster.Key]*app) map[*app][]news {
	byName, logged := map[string][]*app{}, map[*app][]news{}
	for _, a := range apps {
		byName[a.Name] = append(byName[a.Name], a)
	}
	for _, log := range ix.Evidence().Logs {
		if !strings.Contains(log.Pod+"/"+log.Container, tools.ApplicationController.Name) {
			continue
		}
		for text := range strings.Lines(log.Text) {
			if !argolog.MayBeNews(text) {
				continue
			}
			line, _ := argolog.ReadLine(text)
			namesakes := list.Where(byName[line.Application.Name], func(a *app) bool {
				return a.Namespace == "" || cmp.Or(line.Application.Namespace, a.Namespace) == a.Namespace
			})
			if said, ok := line.News(); ok && len(namesakes) == 1 && !namesakes[0].isYoungerThan(line.Time) {
				logged[namesakes[0]] = append(logged[namesakes[0]], news{said, line.Time, log.Origin})
			}
		}
	}
	return logged
}

// isYoungerThan reports whether the Application was created after a time. A log line from that time is about an
// earlier Application of the same name.
func (a *app) isYoungerThan(at time.Time) bool {
	return a.object.Meta != nil && !at.IsZero() && at.Before(a.object.Meta.CreationTimestamp.Time)
}

// replay applies the changes in time order, records the failed attempts among them, and returns the resulting status.
// record says whether the changes come from the log or from events.
func (a *app) replay(all []news, record deploy.Record) (now status) {
	slices.SortStableFunc(all, func(x, y news) int { return x.at.Compare(y.at) })
	op := &now.OperationState
	for _, n := range all {
		now.Sync.Status, now.Health.Status = cmp.Or(n.Sync, now.Sync.Status), cmp.Or(n.Health, now.Health.Status)
		hasEnded := tools.IsFailedPhase(op.Phase) || op.Phase == succeeded
		// The controller logs one failure twice: once itself, and once as the event that it sends.
		repeatsFailure := record == deploy.InLog && tools.IsFailedPhase(op.Phase)
		switch {
		case n.Health == healthy:
			a.healthyAt = when.Latest(a.healthyAt, n.at)
		case n.Started:
			*op = operation{Phase: running, StartedAt: metav1.NewTime(n.at)}
		case n.Result != nil && hasEnded: // a new sync has begun, although its start was not seen
			*op = operation{Phase: running}
			op.addResult(n.Result)
		case n.Result != nil:
			op.addResult(n.Result)
		case n.Phase == running && hasEnded: // a retry
			*op = operation{Phase: running, Message: n.Message}
		case n.Phase == succeeded:
			op.Phase, a.succeededAt = succeeded, when.Latest(a.succeededAt, n.at)
		case tools.IsFailedPhase(n.Phase) && !repeatsFailure:
			op.Phase, op.Message, op.FinishedAt = n.Phase, n.Message, metav1.NewTime(n.at)
			a.ended = append(a.ended, op.asEnded(record, n.origin))
		case n.Phase != "":
			op.Phase, op.Message = n.Phase, n.Message
		}
	}
	return now
}

// addResult records what a sync did to one object, in place of any earlier result for that object.
func (o *operation) addResult(said *argolog.Result) {
	r := result{
		resource:   resource{Kind: said.Kind, Namespace: said.Namespace, Name: said.Name},
		SyncResult: tools.SyncResult{Status: said.Status, HookPhase: said.Phase}, Message: said.Message,
	}
	// In the Sync phase, a hook is indistinguishable from an ordinary object, so only the other phases imply a hook.
	if said.SyncPhase != "Sync" {
		r.HookType = said.SyncPhase
	}
	others := list.Where(o.SyncResult.Resources, func(known result) bool { return known.resource != r.resource })
	o.SyncResult.Resources = append(others, r)
}

// completeFrom fills the gaps in a partial Application, such as a table row, from a status rebuilt from logs or
// events. An Application that shows Synced and Healthy is left alone, since those records are older.
func (a *app) completeFrom(rebuilt status) {
	if a.object.Whole() || a.status.Sync.Status == synced && a.status.Health.Status == healthy {
		return
	}
	a.status.Sync.Status = cmp.Or(a.status.Sync.Status, rebuilt.Sync.Status)
	a.status.Health.Status = cmp.Or(a.status.Health.Status, rebuilt.Health.Status)
	if op := a.operation(); op.Phase == "" && len(op.SyncResult.Resources) == 0 {
		*op = rebuilt.OperationState
	}
}

// dropRepeats drops the attempts that have an age but no date, as events in kubectl output do, if the status has a
// dated sync. They are taken to repeat that sync.
func (a *app) dropRepeats() {
	if a.operation().StartedAt.After(bundle.Undated) {
		a.ended = list.Where(a.ended, func(attempt endedAttempt) bool { return attempt.at.After(bundle.Undated) })
	}
}
