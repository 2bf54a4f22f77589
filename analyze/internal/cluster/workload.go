package cluster

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Workload returns the object as a workload, or nil.
func (o *Object) Workload() *bundle.Workload {
	workload, _ := o.Value.(*bundle.Workload)
	return workload
}

// Replicas returns how many pods a long-running workload has ready and wants. A workload with no status wants none.
func (o *Object) Replicas() (ready, wanted int32) {
	w := o.Workload()
	switch {
	case w == nil || o.Origin.Gone():
		return 0, 0
	case o.Is(kinds.DaemonSet):
		return w.Status.NumberReady, w.Status.DesiredNumberScheduled
	case w.Spec.Replicas != nil:
		return w.Status.ReadyReplicas, *w.Spec.Replicas
	}
	return 0, 0
}

// JobSucceeded reports whether a Job is done.
func (o *Object) JobSucceeded() bool {
	return o.ReadyByWait || o.Condition("Complete").Status == metav1.ConditionTrue || o.Condition("SuccessCriteriaMet").Status == metav1.ConditionTrue
}

// JobFailure returns the condition by which a Job gave up.
func (o *Object) JobFailure() (metav1.Condition, bool) {
	failed := cmp.Or(o.Condition("Failed"), o.Condition("FailureTarget"))
	return failed, failed.Status == metav1.ConditionTrue
}

// PastProgressDeadline reports whether a Deployment has given up on its rollout.
func (o *Object) PastProgressDeadline() bool {
	return o.Condition("Progressing").Reason == "ProgressDeadlineExceeded"
}

// Shortfall says why a top-level workload is not ready, as in "1 of 3 pods ready". It returns "" if the workload is
// ready.
func (o *Object) Shortfall() string {
	isTopWorkload := o.Workload() != nil && o.Top() == o
	if !isTopWorkload || o.Origin.Gone() || o.ReadyByWait {
		return ""
	}
	if o.Condition("ReplicaFailure").Status != metav1.ConditionTrue && o.hasStandby {
		return ""
	}
	if ready, wanted := o.Replicas(); ready < wanted {
		return fmt.Sprintf("%d of %d pods ready", ready, wanted)
	}
	// The old pods can all be ready while no new one starts.
	if o.Condition("ReplicaFailure").Status == metav1.ConditionTrue || o.PastProgressDeadline() {
		return "its rollout is stuck"
	}
	// The kstatus library treats a running Job as ready, so Jobs are checked here.
	if o.Is(kinds.Job) && !o.JobSucceeded() {
		return "not complete"
	}
	return ""
}

// Unfinished returns Shortfall, or else the reason why kstatus finds the workload's rollout incomplete.
func (o *Object) Unfinished() string {
	if shortfall := o.Shortfall(); shortfall != "" {
		return shortfall
	}
	isWorkload := o.Workload() != nil && o.Living()
	if !isWorkload || o.hasStandby || o.ReadyByWait {
		return ""
	}
	// A description has the conditions, but not the fields that kstatus reads.
	if !o.Whole() && o.Condition("Progressing").Reason == "ReplicaSetUpdated" {
		return "its rollout is under way"
	}
	if o.trouble == nil {
		o.trouble = &kube.Sign{Field: kube.Unfinished(o.withFields(o.Workload().Fields))}
	}
	return o.trouble.Field
}

// Runs reports whether a pod's spec runs a controller.
func Runs(spec *corev1.PodSpec, controller *tools.Controller) bool {
	return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return controller.RunsAs(c.Name, c.Image) })
}
