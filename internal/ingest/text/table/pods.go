package table

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/message"
)

func fillPod(pod *bundle.Pod, cells columns.Cells, store output.Store) {
	if len(pod.Spec.Containers) > 0 {
		return // a description says more than a row
	}
	word, age := cells.Get("STATUS"), cells.Get("AGE")
	ready, containers := fraction(cells.Get("READY"))
	restarts := output.Count(cells.Get("RESTARTS"))
	_, sinceRestart, _ := strings.Cut(cells.Get("RESTARTS"), "(")
	pod.Status, pod.Row, pod.Spec.NodeName = statusFromRow(word, ready == containers, restarts), nil, cmp.Or(cells.Get("NODE"), pod.Spec.NodeName)
	if open, gates := fraction(cells.Get("READINESS GATES")); open < gates && kube.PodIsFine(&pod.Status) {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodReady, Status: corev1.ConditionFalse,
			Reason: "ReadinessGatesNotReady", Message: "kubectl lists its readiness gates as " + cells.Get("READINESS GATES"),
		}}
	}
	if mayStillRun := ready > 0 || restarts > 0; word == "Completed" && mayStillRun {
		pod.Status.Phase, pod.Row = "", &bundle.PodRow{Restarts: restarts, Ready: int(ready), Containers: int(containers)}
		pod.Row.Age, _ = output.ParseAge(age)
		store.SetAge(&pod.Row.LastRestart, sinceRestart)
	}
	for _, container := range pod.Status.ContainerStatuses {
		if running := container.State.Running; running != nil {
			store.SetAge(&running.StartedAt, sinceRestart)
		}
	}
	if word == "Terminating" {
		pod.DeletionTimestamp = &metav1.Time{}
	}
	if isStarting(word) {
		store.SetRoughAge(&pod.CreationTimestamp, age) // however rough, it shows that the pod is stuck
	} else {
		store.SetAge(&pod.CreationTimestamp, age)
	}
}

// isStarting reports whether a word of the STATUS column says that a pod has yet to start.
func isStarting(word string) bool {
	return slices.Contains([]string{"Pending", "ContainerCreating", "PodInitializing"}, word) || strings.HasPrefix(word, "Init:0/")
}

// exitReasons are the words of the STATUS column that say how a container exited.
var exitReasons = []string{"Error", "OOMKilled", "StartError", "Completed"}

// statusFromRow returns the status for which kubectl prints a word in its STATUS column.
// The status has one container with no name, which is the one that the word is about.
func statusFromRow(word string, allReady bool, restarts int32) corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodPending}
	container := corev1.ContainerStatus{RestartCount: restarts}
	word, inInit := strings.CutPrefix(word, "Init:")
	switch {
	case word == "Pending":
		return status
	case word == corev1.PodReasonSchedulingGated:
		status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: word, Message: word}}
		return status
	case word == "Evicted" || message.ClassifyEnd(word, "") != message.NotEnded:
		return corev1.PodStatus{Phase: corev1.PodFailed, Reason: word}
	case word == "Completed" && restarts == 0:
		return corev1.PodStatus{Phase: corev1.PodSucceeded}
	case word == "Terminating" || word == "Unknown" || word == "ContainerStatusUnknown":
		return corev1.PodStatus{Phase: corev1.PodUnknown}
	case word == "Running" || word == "NotReady":
		status.Phase, container.Ready, container.State.Running = corev1.PodRunning, allReady, &corev1.ContainerStateRunning{}
		if allReady {
			status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
	case slices.Contains(exitReasons, word), strings.HasPrefix(word, "ExitCode:"):
		if status.Phase = corev1.PodRunning; restarts == 0 {
			status.Phase = corev1.PodFailed
		}
		container.State.Terminated = &corev1.ContainerStateTerminated{Reason: word, ExitCode: kube.UnknownExitCode}
	case inInit && strings.Contains(word, "/"):
		// "Init:0/1" covers an init container that runs and one that has not been created.
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "Init:" + word}
	default:
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: word}
	}
	if inInit {
		status.InitContainerStatuses = []corev1.ContainerStatus{container}
	} else {
		status.ContainerStatuses = []corev1.ContainerStatus{container}
	}
	return status
}
