package argocd

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// ApplicationSets is the Deployer for Argo CD ApplicationSets, which generate Applications.
type ApplicationSets struct{}

var setTool = func() *deploy.Tool {
	tool := &deploy.Tool{Kind: kinds.ApplicationSet, Name: "Argo CD", Waiter: "Argo CD", Fetcher: tools.RepoServer, OnlyRendersCharts: true, Advice: advice}
	tool.Noun, tool.InspectCommand = "ApplicationSet", "argocd appset get"
	tool.RenderFailed = "Its generators or its template fail, so it makes no Application."
	tool.ReproduceRender = "fix the generator or the template; `argocd appset generate` tries them"
	return tool
}()

type applicationSet struct {
	Status struct {
		// ApplicationStatus is kept for a RollingSync. It has no failed state: a broken Application stays Progressing.
		ApplicationStatus []turn
	}
}

// turn is an Application's place in a RollingSync.
type turn struct{ Application, Status, Step string }

// step counts from 1. It is negative if no step selects the Application.
func (t turn) step() int {
	step, _ := strconv.Atoi(t.Step)
	return step
}

func (t turn) isUnderWay() bool { return t.Status != healthy && t.step() > 0 }

// Tool implements deploy.Deployer.
func (ApplicationSets) Tool() *deploy.Tool { return setTool }

// Owner implements deploy.Deployer. A set owns no objects, because its Applications are separate units.
func (ApplicationSets) Owner(*cluster.Object) cluster.Key { return cluster.Key{} }

// Needs asks for the Applications, because a set's status does not show their health.
// If there is no Application, it asks for the sets, which may have failed to generate any.
func (ApplicationSets) Needs(ix *cluster.Index, units *deploy.Set) []deploy.Need {
	hasSets, plural := len(units.Of(setTool)) > 0, kinds.ApplicationSet.Plural
	runsController := func(p *cluster.Pod) bool { return p.Whole() && p.Runs(tools.ApplicationSetController) }
	setsAreUnread := !hasSets && !ix.Collected(plural) && !ix.Complete(plural, "")
	switch {
	case len(units.Of(applicationTool)) > 0:
	case hasSets && !ix.Collected(kinds.Application.Plural):
		return []deploy.Need{needApplications}
	case setsAreUnread && !ix.TestPassed() && slices.ContainsFunc(ix.Pods(), runsController):
		return []deploy.Need{{
			Read: plural, Why: "there is no Application, and the ApplicationSets that make them were not read",
			Settle: "add the output of `kubectl get applicationsets.argoproj.io -A -o yaml`",
		}}
	}
	return nil
}

// Units implements deploy.Deployer.
func (ApplicationSets) Units(ix *cluster.Index, _ *deploy.Set) (units []*deploy.Unit) {
	for _, o := range ix.OfKind(kinds.ApplicationSet) {
		units = append(units, readSet(o))
	}
	return units
}

// readSet turns an ApplicationSet into a unit.
func readSet(o *cluster.Object) *deploy.Unit {
	u := &deploy.Unit{Key: o.Key, Tool: setTool, Origin: o.Origin, State: deploy.Working, Deleting: o.Deleting(), WaitsForObjects: true}
	u.Times.Created = o.Meta.CreationTimestamp.Time
	failed, upToDate, rollout := o.Condition("ErrorOccurred"), o.Condition("ResourcesUpToDate"), o.Condition("RolloutProgressing")
	var awaited []cluster.Key
	for _, t := range decode[applicationSet](o).Status.ApplicationStatus {
		if t.isUnderWay() {
			awaited = append(awaited, cluster.KeyOf(kinds.Application, o.Namespace, t.Application))
		}
	}
	switch {
	case failed.Status == metav1.ConditionTrue:
		f := newFailure(failed.Reason, failed.Message, failed.LastTransitionTime.Time, o.Origin, nil)
		if f.Stage == deploy.Applying {
			f.Stage = setStages[failed.Reason]
		}
		u.State, u.Latest, u.First, u.Failures = deploy.Failed, f, f, []*deploy.Failure{f}
	case len(awaited) > 0:
		u.Running = &deploy.Action{Name: "rollout", Since: rollout.LastTransitionTime.Time, Awaits: awaited}
		u.Status = deploy.Statement{Origin: o.Origin, At: rollout.LastTransitionTime.Time, Text: rollout.Message}
	case upToDate.Status == metav1.ConditionTrue && !u.Deleting:
		u.State, u.ShowsReady, u.Times.Ready, u.Times.From = deploy.Ready, true, upToDate.LastTransitionTime.Time, "conditions"
	case !o.Whole() && len(o.Conditions()) == 0:
		u.State = deploy.Unreported
	default:
		u.Idle = deploy.Idle{
			Text: "Argo CD had not generated its Applications yet",
			Next: "check that the ApplicationSet controller runs, and watches this namespace",
		}
	}
	return u
}

var setStages = map[string]deploy.Stage{
	"ApplicationGenerationFromParamsError": deploy.Rendering, "RenderTemplateParamsError": deploy.Rendering, "ApplicationValidationError": deploy.Validating,
}

// orderRollingSyncs makes each Application of a RollingSync wait for those of earlier steps.
// Their sync policy looks manual, but their ApplicationSet starts the syncs.
func orderRollingSyncs(ix *cluster.Index, apps map[cluster.Key]*app) {
	for _, set := range ix.OfKind(kinds.ApplicationSet) {
		orderRollingSync(ix, set, apps)
	}
}

// orderRollingSync does so for the Applications of one ApplicationSet.
func orderRollingSync(ix *cluster.Index, set *cluster.Object, apps map[cluster.Key]*app) {
	turns := decode[applicationSet](set).Status.ApplicationStatus
	for _, t := range turns {
		a := apps[cluster.KeyOf(kinds.Application, set.Namespace, t.Application)]
		if a != nil && t.step() > 0 {
			a.Turn = "step " + t.Step + " of the RollingSync of " + set.Name
		}
		if a == nil || !t.isUnderWay() || !a.Idle.Abandoned {
			continue
		}
		a.Idle = deploy.Idle{Text: "It waits for its turn in step " + ix.Quote(t.Step) + " of the RollingSync of " + set.Name, Queued: true}
		for _, earlier := range turns {
			before := apps[cluster.KeyOf(kinds.Application, set.Namespace, earlier.Application)]
			// Within a step, maxUpdate limits how many Applications sync at once, so those that have started are
			// ahead too.
			isAhead := earlier.step() < t.step() || earlier.step() == t.step() && earlier.Status != "Waiting"
			holdsItUp := before != nil && earlier.isUnderWay() && isAhead
			if t.Status == "Waiting" && holdsItUp {
				a.State, a.DependsOn = deploy.Waiting, append(a.DependsOn, before.Unit)
			}
		}
	}
}
