package flux

import (
	"cmp"
	"slices"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/helm"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/message"
)

func (r *record) condition(kind string) metav1.Condition {
	return cluster.FindCondition(r.conditions, kind)
}

func (r *record) ready() metav1.Condition { return r.condition(fluxmeta.ReadyCondition) }

func (r *record) isReady() bool { return r.ready().Status == metav1.ConditionTrue }

func (r *record) saysItWaits() bool { return reasonOf(r.ready()) == fluxmeta.DependencyNotReadyReason }

// wasInterrupted reports whether a new revision cut the last attempt short, which Helm records as a failure.
func (r *record) wasInterrupted() bool { return r.ready().Reason == fluxmeta.HealthCheckCanceledReason }

func (r *record) statement(condition metav1.Condition) deploy.Statement {
	return deploy.Statement{Origin: r.Origin, At: condition.LastTransitionTime.Time, Text: message.Head(condition.Message)}
}

// reasonOf returns a condition's reason. A table row shows none, so then the reason is derived from the message. A
// health check that a new revision cancelled counts as Progressing, not as failed.
func reasonOf(condition metav1.Condition) string {
	switch condition.Reason {
	case "":
		return message.Reason(condition.Message)
	case fluxmeta.HealthCheckCanceledReason:
		return fluxmeta.ProgressingReason
	}
	return condition.Reason
}

// eventReason returns an event's reason. Old controllers wrote only "info" and "error", so then it is derived from the message.
func eventReason(e *cluster.Event) string {
	if e.Reason == "info" || e.Reason == "error" || e.Reason == "" {
		return cmp.Or(message.Reason(e.Message), e.Reason)
	}
	return e.Reason
}

func isSuccess(reason string) bool {
	return slices.Contains([]string{"InstallSucceeded", "UpgradeSucceeded", "TestSucceeded", "ReconciliationSucceeded"}, reason)
}

// conditionsFromEvents returns the Ready condition that an object's latest event implies, if any does.
func conditionsFromEvents(events []*cluster.Event) (conditions []metav1.Condition) {
	var newest time.Time
	for _, e := range events {
		ready := metav1.Condition{Type: fluxmeta.ReadyCondition, Reason: eventReason(e), Message: message.Head(e.Message), LastTransitionTime: metav1.NewTime(e.Last)}
		switch {
		case isSuccess(ready.Reason):
			ready.Status = metav1.ConditionTrue
		case ready.Reason == fluxmeta.ProgressingReason:
			ready.Status = metav1.ConditionUnknown
		case ready.Reason == fluxmeta.DependencyNotReadyReason, isFailureEvent(e):
			ready.Status = metav1.ConditionFalse
		default:
			continue
		}
		if !e.Last.Before(newest) {
			newest, conditions = e.Last, []metav1.Condition{ready}
		}
	}
	return conditions
}

// readState works out an object's state from its conditions. It also takes the timeout and the Helm release's name
// from their messages.
func (rd *reader) readState(r *record) deploy.State {
	if r.State == deploy.Ready || !r.captured && len(r.conditions) == 0 {
		return r.State
	}
	mayBeAManifest := r.Origin.Partial || r.Times.Created.IsZero()
	if len(r.conditions) == 0 && mayBeAManifest {
		r.conditions = conditionsFromEvents(r.events)
	}
	// A manifest without a status does not show how the release is doing. Nor does a table row that has only a READY
	// column.
	isOnlyASpec := mayBeAManifest && !r.Suspended && !rd.ix.Lists(r.Key)
	if len(r.conditions) == 0 && (isOnlyASpec || r.State == deploy.Unreported) {
		return deploy.Unreported
	}
	r.readMessages()
	ready := r.ready()
	switch {
	case r.isReady() && !r.stale:
		return deploy.Ready
	case r.isReady():
		return deploy.Working
	case r.saysItWaits():
		return deploy.Waiting
	case r.wasInterrupted():
		return deploy.Working
	case ready.Status == metav1.ConditionFalse && reasonOf(ready) != fluxmeta.ProgressingReason,
		r.condition(helmv2.ReleasedCondition).Status == metav1.ConditionFalse,
		r.condition(fluxmeta.StalledCondition).Status == metav1.ConditionTrue:
		return deploy.Failed
	case r.Origin.Partial && ready.Status == "" && len(r.conditions) > 0:
		return deploy.Unreported // the pasted text ends before the Ready condition
	}
	return deploy.Working
}

// readMessages takes the timeout from the conditions' messages and, for partial input, the name of the Helm release.
func (r *record) readMessages() {
	for _, condition := range r.conditions {
		if _, timeout, _ := message.RunningAction(condition.Message); timeout > 0 {
			r.Timeout = timeout
		}
		if !r.Origin.Partial {
			continue
		}
		if named, ok := message.Release(condition.Message); ok {
			r.Installs = helm.Release(named.Namespace, shortReleaseName(named.Name))
		}
	}
}

// describeStatus copies the object's current status into the unit.
func (r *record) describeStatus() {
	ready := r.ready()
	r.Status, r.ShowsReady, r.Idle, r.Running = r.statement(ready), r.isReady(), r.idle(), r.running()
	r.Respecified = r.generation != 0 && ready.ObservedGeneration != 0 && ready.ObservedGeneration != r.generation
	r.OnlyARow = r.Origin.Partial && len(r.conditions) == 1 && len(r.events) == 0
	if remediated := r.condition(helmv2.RemediatedCondition); remediated.Status == metav1.ConditionTrue {
		r.Remediation = new(r.statement(remediated))
	}
	if r.State == deploy.Ready {
		r.Dissent = r.dissent()
	}
}

// dissent returns the condition that contradicts Ready, such as Stalled=True, or zero.
func (r *record) dissent() deploy.Statement {
	ignoresTests := r.release != nil && r.release.GetTest().IgnoreFailures
	for _, c := range r.conditions {
		if c.Status == metav1.ConditionUnknown || c.Type == helmv2.TestSuccessCondition && ignoresTests {
			continue
		}
		_, troubled := kube.Trouble(kube.Object{Meta: &metav1.ObjectMeta{}, Conditions: []metav1.Condition{r.ready(), c}})
		if troubled || c.Type == helmv2.ReleasedCondition && c.Status == metav1.ConditionFalse {
			said := r.statement(c)
			said.Text = kube.Sign{Field: c.Type + " is " + string(c.Status), Message: said.Text}.String()
			return said
		}
	}
	return deploy.Statement{}
}

// running returns the Helm action that is under way, or nil.
func (r *record) running() *deploy.Action {
	if len(r.conditions) == 0 {
		return r.revisions.Pending()
	}
	if r.ready().Status != metav1.ConditionUnknown {
		return nil
	}
	for _, condition := range []metav1.Condition{r.ready(), r.condition(fluxmeta.ReconcilingCondition)} {
		if action, _, ok := message.RunningAction(condition.Message); ok {
			return &deploy.Action{Name: action, Since: condition.LastTransitionTime.Time}
		}
	}
	return nil
}

// idle says why a release that has not failed is doing nothing.
func (r *record) idle() deploy.Idle {
	switch ready := r.ready(); {
	case r.State == deploy.Waiting && strings.Contains(ready.Message, "readyExpr"):
		return deploy.Idle{
			Text: "Its dependencies are Ready, but a readyExpr in its dependsOn was false when Flux last checked",
			Next: "check that expression against the dependency", Queued: true,
		}
	case r.State == deploy.Waiting:
		return deploy.Idle{
			Text: "Its dependencies are Ready, and Flux had not acted on that yet; it checks every 30s by default",
			Next: "let the test wait longer", Queued: true,
		}
	case r.wasInterrupted():
		return deploy.Idle{Text: "A new revision cancelled its health checks, and Flux was starting over", Next: "let the test wait longer"}
	case r.isReady():
		return deploy.Idle{Text: "Its spec has changed, and Ready still describes the old one", Next: "wait for status.observedGeneration as well as Ready"}
	case ready.Status == "":
		return deploy.Idle{
			Text: "Flux had not picked it up yet: it has no status",
			Next: "check that the controller runs, watches this namespace and has a free worker",
		}
	}
	return deploy.Idle{Text: "Flux was still reconciling it"}
}
