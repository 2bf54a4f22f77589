package describe

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/secret/redact"
)

// fillPod replaces what a table's row showed of a pod, and returns the secrets in its containers' settings.
func fillPod(pod *bundle.Pod, root *field) (secrets []string) {
	setMeta(&pod.ObjectMeta, root)
	pod.Spec.NodeName, _, _ = strings.Cut(root.get("Node"), "/")
	pod.Spec.NodeSelector = root.child("Node-Selectors").pairs("=")
	fromRow := pod.Status.Conditions
	pod.Status = corev1.PodStatus{Phase: corev1.PodPhase(root.get("Status")), Reason: root.get("Reason"), Message: root.get("Message")}
	pod.Status.QOSClass = corev1.PodQOSClass(root.get("QoS Class"))
	pod.CreationTimestamp = describedTime(root.get("Start Time"))
	for _, row := range root.child("Conditions").children {
		if cells := strings.Fields(row.value); len(cells) == 2 {
			condition := corev1.PodCondition{Type: corev1.PodConditionType(cells[0]), Status: corev1.ConditionStatus(cells[1])}
			// A description shows no reason for a condition, so keep the one that a table row gave.
			if len(fromRow) == 1 && fromRow[0].Type == condition.Type && fromRow[0].Status == condition.Status {
				condition = fromRow[0]
			}
			pod.Status.Conditions = append(pod.Status.Conditions, condition)
		}
	}
	for _, volume := range root.child("Volumes").children {
		if claim := volume.get("ClaimName"); claim != "" {
			mountClaim(pod, claim)
		}
	}
	return fillContainers(pod, root)
}

func mountClaim(pod *bundle.Pod, claim string) {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{VolumeSource: source})
}

// fillPodFragment reads containers, or a lone state.
func fillPodFragment(pod *bundle.Pod, root *field) (secrets []string) {
	if root.has("Containers", "Init Containers") {
		secrets = fillContainers(pod, root)
		// If the containers wait for an init container, a state that stands above them without a name is that one's.
		if root.has("State") && !root.has("Init Containers") && slices.ContainsFunc(pod.Status.ContainerStatuses, awaitsInit) {
			pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{}}
			describeStates(&pod.Status.InitContainerStatuses[0], root)
		}
		return secrets
	}
	statuses := &pod.Status.ContainerStatuses
	if len(pod.Status.InitContainerStatuses) > 0 && len(*statuses) == 0 {
		statuses = &pod.Status.InitContainerStatuses
	}
	if len(*statuses) == 0 {
		*statuses = []corev1.ContainerStatus{{}}
	}
	describeStates(&(*statuses)[0], root)
	return nil
}

func awaitsInit(container corev1.ContainerStatus) bool {
	return container.State.Waiting != nil && container.State.Waiting.Reason == "PodInitializing"
}

func fillContainers(pod *bundle.Pod, root *field) (secrets []string) {
	read := func(section string) (specs []corev1.Container, statuses []corev1.ContainerStatus) {
		for _, described := range root.child(section).children {
			spec := corev1.Container{Name: described.key, Image: described.get("Image"), Ports: declaredPorts(described)}
			spec.Command = append(described.child("Command").lines(), described.child("Args").lines()...)
			spec.Resources = corev1.ResourceRequirements{Limits: quantities(described.child("Limits")), Requests: quantities(described.child("Requests"))}
			for key, probe := range map[string]**corev1.Probe{"Liveness": &spec.LivenessProbe, "Readiness": &spec.ReadinessProbe, "Startup": &spec.StartupProbe} {
				if described.has(key) {
					*probe = &corev1.Probe{}
				}
			}
			for _, env := range described.child("Environment").children {
				if !strings.HasPrefix(env.value, "<set to") {
					secrets = append(secrets, redact.EnvSecrets(env.key, env.value)...)
					secrets = append(secrets, redact.HintedSecrets(env.key, env.value)...)
				}
			}
			secrets = append(secrets, redact.EnvSecrets("", spec.Image)...)
			secrets = append(secrets, redact.ArgumentSecrets(spec.Command)...)
			secrets = append(secrets, redact.ArgumentTokens(spec.Command)...)
			status := corev1.ContainerStatus{Name: spec.Name}
			describeStates(&status, described)
			specs, statuses = append(specs, spec), append(statuses, status)
		}
		return specs, statuses
	}
	pod.Spec.InitContainers, pod.Status.InitContainerStatuses = read("Init Containers")
	pod.Spec.Containers, pod.Status.ContainerStatuses = read("Containers")
	return secrets
}

// containerPort has the port's name only in newer versions of kubectl.
var containerPort = lazy.Regexp(`(\d+)/(TCP|UDP|SCTP)(?: \(([-a-z0-9]+)\))?`)

func declaredPorts(container *field) (ports []corev1.ContainerPort) {
	for _, m := range containerPort.FindAllStringSubmatch(container.get("Port")+container.get("Ports"), -1) {
		ports = append(ports, corev1.ContainerPort{ContainerPort: output.Count(m[1]), Protocol: corev1.Protocol(m[2]), Name: m[3]})
	}
	return ports
}

func quantities(list *field) corev1.ResourceList {
	amounts := corev1.ResourceList{}
	for _, entry := range list.children {
		// An exponent in the billions would take the parser minutes.
		if len(entry.value) <= 20 && !strings.ContainsAny(strings.TrimPrefix(entry.value, "-"), "eE") {
			if amount, err := resource.ParseQuantity(entry.value); err == nil {
				amounts[corev1.ResourceName(entry.key)] = amount
			}
		}
	}
	return amounts
}

func describeStates(status *corev1.ContainerStatus, described *field) {
	if described.has("State") {
		status.State = describedState(described.child("State"))
	}
	if described.has("Last State") {
		status.LastTerminationState = describedState(described.child("Last State"))
	}
	if restarts, err := strconv.ParseInt(described.get("Restart Count"), 10, 32); err == nil {
		status.RestartCount = int32(restarts)
	}
	status.Ready = status.Ready || described.get("Ready") == "True"
	// If a fragment shows only a terminated last state, assume that the container keeps ending that way.
	if status.State == (corev1.ContainerState{}) && status.LastTerminationState.Terminated != nil {
		status.State = status.LastTerminationState
	}
}

func describedState(state *field) corev1.ContainerState {
	switch state.value {
	case "Running":
		return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: describedTime(state.get("Started"))}}
	case "Waiting":
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: state.get("Reason"), Message: state.get("Message")}}
	case "Terminated":
		code, err := strconv.ParseInt(state.get("Exit Code"), 10, 32)
		if err != nil && state.get("Reason") != "Completed" {
			code = kube.UnknownExitCode
		}
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			Reason: state.get("Reason"), Message: state.get("Message"), ExitCode: int32(code),
			StartedAt: describedTime(state.get("Started")), FinishedAt: describedTime(state.get("Finished")),
		}}
	}
	return corev1.ContainerState{}
}

func describedTime(text string) metav1.Time {
	at, _ := output.ParseTime(text)
	return metav1.NewTime(at)
}
