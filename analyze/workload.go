package analyze

import (
	"fmt"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (o *object) workloadCondition(kind string) metav1.Condition {
	if o.workload != nil {
		if condition := apimeta.FindStatusCondition(o.workload.Status.Conditions, kind); condition != nil {
			return *condition
		}
	}
	return metav1.Condition{}
}

// replicas returns how many pods a long-running workload has ready and wants. A workload with no status wants none.
func (o *object) replicas() (ready, wanted int32) {
	w := o.workload
	switch {
	case w == nil || o.origin.Gone():
		return 0, 0
	case w.Kind == "DaemonSet":
		return w.Status.NumberReady, w.Status.DesiredNumberScheduled
	case w.Spec.Replicas != nil:
		return w.Status.ReadyReplicas, *w.Spec.Replicas
	}
	return 0, 0
}

func (o *object) jobSucceeded() bool {
	return o.workloadCondition("Complete").Status == metav1.ConditionTrue || o.workloadCondition("SuccessCriteriaMet").Status == metav1.ConditionTrue
}

// shortfall says how a top-level workload falls short now, or "" if it does not.
func (o *object) shortfall() string {
	if o.workload == nil || o.top() != o || o.origin.Gone() {
		return ""
	}
	if ready, wanted := o.replicas(); ready < wanted && !o.hasStandby {
		return fmt.Sprintf("%d of %d pods ready", ready, wanted)
	}
	// The old pods can all be ready while no new one starts.
	if o.workloadCondition("ReplicaFailure").Status == metav1.ConditionTrue || o.workloadCondition("Progressing").Reason == "ProgressDeadlineExceeded" && !o.hasStandby {
		return "its rollout is stuck"
	}
	if o.ref.Kind == "Job" && !o.jobSucceeded() {
		return "not complete"
	}
	return ""
}
