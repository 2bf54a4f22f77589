package snapshot

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// index keeps the few fields of the listed objects that logs, usage and node descriptions need, already redacted. Each
// field is filled by the one goroutine that lists its resource, and read after that ends.
type index struct {
	nodes      []*corev1.Node
	pods       []*fetch.Pod
	nodeEvents []corev1.Event
	// cronJobOf maps "namespace/job" to the CronJob that made the Job.
	cronJobOf map[string]string
	// allPods and allEvents say that the list covered every namespace and reached its end.
	allPods, allEvents bool
	// leads has a lock of its own, since several lists add to it.
	leads leads
}

// entry returns a function that adds an object to the index. entry does the slow conversion and may be called in
// parallel, but the function that it returns may not.
func (x *index) entry(r catalog.Resource, object *unstructured.Unstructured) (add func()) {
	if !r.Is(catalog.Pods) {
		return func() { x.add(r, object) }
	}
	p, ok := convert[fetch.Pod](object)
	return func() {
		if ok {
			x.addPod(p)
		}
	}
}

func (x *index) addPod(p *fetch.Pod) {
	if n := len(x.pods); n > 0 && reflect.DeepEqual(x.pods[n-1].Spec.Containers, p.Spec.Containers) {
		p.Spec.Containers = x.pods[n-1].Spec.Containers // replicas share one copy, which halves their memory
	}
	x.pods = append(x.pods, p)
	x.leads.addPod(p)
}

// add notes what the later reads need to know of an object: the leads of a release, the nodes and their events, and
// each Job's CronJob.
func (x *index) add(r catalog.Resource, object *unstructured.Unstructured) {
	switch kind := kinds.OfRead(r.What()); {
	case kind.Is(kinds.Release):
		x.leads.addRelease(kind.Described(), object)
	case r.Is(catalog.Nodes):
		if node, ok := convert[corev1.Node](object); ok {
			x.nodes = append(x.nodes, node)
		}
	case r.Is(catalog.Events):
		if kind, _, _ := unstructured.NestedString(object.Object, "involvedObject", "kind"); kind != "Node" {
			return
		}
		if event, ok := convert[corev1.Event](object); ok {
			x.nodeEvents = append(x.nodeEvents, *event)
		}
	case r.Is(catalog.Jobs):
		for _, owner := range object.GetOwnerReferences() {
			if owner.Kind == "CronJob" {
				x.cronJobOf[object.GetNamespace()+"/"+object.GetName()] = owner.Name
			}
		}
	}
}

func (x *index) listed(r catalog.Resource, scopes []fetch.Scope) {
	whole := scopes[0].Namespace == "" && scopes[0].Err == nil
	switch {
	case r.Is(catalog.Pods):
		x.allPods = whole
	case r.Is(catalog.Events):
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
