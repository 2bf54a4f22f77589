package paste

import (
	"cmp"
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// unnamed stands in for a name that the text never gives.
const unnamed = "(unnamed)"

// findings is the evidence so far, with one record for each object however often the text shows it.
type findings struct {
	bundle.Evidence
	releases  registry[*bundle.HelmRelease]
	resources registry[*bundle.Resource]
	pods      registry[*bundle.Pod]
	workloads registry[*bundle.Workload]
	// line is the index of the line being read, and lastSeen that of the last one to show each object.
	line     int
	lastSeen map[metav1.Object]int
	waits    []waitResult
	// helmTarget is the release that the last helm command named.
	helmTarget bundle.Ref
	// helmTargets are all that any did, less those that were then deployed.
	helmTargets map[bundle.Ref]bool
	// mentioned is the last object of each kind that a command or an error named, wherever in the text.
	mentioned map[string]bundle.Ref
}

func newFindings() *findings {
	return &findings{helmTargets: map[bundle.Ref]bool{}, mentioned: map[string]bundle.Ref{}, lastSeen: map[metav1.Object]int{}}
}

// registry finds an object by name. A missing namespace matches any, as pastes show it only now and then.
type registry[T interface {
	comparable
	metav1.Object
}] struct {
	all    []T
	byName map[string][]T
}

func (r *registry[T]) obtain(ref bundle.Ref, create func() T) T {
	key := ref.Kind + "/" + ref.Name
	for _, known := range r.byName[key] {
		if known.GetNamespace() == ref.Namespace || len(r.byName[key]) == 1 && (known.GetNamespace() == "" || ref.Namespace == "") {
			known.SetNamespace(cmp.Or(known.GetNamespace(), ref.Namespace))
			return known
		}
	}
	object := create()
	object.SetName(ref.Name)
	object.SetNamespace(ref.Namespace)
	if r.byName == nil {
		r.byName = map[string][]T{}
	}
	r.all, r.byName[key] = append(r.all, object), append(r.byName[key], object)
	return object
}

// knows reports whether the text has shown an object.
func (r *registry[T]) knows(ref bundle.Ref) bool {
	return slices.ContainsFunc(r.byName[ref.Kind+"/"+ref.Name], func(known T) bool {
		return known.GetNamespace() == ref.Namespace || known.GetNamespace() == "" || ref.Namespace == ""
	})
}

// forget drops the objects of a kind and name.
func (r *registry[T]) forget(kind, name string) {
	key := kind + "/" + name
	r.all = slices.DeleteFunc(r.all, func(object T) bool { return slices.Contains(r.byName[key], object) })
	delete(r.byName, key)
}

// namespaceOf returns the namespace of the only object of a name, or "".
func (r *registry[T]) namespaceOf(kind, name string) string {
	if known := r.byName[kind+"/"+name]; len(known) == 1 {
		return known[0].GetNamespace()
	}
	return ""
}

// sighted notes that the current line shows an object.
func sighted[T metav1.Object](f *findings, object T) T {
	f.lastSeen[object] = max(f.lastSeen[object], f.line)
	return object
}

func (f *findings) release(ref bundle.Ref, origin bundle.Origin) *bundle.HelmRelease {
	return sighted(f, f.releases.obtain(ref, func() *bundle.HelmRelease { return &bundle.HelmRelease{Origin: origin} }))
}

func (f *findings) resource(ref bundle.Ref, origin bundle.Origin) *bundle.Resource {
	return sighted(f, f.resources.obtain(ref, func() *bundle.Resource {
		return &bundle.Resource{TypeMeta: metav1.TypeMeta{Kind: ref.Kind}, Origin: origin}
	}))
}

func (f *findings) pod(ref bundle.Ref, origin bundle.Origin) *bundle.Pod {
	return sighted(f, f.pods.obtain(ref, func() *bundle.Pod { return &bundle.Pod{Origin: origin} }))
}

func (f *findings) workload(ref bundle.Ref, origin bundle.Origin) *bundle.Workload {
	return sighted(f, f.workloads.obtain(ref, func() *bundle.Workload {
		return &bundle.Workload{TypeMeta: metav1.TypeMeta{Kind: ref.Kind}, Origin: origin}
	}))
}

func (f *findings) addNode(node *bundle.Node) { f.Nodes = append(f.Nodes, sighted(f, node)) }

func (f *findings) addClaim(claim *bundle.Claim) { f.Claims = append(f.Claims, sighted(f, claim)) }

func (f *findings) addEvent(event *bundle.Event) { f.Events = append(f.Events, sighted(f, event)) }

// setReady records a Ready condition that was read from a row or a sentence.
func (f *findings) setReady(ref bundle.Ref, status, text string, suspended bool, origin bundle.Origin) {
	var conditions *[]metav1.Condition
	if ref.Kind == "HelmRelease" {
		release := f.release(ref, origin)
		conditions, release.Spec.Suspend = &release.Status.Conditions, release.Spec.Suspend || suspended
	} else {
		resource := f.resource(ref, origin)
		conditions, resource.Spec.Suspend = &resource.Status.Conditions, resource.Spec.Suspend || suspended
	}
	known := apimeta.FindStatusCondition(*conditions, "Ready")
	if status == "" || known != nil && string(known.Status) == status && strings.HasPrefix(known.Message, strings.TrimSuffix(text, "...")) {
		return // nothing new, and the fuller record stays
	}
	if status == "True" {
		*conditions = nil
	}
	apimeta.RemoveStatusCondition(conditions, "Ready")
	*conditions = append(*conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionStatus(status), Reason: message.Reason(text), Message: text})
}

// absorb takes in decoded objects. One with no status keeps the status it had, and a bare status keeps the rest.
func (f *findings) absorb(part *bundle.Evidence, statusOnly bool) {
	for _, seen := range part.HelmReleases {
		known := f.release(bundle.Ref{Kind: "HelmRelease", Namespace: seen.Namespace, Name: seen.Name}, seen.Origin)
		if !statusOnly {
			seen.Namespace = known.Namespace
			known.ObjectMeta, known.Spec, known.Origin = seen.ObjectMeta, seen.Spec, seen.Origin
		}
		if len(seen.Status.Conditions) > 0 {
			known.Status = seen.Status
		}
	}
	for _, seen := range part.Resources {
		known := f.resource(bundle.Ref{Kind: seen.Kind, Namespace: seen.Namespace, Name: seen.Name}, seen.Origin)
		if !statusOnly {
			seen.Namespace = known.Namespace
			known.ObjectMeta, known.Spec, known.Origin = seen.ObjectMeta, seen.Spec, seen.Origin
		}
		if len(seen.Status.Conditions) > 0 {
			known.Status = seen.Status
		}
	}
	for _, seen := range part.Pods {
		if known := f.pod(bundle.Ref{Kind: "Pod", Namespace: seen.Namespace, Name: seen.Name}, seen.Origin); statusOnly {
			known.Status = seen.Status
		} else if seen.Status.Phase != "" {
			seen.Namespace = known.Namespace
			*known = *seen
		}
	}
	for _, seen := range part.Workloads {
		// A manifest says nothing of the counts that a row showed.
		known := f.workload(bundle.Ref{Kind: seen.Kind, Namespace: seen.Namespace, Name: seen.Name}, seen.Origin)
		if seen.Namespace = known.Namespace; seen.Origin.Partial && hasCounts(known) {
			known.ObjectMeta, known.Spec.Template = seen.ObjectMeta, seen.Spec.Template
		} else {
			*known = *seen
		}
	}
	for _, node := range part.Nodes {
		f.addNode(node)
	}
	for _, claim := range part.Claims {
		f.addClaim(claim)
	}
	for _, event := range part.Events {
		f.addEvent(event)
	}
	f.Services, f.Webhooks = append(f.Services, part.Services...), append(f.Webhooks, part.Webhooks...)
	f.Revisions, f.Secrets = append(f.Revisions, part.Revisions...), append(f.Secrets, part.Secrets...)
}

func (f *findings) evidence() *bundle.Evidence {
	f.HelmReleases, f.Resources, f.Pods, f.Workloads = f.releases.all, f.resources.all, f.pods.all, f.workloads.all
	f.Reads = slices.Compact(f.Reads)
	return &f.Evidence
}
