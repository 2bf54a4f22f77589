package cluster

import (
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Object is anything that was captured, or that an event, an owner or a release names.
type Object struct {
	Key
	// Meta and Value are nil if the object itself was not captured.
	Meta *metav1.ObjectMeta
	// Value is the object as the evidence has it, such as a *bundle.Pod.
	Value  any
	Origin bundle.Origin
	Owner  *Object
	// ReadyByWait is set if a command such as kubectl wait found the object ready after the input last showed it. That
	// overrides its status.
	ReadyByWait bool

	// hasStandby is set for a workload in which only the leader's pod is Ready, by design.
	hasStandby bool
	// trouble caches the result of Trouble or Unfinished.
	trouble *kube.Sign
	// health is the user's health rule for the object's kind. notCollected lists the checks of that rule that read
	// fields which the bundle did not keep.
	health       kube.HealthRule
	notCollected []string
}

// Whole reports whether the full object was captured, as opposed to a table row or a fragment. Only then is a missing
// field known to be unset.
func (o *Object) Whole() bool { return o.Meta != nil && !o.Origin.Partial }

// Living reports whether the object, which may be nil, was captured and still exists.
func (o *Object) Living() bool { return o != nil && o.Meta != nil && !o.Origin.Gone() }

// Deleting reports whether the object has a deletionTimestamp.
func (o *Object) Deleting() bool { return o.Meta != nil && o.Meta.DeletionTimestamp != nil }

// Label returns the value of a label, or "".
func (o *Object) Label(key string) string {
	if o.Meta == nil {
		return ""
	}
	return o.Meta.Labels[key]
}

// Annotation returns the value of an annotation, or "".
func (o *Object) Annotation(key string) string {
	if o.Meta == nil {
		return ""
	}
	return o.Meta.Annotations[key]
}

// Conditions returns those of a release, a workload or a custom resource.
func (o *Object) Conditions() []metav1.Condition {
	switch value := o.Value.(type) {
	case *bundle.HelmRelease:
		return value.Status.Conditions
	case *bundle.Resource:
		return value.Status.Conditions
	case *bundle.Workload:
		return value.Status.Conditions
	}
	return nil
}

// Condition returns the condition of a type, or an empty one.
func (o *Object) Condition(kind string) metav1.Condition { return FindCondition(o.Conditions(), kind) }

// FindCondition returns the condition of a type, or an empty one.
func FindCondition(conditions []metav1.Condition, kind string) metav1.Condition {
	if condition := apimeta.FindStatusCondition(conditions, kind); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// Trouble returns the condition or field with which an existing custom resource reports that it is not ready.
func (o *Object) Trouble() (kube.Sign, bool) {
	resource, isResource := o.Value.(*bundle.Resource)
	hasOwnCheck := o.Is(kinds.Autoscaler) || o.Is(kinds.DisruptionBudget)
	isJudgedByStatus := isResource && !hasOwnCheck && !o.ReadyByWait
	if !isJudgedByStatus || !o.Living() {
		return kube.Sign{}, false
	}
	if o.trouble == nil {
		sign, _ := kube.Trouble(o.withFields(resource.Fields))
		o.trouble = &sign
	}
	return *o.trouble, o.trouble.Field != ""
}

func (o *Object) withFields(fields bundle.Fields) kube.Object {
	return kube.Object{
		GroupKind: schema.GroupKind{Group: o.Group, Kind: o.Kind}, Meta: o.Meta, Fields: fields, Conditions: o.Conditions(),
		Health: o.health, NotCollected: o.notCollected,
	}
}

// Resource returns the object as a generic resource, the form used for kinds without a Go type. It returns nil for
// other kinds and for a nil object.
func (o *Object) Resource() *bundle.Resource {
	if o == nil {
		return nil
	}
	resource, _ := o.Value.(*bundle.Resource)
	return resource
}

// Claim returns the object as a claim, or nil.
func (o *Object) Claim() *bundle.Claim {
	claim, _ := o.Value.(*bundle.Claim)
	return claim
}

// IsPendingClaim reports whether it is a claim that has no volume yet.
func (o *Object) IsPendingClaim() bool {
	return o.Claim() != nil && o.Claim().Status.Phase == corev1.ClaimPending && !o.ReadyByWait
}

// Service returns the object as a Service, or nil.
func (o *Object) Service() *bundle.Service {
	service, _ := o.Value.(*bundle.Service)
	return service
}

// Node returns the object as a node, or nil.
func (o *Object) Node() *bundle.Node {
	node, _ := o.Value.(*bundle.Node)
	return node
}

// NodeReady returns a node's Ready condition, or an empty one.
func (o *Object) NodeReady() corev1.NodeCondition {
	for _, condition := range o.Node().Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{}
}

// IsDown reports whether a node, which may be nil, is known not to be ready.
func (o *Object) IsDown() bool {
	if o == nil || o.ReadyByWait {
		return false
	}
	status := o.NodeReady().Status
	return status != "" && status != corev1.ConditionTrue
}
