package paste

import (
	"cmp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/secret/redact"
)

func describedMeta(root *field, ref bundle.Ref) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name, Labels: root.child("Labels").pairs("="), Annotations: root.child("Annotations").pairs(":")}
	if kind, name, ok := strings.Cut(root.get("Controlled By"), "/"); ok {
		meta.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: name}}
	}
	return meta
}

func describedTime(text string) metav1.Time {
	at, _ := parseTime(text)
	return metav1.NewTime(at)
}

func (r *reader) describePod(root *field, ref bundle.Ref) {
	if ref.Name == "" {
		r.describePodFragment(root)
		return
	}
	pod := r.found.pod(ref, r.origin())
	ref.Namespace = pod.Namespace
	pod.ObjectMeta = describedMeta(root, ref)
	pod.Spec.NodeName, _, _ = strings.Cut(root.get("Node"), "/")
	fromRow := pod.Status.Conditions
	pod.Status = corev1.PodStatus{Phase: corev1.PodPhase(root.get("Status")), Reason: root.get("Reason"), Message: root.get("Message")}
	pod.CreationTimestamp = describedTime(root.get("Start Time"))
	r.describeContainers(pod, root)
	for _, row := range root.child("Conditions").children {
		if cells := strings.Fields(row.value); len(cells) == 2 {
			condition := corev1.PodCondition{Type: corev1.PodConditionType(cells[0]), Status: corev1.ConditionStatus(cells[1])}
			// A description gives no reason, where a row may.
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
}

func mountClaim(pod *bundle.Pod, claim string) {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{VolumeSource: source})
}

// describePodFragment reads containers or a lone state. They belong to the pod that the description or command above names, or else to an unnamed one.
func (r *reader) describePodFragment(root *field) {
	ref := r.subject
	if ref.Kind != "Pod" {
		ref = r.command.target
	}
	if ref.Kind != "Pod" || ref.Name == "" {
		ref = bundle.Ref{Kind: "Pod", Name: bundle.Unnamed}
	}
	pod := r.found.pod(ref, r.origin())
	if r.subject = ref; root.has("Containers", "Init Containers") {
		r.describeContainers(pod, root)
		return
	}
	statuses := &pod.Status.ContainerStatuses
	if len(pod.Status.InitContainerStatuses) > 0 && len(*statuses) == 0 {
		statuses = &pod.Status.InitContainerStatuses
	}
	if len(*statuses) == 0 {
		*statuses = []corev1.ContainerStatus{{}}
	}
	describeStates(&(*statuses)[0], root)
}

func (r *reader) describeContainers(pod *bundle.Pod, root *field) {
	read := func(section string) (specs []corev1.Container, statuses []corev1.ContainerStatus) {
		for _, described := range root.child(section).children {
			spec := corev1.Container{Name: described.key, Image: described.get("Image")}
			spec.Command = append(described.child("Command").lines(), described.child("Args").lines()...)
			spec.Resources = corev1.ResourceRequirements{Limits: quantities(described.child("Limits")), Requests: quantities(described.child("Requests"))}
			for key, probe := range map[string]**corev1.Probe{"Liveness": &spec.LivenessProbe, "Readiness": &spec.ReadinessProbe, "Startup": &spec.StartupProbe} {
				if described.has(key) {
					*probe = &corev1.Probe{}
				}
			}
			for _, env := range described.child("Environment").children {
				if !strings.HasPrefix(env.value, "<set to") {
					r.found.Secrets = append(r.found.Secrets, redact.EnvSecrets(env.key, env.value)...)
				}
			}
			r.found.Secrets = append(r.found.Secrets, redact.EnvSecrets("", spec.Image)...)
			r.found.Secrets = append(r.found.Secrets, redact.ArgumentSecrets(spec.Command)...)
			status := corev1.ContainerStatus{Name: spec.Name}
			describeStates(&status, described)
			specs, statuses = append(specs, spec), append(statuses, status)
		}
		return specs, statuses
	}
	pod.Spec.InitContainers, pod.Status.InitContainerStatuses = read("Init Containers")
	pod.Spec.Containers, pod.Status.ContainerStatuses = read("Containers")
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
	// A lone bad last state is shown because the container keeps ending that way.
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

func (r *reader) describeBuiltIn(root *field, ref bundle.Ref) {
	meta := describedMeta(root, ref)
	switch ref.Kind {
	case "PersistentVolumeClaim":
		claim := &bundle.Claim{Origin: r.origin()}
		claim.ObjectMeta, claim.Status.Phase, claim.Spec.StorageClassName = meta, corev1.PersistentVolumeClaimPhase(root.get("Status")), new(root.get("StorageClass"))
		r.found.add(bundle.Evidence{Claims: []*bundle.Claim{claim}})
		if user := cmp.Or(root.get("Used By"), root.get("Mounted By")); objectName.MatchString(user) && claim.Status.Phase == corev1.ClaimPending {
			pod := r.found.pod(bundle.Ref{Kind: "Pod", Namespace: ref.Namespace, Name: user}, r.origin())
			mountClaim(pod, ref.Name)
			pod.Origin.Subject = ref
		}
	case "Node":
		r.describeNode(root, meta)
	case "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "CronJob":
		workload := r.found.workload(ref, r.origin())
		meta.Namespace = workload.Namespace
		workload.ObjectMeta = meta
	}
}

func (r *reader) describeNode(root *field, meta metav1.ObjectMeta) {
	node := &bundle.Node{Origin: r.origin()}
	node.ObjectMeta, node.Namespace, node.Status.Allocatable = meta, "", quantities(root.child("Allocatable"))
	for _, row := range root.child("Conditions").children {
		// Type, status, two times of six words each, the reason, and the message.
		if cells := strings.Fields(row.value); len(cells) > 14 {
			node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
				Type: corev1.NodeConditionType(cells[0]), Status: corev1.ConditionStatus(cells[1]),
				LastTransitionTime: describedTime(strings.Join(cells[8:14], " ")), Reason: cells[14], Message: strings.Join(cells[15:], " "),
			})
		}
	}
	r.found.add(bundle.Evidence{Nodes: []*bundle.Node{node}})
}
