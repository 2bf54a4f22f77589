package paste

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/message"
)

var (
	podRow   = lazy.Regexp(`^((?:\S+\s+){1,2}?)(\d+)/(\d+)\s+([A-Z][\w:/]+)(?:\s+(\d+)(?:\s+\((\S+) ago\))?(?:\s+(` + agePattern + `)(?:\s+\S+\s+(\S+))?)?)?(?:\s|$)`)
	nodeRow  = lazy.Regexp(`^([a-z0-9][-a-z0-9.]*)\s+(Ready|NotReady)(?:,SchedulingDisabled)?\s+\S+\s+` + agePattern + `\s+v\d`)
	claimRow = lazy.Regexp(`^((?:\S+\s+){1,2}?)(Pending|Bound)\s`)
)

func (r *reader) readPodRow(text string) bool {
	m := submatchIfAny(podRow, text, "/")
	if m == nil || r.table.has("COMPLETIONS") || r.table.has("UP-TO-DATE") {
		return false
	}
	ref, ok := r.rowRef("Pod", strings.Fields(m[1]))
	if !ok || ref.Kind != "Pod" {
		return false
	}
	r.table.pods = append(r.table.pods, ref)
	pod := r.found.pod(ref, r.origin())
	if len(pod.Spec.Containers) > 0 {
		return true // a description says more than a row
	}
	restarts, _ := strconv.ParseInt(m[5], 10, 32)
	pod.Status, pod.Row = statusFromRow(m[4], m[2] == m[3], int32(restarts)), nil
	if mayStillRun := m[2] != "0" || restarts > 0; m[4] == "Completed" && mayStillRun {
		pod.Status.Phase, pod.Row = "", &bundle.PodRow{Restarts: int32(restarts)}
		pod.Row.Ready, _ = strconv.Atoi(m[2])
		pod.Row.Containers, _ = strconv.Atoi(m[3])
		pod.Row.Age, _ = parseAge(m[7])
		r.setAge(&pod.Row.LastRestart, m[6])
	}
	for _, container := range pod.Status.ContainerStatuses {
		if running := container.State.Running; running != nil {
			r.setAge(&running.StartedAt, m[6])
		}
	}
	if m[8] != "<none>" {
		pod.Spec.NodeName = m[8]
	}
	if m[4] == "Terminating" {
		pod.DeletionTimestamp = &metav1.Time{}
	}
	if m[4] == "Pending" || m[4] == "ContainerCreating" {
		r.setRoughAge(&pod.CreationTimestamp, m[7]) // however rough, it shows that the pod is stuck
	} else {
		r.setAge(&pod.CreationTimestamp, m[7])
	}
	return true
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

func (r *reader) readNodeRow(text string) bool {
	m := nodeRow.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	node := &bundle.Node{Origin: r.origin()}
	node.Name = m[1]
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	if m[2] == "NotReady" {
		node.Status.Conditions[0].Status = corev1.ConditionFalse
	}
	r.found.add(bundle.Evidence{Nodes: []*bundle.Node{node}})
	return true
}

func (r *reader) readClaimRow(text string) bool {
	m := submatchIfAny(claimRow, text, "Pending", "Bound")
	if m == nil || !r.table.has("VOLUME") {
		return false
	}
	ref, ok := r.rowRef("PersistentVolumeClaim", strings.Fields(m[1]))
	if ok {
		claim := &bundle.Claim{Origin: r.origin()}
		claim.Namespace, claim.Name, claim.Status.Phase = ref.Namespace, ref.Name, corev1.PersistentVolumeClaimPhase(m[2])
		r.found.add(bundle.Evidence{Claims: []*bundle.Claim{claim}})
	}
	return ok
}
