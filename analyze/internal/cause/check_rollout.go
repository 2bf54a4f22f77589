package cause

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// RolloutStuck is a workload whose controller will not bring its pods to the present spec.
var RolloutStuck = &Cause{
	Code: "rollout-stuck", Family: "Workload", Stage: Starting, Identity: ByCulprit,
	Meaning: "A rollout cannot go on: it is paused or held back by its strategy, or a StatefulSet waits on a pod of an abandoned revision.",
	Next:    "resume the rollout, or delete the pod that it waits on",
}

var missesUpdate = lazy.Regexp(`(?i)roll(ing |ed )?(out|update)|\bupdated?\b|upgrade|revision|\bversion\b|\bimage\b|\bv\d`)

// settlingTime is how long a built-in controller may take to act on a change.
const settlingTime = 10 * time.Second

// rollout holds the fields of a Deployment, StatefulSet or DaemonSet that describe its update.
type rollout struct {
	Spec struct {
		Paused         bool `json:"paused"`
		UpdateStrategy struct {
			Type          string `json:"type"`
			RollingUpdate struct {
				Partition int32 `json:"partition"`
			} `json:"rollingUpdate"`
		} `json:"updateStrategy"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration     int64  `json:"observedGeneration"`
		UpdatedReplicas        int32  `json:"updatedReplicas"`
		UpdatedNumberScheduled int32  `json:"updatedNumberScheduled"`
		UpdateRevision         string `json:"updateRevision"`
	} `json:"status"`
}

// updated returns the number of updated pods. A DaemonSet uses a different field than the other kinds, and only one of
// the two is set.
func (r *rollout) updated() int32 { return r.Status.UpdatedReplicas + r.Status.UpdatedNumberScheduled }

// checkRollout finds an update that the workload's own spec holds back, or that its controller has not seen.
func (a *Attempt) checkRollout(o *cluster.Object) *Checked {
	r, ok := typed[rollout](o)
	if !ok || !o.Whole() || o.Meta.CreationTimestamp.IsZero() {
		return nil
	}
	_, wanted := o.Replicas()
	isUnseen := r.Status.ObservedGeneration < o.Meta.Generation
	if !isUnseen && r.updated() >= wanted {
		return nil
	}
	f := &Finding{Cause: RolloutStuck, Culprit: a.blame(o)}
	lead := fmt.Sprintf("%s %s has updated %d of %s, ", o.Kind, o.Name, r.updated(), texts.Counted(int(wanted), "pod"))
	switch strategy := r.Spec.UpdateStrategy; {
	case isUnseen && len(o.Meta.ManagedFields) > 0 && a.ix.Now().Sub(lastChange(o)) >= settlingTime:
		f.Cause, f.Text, f.Next = NotReconciled, "Kubernetes has not acted on the present spec of "+o.Kind+" "+o.Name+".", "check that kube-controller-manager runs"
		f.Evidence = cited(a.ix.CiteNow(o, fmt.Sprintf("generation is %d, and observedGeneration is %d", o.Meta.Generation, r.Status.ObservedGeneration)))
	case isUnseen:
		return nil
	case r.Spec.Paused:
		f.Text, f.Next, f.Evidence = lead+"and its rollout is paused.", resumeCommand(o), cited(a.ix.CiteNow(o, "spec.paused is true"))
	case o.Shortfall() != "":
		return nil // its pods have a problem of their own
	case strategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType):
		f.Text, f.Next = lead+"and replaces a pod only when it is deleted.", "delete the old pods, or use the RollingUpdate strategy"
		f.Evidence = cited(a.ix.CiteNow(o, "updateStrategy.type is OnDelete"))
	case strategy.RollingUpdate.Partition > 0 && r.updated() >= wanted-strategy.RollingUpdate.Partition:
		f.Text, f.Next = lead+"and its partition holds back the rest.", "lower updateStrategy.rollingUpdate.partition"
		f.Evidence = cited(a.ix.CiteNow(o, fmt.Sprintf("the partition is %d", strategy.RollingUpdate.Partition)))
	default:
		return nil
	}
	return &Checked{Finding: f, Sign: Idle, Since: lastChange(o), symptom: missesUpdate}
}

func resumeCommand(deployment *cluster.Object) string {
	return words.Command("kubectl rollout resume deployment", deployment.Ref)
}

func lastChange(o *cluster.Object) time.Time {
	last := o.Meta.CreationTimestamp.Time
	for _, manager := range o.Meta.ManagedFields {
		if manager.Time != nil && manager.Subresource != "status" {
			last = when.Latest(last, manager.Time.Time)
		}
	}
	return last
}

// orStuckRollout replaces a pod's fault with RolloutStuck if the workload's spec has since changed, but the workload
// will not replace the pod. A StatefulSet waits for a broken pod to become ready before it updates that pod, and a
// paused Deployment updates none.
func (a *Attempt) orStuckRollout(f *Finding) *Finding {
	p := a.pod(f.Culprit.Key)
	isLeftBehind := p != nil && a.isLatest && a.isAbandoned(p)
	if !isLeftBehind || templateKeepsFault(p.Top(), f) {
		return f
	}
	// A failed upgrade made this pod and was then rolled back. The pod's fault is why the upgrade failed.
	if a.Failure != nil && a.Unit.IsRelease() && !p.Born().Before(a.Window.Start) {
		return f
	}
	workload := p.Top()
	stuck := &Finding{Cause: RolloutStuck, Culprit: a.blamePod(p)}
	if workload.Is(kinds.Deployment) {
		stuck.Text, stuck.Next = "Deployment "+workload.Name+" has a newer spec than its pod "+p.Name+", but its rollout is paused.", resumeCommand(workload)
		stuck.Evidence = cited(a.ix.CiteNow(workload, "spec.paused is true"))
	} else {
		stuck.Text = "StatefulSet " + workload.Name + " has a newer spec, but does not replace its pod " + p.Name + " until that is ready."
		stuck.Next = words.Command("kubectl delete pod", p.Ref) + ", which keeps its claims; the StatefulSet then makes it anew"
		stuck.Evidence = cited(a.ix.CiteNow(p.Object, "its revision "+p.Label(appsv1.StatefulSetRevisionLabel)+" is not the StatefulSet's updateRevision"))
	}
	if f.NamesFault() {
		stuck.Text += " The old pod fails with " + f.Cause.Code + "."
		stuck.Evidence = append(stuck.Evidence, f.Evidence...)
	}
	return stuck
}

// isAbandoned reports whether an unready pod has an older spec than its workload, and stays until someone steps in.
func (a *Attempt) isAbandoned(p *cluster.Pod) bool {
	workload := p.Top()
	isBroken := p.Living() && p.Unready() && !p.Deleting()
	if !isBroken || !workload.Living() || workload.Workload() == nil {
		return false
	}
	r, ok := typed[rollout](workload)
	if !ok || r.Status.ObservedGeneration < workload.Meta.Generation || !a.persists(p.Born()) {
		return false
	}
	if workload.Is(kinds.Deployment) {
		return r.Spec.Paused && r.updated() == 0
	}
	revision := p.Label(appsv1.StatefulSetRevisionLabel)
	isOutdated := r.Status.UpdateRevision != "" && revision != "" && revision != r.Status.UpdateRevision
	if !isOutdated || r.Spec.UpdateStrategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType) {
		return false
	}
	ordinal, _ := strconv.Atoi(p.Name[strings.LastIndexByte(p.Name, '-')+1:])
	newSpecFailsToo := slices.ContainsFunc(a.Pods, func(other *cluster.Pod) bool {
		isUnreadySibling := other.Top() == workload && other.Living() && other.Unready()
		return isUnreadySibling && other.Label(appsv1.StatefulSetRevisionLabel) == r.Status.UpdateRevision
	})
	return ordinal >= int(r.Spec.UpdateStrategy.RollingUpdate.Partition) && !newSpecFailsToo
}

// templateKeepsFault reports whether a new pod would fail as the old one does: it has the same bad image, or needs the
// same missing Secret, volume or server.
func templateKeepsFault(workload *cluster.Object, f *Finding) bool {
	template, _ := json.Marshal(workload.Workload().Spec.Template.Spec) // it was decoded from JSON
	names := func(name string) bool { return strings.Contains(string(template), strconv.Quote(name)) }
	if want, isObject := f.Lacks.(wantObject); isObject {
		return names(want.key.Name)
	}
	keepsImage := f.Cause.OfImage && names(f.Culprit.Image)
	return f.Lacks != nil || f.Is(volumeUnbound) || keepsImage
}
