package collect

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// index remembers the little of the lists that logs, usage and node descriptions need, already redacted.
// Each field is filled by the one goroutine that lists its resource, and read after that ends.
type index struct {
	nodes      []*corev1.Node
	pods       []*pod
	nodeEvents []corev1.Event
	// cronJobOf maps "namespace/job" to the CronJob that made the Job.
	cronJobOf map[string]string
	// allPods and allEvents say that the list covered every namespace and reached its end.
	allPods, allEvents bool
	// leads has a lock of its own, since several lists add to it.
	leads leads
}

// pod is the part of a pod that is needed, which is about a tenth of it.
type pod struct {
	Metadata struct {
		Namespace         string                  `json:"namespace"`
		Name              string                  `json:"name"`
		CreationTimestamp metav1.Time             `json:"creationTimestamp"`
		OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
	} `json:"metadata"`
	Spec struct {
		NodeName       string                       `json:"nodeName"`
		InitContainers []container                  `json:"initContainers"`
		Containers     []container                  `json:"containers"`
		Resources      *corev1.ResourceRequirements `json:"resources"`
		Overhead       corev1.ResourceList          `json:"overhead"`
	} `json:"spec"`
	Status struct {
		Phase      corev1.PodPhase `json:"phase"`
		Conditions []struct {
			Type   corev1.PodConditionType `json:"type"`
			Status corev1.ConditionStatus  `json:"status"`
		} `json:"conditions"`
		InitContainerStatuses []containerStatus `json:"initContainerStatuses"`
		ContainerStatuses     []containerStatus `json:"containerStatuses"`
	} `json:"status"`
}

type container struct {
	Name          string                         `json:"name"`
	Image         string                         `json:"image"`
	Resources     corev1.ResourceRequirements    `json:"resources"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
}

type containerStatus struct {
	Name         string                `json:"name"`
	RestartCount int32                 `json:"restartCount"`
	State        corev1.ContainerState `json:"state"`
	LastState    corev1.ContainerState `json:"lastState"`
}

func (p *pod) ready() bool {
	for _, condition := range p.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}

func (p *pod) finished() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

// owner returns the pod's first owner, or the pod itself.
func (p *pod) owner() (kind, name string) {
	for _, owner := range p.Metadata.OwnerReferences {
		return owner.Kind, owner.Name
	}
	return "Pod", p.Metadata.Name
}

// entry returns what adds an object. It does the slow part itself, and may be called in parallel.
func (x *index) entry(r resource, object *unstructured.Unstructured) (add func()) {
	if !r.is(podsResource) {
		return func() { x.add(r, object) }
	}
	p, ok := convert[pod](object)
	return func() {
		if ok {
			x.addPod(p)
		}
	}
}

func (x *index) addPod(p *pod) {
	if n := len(x.pods); n > 0 && reflect.DeepEqual(x.pods[n-1].Spec.Containers, p.Spec.Containers) {
		p.Spec.Containers = x.pods[n-1].Spec.Containers // a replica's take half of its room
	}
	x.pods = append(x.pods, p)
	x.leads.addPod(p)
}

func (x *index) add(r resource, object *unstructured.Unstructured) {
	switch {
	case kinds.OfRead(r.what()).Is(kinds.Release):
		x.leads.addRelease(object)
	case r.is(nodesResource):
		if node, ok := convert[corev1.Node](object); ok {
			x.nodes = append(x.nodes, node)
		}
	case r.is(eventResource):
		if kind, _, _ := unstructured.NestedString(object.Object, "involvedObject", "kind"); kind != "Node" {
			return
		}
		if event, ok := convert[corev1.Event](object); ok {
			x.nodeEvents = append(x.nodeEvents, *event)
		}
	case r.is(jobsResource):
		for _, owner := range object.GetOwnerReferences() {
			if owner.Kind == "CronJob" {
				x.cronJobOf[object.GetNamespace()+"/"+object.GetName()] = owner.Name
			}
		}
	}
}

func (x *index) listed(r resource, scopes []scope) {
	whole := scopes[0].namespace == "" && scopes[0].err == nil
	switch {
	case r.is(podsResource):
		x.allPods = whole
	case r.is(eventResource):
		x.allEvents = whole
	}
}

func convert[T any](object *unstructured.Unstructured) (*T, bool) {
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) == nil
}

func nodeReady(node *corev1.Node) bool {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}
