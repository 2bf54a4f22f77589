package watch

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Awaited says what a Mirror's caller waits for. The mirror applies the selectors and the checks to whole objects,
// because they may read fields that redaction removes.
type Awaited struct {
	// Kinds are named as for kubectl get.
	Kinds []string
	// Categories lets a word such as "all" stand for several kinds. Many, such as cert-manager, also name a namespace.
	Categories bool
	// Labels may be nil, and Fields empty. An object that has matched once stays selected until it is deleted,
	// so a pod that was chosen by status.phase=Pending is still waited for when it runs.
	Labels labels.Selector
	Fields string
	// Checks must be passed one after the other.
	Checks []kube.Check
	// KeepBrief counts an object as passing if it did at any moment since the last Look.
	KeepBrief bool
}

// mayInclude reports whether objects of r may be awaited. Events are many, so they count only if named. Any other
// kind may turn out to be what a name stands for.
func (a Awaited) mayInclude(r catalog.Resource) bool {
	if r.Plural == kinds.Event.Plural {
		return slices.ContainsFunc(a.Kinds, func(name string) bool { return kinds.Spelled(name) == kinds.Event })
	}
	return len(a.Kinds) > 0
}

// progress is how far one object has come through the checks.
type progress struct {
	uid       types.UID
	hasLabels bool
	// next is the index of the check that is due. It stays on the last, which must hold when the wait ends.
	next  int
	unmet string
	// passedSinceLook is set if the object passed at any moment since the last Look, such as a pod that ran only
	// briefly.
	passedSinceLook bool
}

// advance takes in a new version of the object.
func (p *progress) advance(object *unstructured.Unstructured, awaited Awaited) {
	if p.uid != object.GetUID() {
		*p = progress{uid: object.GetUID()}
	}
	p.hasLabels = p.hasLabels || awaited.Labels == nil || awaited.Labels.Matches(labels.Set(object.GetLabels()))
	for ; p.next < len(awaited.Checks); p.next++ {
		p.unmet = awaited.Checks[p.next].Unmet(object.Object)
		if p.unmet != "" || p.next == len(awaited.Checks)-1 {
			break
		}
	}
	p.passedSinceLook = p.passedSinceLook || p.unmet == "" && awaited.KeepBrief
}

func (m *mirrorState) isSelected(object *mirrored) bool {
	return object.progress.hasLabels && (m.awaited.Fields == "" || m.selectedByFields[object.progress.uid])
}

// asObject returns the redacted object. If it cannot be decoded, the result has only its name and no Value.
func (o *mirrored) asObject(redactor *redact.Redactor) bundle.Object {
	for object := range o.decode(redactor).All() {
		return object
	}
	meta := &metav1.ObjectMeta{Namespace: o.key.Namespace, Name: redactor.Text(o.key.Name), UID: o.progress.uid}
	object := bundle.Object{Group: o.latest.resource.Group, Kind: o.latest.resource.Kind, ObjectMeta: meta}
	// Evidence leaves out Kubernetes' own roles and Leases, such as system:node, but a wait may name one.
	if row := kinds.OfRead(o.latest.resource.Plural); row != nil && row.Except.Covers(o.key.Namespace, o.key.Name) {
		resource := &bundle.Resource{ObjectMeta: *meta}
		resource.APIVersion, resource.Kind = row.Group+"/"+row.Versions[0], row.Name
		object.Kind, object.Origin, object.Value = row.Name, &resource.Origin, resource
	}
	return object
}
