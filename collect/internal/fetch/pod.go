package fetch

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/internal/kube/tools"
)

// Pod is the part of a pod that is needed, which is about a tenth of it.
type Pod struct {
	Metadata struct {
		Namespace         string                  `json:"namespace"`
		Name              string                  `json:"name"`
		UID               types.UID               `json:"uid"`
		DeletionTimestamp string                  `json:"deletionTimestamp"`
		CreationTimestamp metav1.Time             `json:"creationTimestamp"`
		OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
	} `json:"metadata"`
	Spec struct {
		NodeName           string                       `json:"nodeName"`
		ServiceAccountName string                       `json:"serviceAccountName"`
		InitContainers     []Container                  `json:"initContainers"`
		Containers         []Container                  `json:"containers"`
		Resources          *corev1.ResourceRequirements `json:"resources"`
		Overhead           corev1.ResourceList          `json:"overhead"`
	} `json:"spec"`
	Status struct {
		Phase      corev1.PodPhase `json:"phase"`
		Conditions []struct {
			Type   corev1.PodConditionType `json:"type"`
			Status corev1.ConditionStatus  `json:"status"`
		} `json:"conditions"`
		InitContainerStatuses []ContainerStatus `json:"initContainerStatuses"`
		ContainerStatuses     []ContainerStatus `json:"containerStatuses"`
	} `json:"status"`
}

// Container is the part of a container's spec that is needed.
type Container struct {
	Name          string                         `json:"name"`
	Image         string                         `json:"image"`
	Resources     corev1.ResourceRequirements    `json:"resources"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
}

// ContainerStatus is the part of a container's status that is needed.
type ContainerStatus struct {
	Name         string                `json:"name"`
	RestartCount int32                 `json:"restartCount"`
	State        corev1.ContainerState `json:"state"`
	LastState    corev1.ContainerState `json:"lastState"`
}

// Ready reports whether the pod's Ready condition is true.
func (p *Pod) Ready() bool {
	for _, condition := range p.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}

// Finished reports whether the pod has succeeded or failed.
func (p *Pod) Finished() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

// Owner returns the pod's first owner, or the pod itself.
func (p *Pod) Owner() (kind, name string) {
	for _, owner := range p.Metadata.OwnerReferences {
		return owner.Kind, owner.Name
	}
	return "Pod", p.Metadata.Name
}

// RunningContainers returns the names of the running containers, init containers included.
func (p *Pod) RunningContainers() (names []string) {
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if status.State.Running != nil && p.Spec.NodeName != "" {
			names = append(names, status.Name)
		}
	}
	return names
}

// HasRun is false for a container that never started, or that the kubelet lost, as after an eviction.
func HasRun(state corev1.ContainerState) bool {
	return state.Running != nil || state.Terminated != nil && state.Terminated.Reason != "ContainerStatusUnknown"
}

// IsController reports whether the named container is a deployer's controller, such as helm-controller.
func IsController(p *Pod, name string) bool {
	i := slices.IndexFunc(p.Spec.Containers, func(c Container) bool { return c.Name == name })
	if i < 0 {
		return false
	}
	return slices.ContainsFunc(tools.Controllers(), func(c *tools.Controller) bool { return c.RunsAs(name, p.Spec.Containers[i].Image) })
}
