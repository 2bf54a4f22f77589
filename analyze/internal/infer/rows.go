package infer

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
)

// A pod that is at least oldEnough and has at most fewRestarts restarts cannot be in a crash loop.
const (
	fewRestarts = 2
	oldEnough   = 10 * time.Minute
)

// settleCompletedRows gives a phase to each pod that kubectl lists as Completed although it has restarts or a ready container.
func (t *text) settleCompletedRows() {
	for _, pod := range t.pods {
		// A description further down may have supplied the phase.
		if pod.Row != nil && pod.Status.Phase == "" {
			settleCompletedRow(pod)
		}
	}
}

// settleCompletedRow guesses the phase of a pod that kubectl lists as Completed. kubectl also prints that for a running
// pod of which one container has exited with status 0.
func settleCompletedRow(pod *bundle.Pod) {
	const listed = "kubectl lists the pod as Completed; "
	switch row := pod.Row; {
	case len(pod.Spec.Containers) > 0 && row.Ready > 0:
		pod.Status.Phase = corev1.PodRunning // the container states come from kubectl describe
	case row.Ready > 0:
		running := corev1.ContainerStatus{RestartCount: row.Restarts, Ready: row.Ready == row.Containers}
		running.State.Running = &corev1.ContainerStateRunning{StartedAt: row.LastRestart}
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{running}}
		if running.Ready {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
		pod.Origin.Guess = listed + "it has a ready container, so it is taken to be running with another that has exited"
	case row.Restarts <= fewRestarts && row.Age >= oldEnough:
		pod.Status = corev1.PodStatus{Phase: corev1.PodSucceeded}
		pod.Origin.Guess = listed + "its few restarts are taken to be a Job's retries"
	default:
		pod.Status.Phase = corev1.PodRunning
		pod.Origin.Guess = listed + "it has restarted, so it is taken to have a container that keeps exiting"
	}
}
