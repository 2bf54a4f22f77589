package cause

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file has the causes in which the deployer does not act on a release at all.

// Suspended is a unit that its deployer has been told to leave alone.
var Suspended = &Rule{
	Cause: Cause{
		Code: "suspended", Family: "Flux", Stage: Held,
		Meaning: "The release is suspended and not Ready for its present spec, so its deployer will never make it so. Or a test waited for a workload that is suspended or scaled to zero.",
		Next:    "resume it with `flux resume`",
	},
	find: func(a *Attempt) *Finding {
		u := a.Unit
		if !u.Suspended || u.State.Settled() || !a.isLatest {
			return nil
		}
		f := &Finding{Text: "It is suspended, so " + u.Tool.Name + " will not make it Ready.", Evidence: cited(u.CiteSuspension(a.ix))}
		if u.Tool.ResumeCommand != "" {
			f.Next = u.Command(u.Tool.ResumeCommand)
		}
		if u.ShowsReady {
			f.Text = "It is suspended. It shows Ready, but for an older spec, which its dependents do not accept."
		}
		return f
	},
}

// NotSynced matches a unit that differs from its source, and that nothing is going to sync.
var NotSynced = &Rule{
	Cause: Cause{
		Code: "not-synced", Family: "Flux", Stage: Held,
		Meaning: "An Application differs from its source, and nothing is going to sync it.",
		Next:    "sync it with `argocd app sync`, or automate its sync",
	},
	find: func(a *Attempt) *Finding {
		u := a.Unit
		if !u.Idle.Abandoned || a.Failure != nil {
			return nil
		}
		return &Finding{Text: u.Idle.Text + ".", Next: u.Idle.Next, Evidence: cited(u.Cite(a.ix, u.Status))}
	},
}

var dependencyMissing = &Rule{
	Cause: Cause{
		Code: "dependency-missing", Family: "Flux", Stage: Held,
		Meaning: "dependsOn names an object that does not exist, or that exists only under another kind or namespace.",
		Next:    "create the dependency, or correct dependsOn",
	},
	find: func(a *Attempt) *Finding {
		u := a.Unit
		if len(u.Missing) == 0 || !a.isLatest {
			return nil
		}
		missing := u.Missing[0]
		f := &Finding{
			Text: "It depends on " + missing.Title() + ", which does not exist.", Culprit: Culprit{Key: missing.Key},
			Evidence: cited(a.citeUnit("dependsOn names " + missing.String() + ", and the complete list does not have it")),
		}
		if missing.Said {
			f.Evidence = cited(u.Cite(a.ix, u.Status))
		}
		i := slices.IndexFunc(a.units.All(), func(other *deploy.Unit) bool { return other != u && other.Name == missing.Name && other.IsRelease() })
		if i < 0 {
			return f
		}
		namesake := a.units.All()[i]
		f.Text += " There is a " + namesake.Title() + "."
		f.Next = "set namespace: " + namesake.Namespace + " in that dependsOn entry"
		if namesake.Tool != u.Tool {
			f.Next = "a " + missing.Kind + " can depend only on another " + missing.Kind + "; " + u.Tool.OrderAcrossKinds
		}
		return f
	},
}

// DependencyCycle has no rule, as no single unit shows it.
var DependencyCycle = &Cause{
	Code: "dependency-cycle", Family: "Flux", Stage: Held, Final: true,
	Meaning: "Releases wait on each other, through dependsOn or a parent's wait for a nested release. Flux does not detect this.",
	Next:    "remove one dependsOn entry of the cycle",
}

// longestLoopShown is how many names of a cycle are listed.
const longestLoopShown = 8

// InCycle builds the finding that replaces f for a unit in a dependency cycle. loop lists the names from the unit back
// to itself, and first is the member that identifies the cycle.
func InCycle(f *Finding, loop []string, first cluster.Key) *Finding {
	u := f.Attempt.Unit
	if len(loop) > longestLoopShown+1 {
		loop = slices.Concat(loop[:longestLoopShown-1], []string{"…", u.Name})
	}
	return &Finding{
		Cause: DependencyCycle, Attempt: f.Attempt, Culprit: Culprit{Key: u.Key}, Shared: "cycle through " + first.String(),
		Text:     "It waits on itself, and so for ever: " + strings.Join(loop, " → ") + ".",
		Evidence: cited(u.Cite(f.Attempt.ix, u.Status)),
	}
}

// ControllerDown has no rule: a controller is judged once for the whole cluster, and not for each release.
var ControllerDown = &Cause{
	Code: "controller-down", Family: "Flux", Stage: Held, Identity: ByCulprit,
	Meaning: "A controller of Flux or Argo CD has no ready pod. It is one root, and the releases that it has not finished are blocked.",
	Next:    "get the controller running; until then the status of its objects is stale",
}

// OfController builds the finding that replaces f for a controller's workload with no ready pod. It returns nil if the
// controller is only starting.
func OfController(f *Finding, workload *cluster.Object, controller *tools.Controller) *Finding {
	a, name := f.Attempt, controller.Tool+"'s "+controller.Name
	down := &Finding{Cause: ControllerDown, Attempt: a, Text: name + " is not running.", Culprit: f.Culprit}
	_, wanted := workload.Replicas()
	switch pods := a.Unit.Pods; {
	case f.NamesFault():
		down.Text, down.Evidence, down.Next = down.Text+" "+f.Text, f.Evidence, f.NextStep()
	case workload.Workload() != nil && wanted == 0:
		down.Text, down.Evidence, down.Next = name+" is scaled to zero.", cited(a.ix.CiteNow(workload, "spec.replicas is 0")), "scale it up again"
	case len(pods) > 0 && !a.persists(pods[0].Born()):
		return nil
	default:
		down.Evidence = cited(a.ix.CiteNow(workload, "no pod is ready"))
	}
	return down
}
