package cause

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// missesPods matches kubectl when a label selector matches no pod.
var missesPods = lazy.Regexp(`no matching resources found`)

// checkIdle finds a workload that wants no pod. That is nearly always intended, so it explains only a test that waits
// for the workload or looks for its pods.
func (a *Attempt) checkIdle(o *cluster.Object) *Checked {
	if !o.Whole() || o.Workload() == nil || o.Meta.CreationTimestamp.IsZero() {
		return nil
	}
	var f *Finding
	switch name := o.Kind + " " + o.Name; {
	case o.Workload().Spec.Suspend:
		f = &Finding{
			Cause: &Suspended.Cause, Text: name + " is suspended, so it starts no pod.",
			Evidence: cited(a.ix.CiteNow(o, "spec.suspend is true")), Next: "set spec.suspend to false, or find the controller that should",
		}
	case o.IsScaledToZero() && o.Owner == nil && !a.isBehindAnIdleService(o):
		f = &Finding{
			Cause: &Suspended.Cause, Text: name + " is scaled to zero, so it starts no pod.",
			Evidence: cited(a.ix.CiteNow(o, "spec.replicas is 0")), Next: "scale it up",
		}
	case o.Is(kinds.DaemonSet) && o.Workload().Status.DesiredNumberScheduled == 0 && o.Unfinished() == "":
		f = &Finding{Cause: &unschedulable.Cause, Text: name + " fits no node, so it starts no pod.", Evidence: cited(a.ix.CiteNow(o, "desiredNumberScheduled is 0"))}
		if selector := o.Workload().Spec.Template.Spec.NodeSelector; len(selector) > 0 {
			f.Text += " Its nodeSelector is " + a.ix.Quote(labels.Set(selector).String()) + "."
		}
	default:
		return nil
	}
	f.Culprit = a.blame(o)
	return &Checked{Finding: f, Sign: Routine, Since: lastChange(o), symptom: missesPods}
}

// isBehindAnIdleService reports whether a Service's own finding already says that a workload is scaled to zero.
func (a *Attempt) isBehindAnIdleService(workload *cluster.Object) bool {
	return slices.ContainsFunc(a.ix.OfKind(kinds.Service), func(service *cluster.Object) bool {
		return service.Namespace == workload.Namespace && a.ix.ScaledToZero(service) == workload
	})
}
