package paste

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// records yields every object that has a state of its own.
func records(e *bundle.Evidence) iter.Seq2[bundle.Ref, metav1.Object] {
	return func(yield func(bundle.Ref, metav1.Object) bool) {
		_ = yieldAll(e.HelmReleases, yield) && yieldAll(e.Resources, yield) && yieldAll(e.Workloads, yield) &&
			yieldAll(e.Pods, yield) && yieldAll(e.Nodes, yield) && yieldAll(e.Claims, yield)
	}
}

func yieldAll[T metav1.Object](objects []T, yield func(bundle.Ref, metav1.Object) bool) bool {
	for _, object := range objects {
		if !yield(refOf(object), object) {
			return false
		}
	}
	return true
}

// refOf names a record. For an event, that is the object which it is about.
func refOf(record metav1.Object) bundle.Ref {
	ref := bundle.Ref{Namespace: record.GetNamespace(), Name: record.GetName()}
	switch o := record.(type) {
	case *bundle.HelmRelease:
		ref.Kind = "HelmRelease"
	case *bundle.Resource:
		ref.Kind = o.Kind
	case *bundle.Workload:
		ref.Kind = o.Kind
	case *bundle.Pod:
		ref.Kind = "Pod"
	case *bundle.Node:
		ref.Kind = "Node"
	case *bundle.Claim:
		ref.Kind = "PersistentVolumeClaim"
	case *bundle.Event:
		return bundle.Ref{Kind: o.InvolvedObject.Kind, Namespace: o.InvolvedObject.Namespace, Name: o.InvolvedObject.Name}
	}
	return ref
}

func releaseRef(revision *bundle.Revision) bundle.Ref {
	return bundle.Ref{Kind: "Release", Namespace: revision.Namespace, Name: revision.Name}
}

// trouble is how bad a record looks, with no analysis.
type trouble int

const (
	fine trouble = iota
	unready
	failing
)

func troubleOf(record metav1.Object) trouble {
	isFine := true
	switch o := record.(type) {
	case *bundle.HelmRelease:
		return troubleIn(o.Status.Conditions)
	case *bundle.Resource:
		return troubleIn(o.Status.Conditions)
	case *bundle.Workload:
		isFine = workloadIsFine(o)
	case *bundle.Pod:
		isFine = podIsFine(o)
	case *bundle.Claim:
		isFine = o.Status.Phase == corev1.ClaimBound
	case *bundle.Node:
		for _, condition := range o.Status.Conditions {
			isFine = isFine && (condition.Type != corev1.NodeReady || condition.Status == corev1.ConditionTrue)
		}
	}
	if isFine {
		return fine
	}
	return unready
}

func troubleIn(conditions []metav1.Condition) trouble {
	switch ready := apimeta.FindStatusCondition(conditions, "Ready"); {
	case ready == nil, ready.Status == metav1.ConditionUnknown, ready.Reason == "DependencyNotReady":
		return unready
	case ready.Status == metav1.ConditionTrue:
		return fine
	}
	return failing
}
