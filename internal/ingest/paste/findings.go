package paste

import (
	"cmp"
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/combine"
)

// findings is the evidence so far, with one record for each object however often the text shows it.
type findings struct {
	bundle.Evidence
	releases  registry[*bundle.HelmRelease]
	resources registry[*bundle.Resource]
	pods      registry[*bundle.Pod]
	workloads registry[*bundle.Workload]
	// sightings counts the times that the text showed an object.
	sightings int
	// helmTarget is the release that the last helm command named.
	helmTarget bundle.Ref
	// customRows are the custom resources that have appeared only in a table row.
	customRows map[*bundle.Resource]bool
}

func newFindings() *findings {
	return &findings{customRows: map[*bundle.Resource]bool{}}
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
		lacksNamespace, isOnlyOne := known.GetNamespace() == "" || ref.Namespace == "", len(r.byName[key]) == 1
		if known.GetNamespace() == ref.Namespace || lacksNamespace && isOnlyOne {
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

// namespaceOf returns the namespace of the only object of a name, or "".
func (r *registry[T]) namespaceOf(kind, name string) string {
	if known := r.byName[kind+"/"+name]; len(known) == 1 {
		return known[0].GetNamespace()
	}
	return ""
}

// sighted counts one more appearance of an object, and moves the origin of its record to the latest line that shows it.
func (f *findings) sighted(known *bundle.Origin, now bundle.Origin) {
	f.sightings++
	known.Line = max(known.Line, now.Line)
}

func (f *findings) release(ref bundle.Ref, origin bundle.Origin) *bundle.HelmRelease {
	release := f.releases.obtain(ref, func() *bundle.HelmRelease { return &bundle.HelmRelease{Origin: origin} })
	f.sighted(&release.Origin, origin)
	if origin.Subject.Name == "" {
		release.Origin.Subject = bundle.Ref{} // this line has the HelmRelease's own name
	}
	return release
}

// resource returns the record of a resource, and creates it if needed. apiVersion is "" if the text does not show it.
func (f *findings) resource(apiVersion string, ref bundle.Ref, origin bundle.Origin) *bundle.Resource {
	typ := metav1.TypeMeta{APIVersion: apiVersion, Kind: ref.Kind}
	if kinds.Of(apiVersion, ref.Kind) == nil {
		ref.Kind += ".custom" // a row may not show the group
	}
	resource := f.resources.obtain(ref, func() *bundle.Resource { return &bundle.Resource{TypeMeta: typ, Origin: origin} })
	f.sighted(&resource.Origin, origin)
	return resource
}

func (f *findings) pod(ref bundle.Ref, origin bundle.Origin) *bundle.Pod {
	pod := f.pods.obtain(ref, func() *bundle.Pod { return &bundle.Pod{Origin: origin} })
	f.sighted(&pod.Origin, origin)
	return pod
}

func (f *findings) workload(ref bundle.Ref, origin bundle.Origin) *bundle.Workload {
	workload := f.workloads.obtain(ref, func() *bundle.Workload {
		return &bundle.Workload{TypeMeta: metav1.TypeMeta{Kind: ref.Kind}, Origin: origin}
	})
	f.sighted(&workload.Origin, origin)
	return workload
}

// add merges in objects of the kinds that have no registry. If such an object appears twice, analysis picks the later record.
func (f *findings) add(part bundle.Evidence) {
	f.sightings++
	combine.Merge(&f.Evidence, &part)
}

func (f *findings) addEvent(event *bundle.Event) {
	f.add(bundle.Evidence{Events: []*bundle.Event{event}})
}

// setReady records a Ready condition that was read from a row or a sentence.
func (f *findings) setReady(ref bundle.Ref, status, text string, suspended bool, origin bundle.Origin) {
	var conditions *[]metav1.Condition
	if ref.Kind == "HelmRelease" {
		release := f.release(ref, origin)
		conditions, release.Spec.Suspend = &release.Status.Conditions, release.Spec.Suspend || suspended
	} else {
		resource := f.resource("", ref, origin)
		resource.Fields = nil // an earlier status
		conditions, resource.Spec.Suspend = &resource.Status.Conditions, resource.Spec.Suspend || suspended
	}
	known := apimeta.FindStatusCondition(*conditions, "Ready")
	repeats := known != nil && string(known.Status) == status && strings.HasPrefix(known.Message, strings.TrimSuffix(text, "..."))
	if status == "" || repeats {
		return // the fuller record stays
	}
	if status == "True" {
		*conditions = nil
	}
	apimeta.RemoveStatusCondition(conditions, "Ready")
	*conditions = append(*conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionStatus(status), Reason: message.Reason(text), Message: text})
}

// absorb merges decoded objects into their records. An object without a status leaves the recorded status in place.
// If statusOnly is set, only the status is replaced.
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
		known := f.resource(seen.APIVersion, bundle.Ref{Kind: seen.Kind, Namespace: seen.Namespace, Name: seen.Name}, seen.Origin)
		if !statusOnly {
			seen.Namespace = known.Namespace
			known.ObjectMeta, known.Spec, known.Origin = seen.ObjectMeta, seen.Spec, seen.Origin
		}
		if len(seen.Status.Conditions) > 0 || seen.Fields["status"] != nil {
			known.Status, known.Fields = seen.Status, seen.Fields
			delete(f.customRows, known)
		} else if spec := seen.Fields["spec"]; spec != nil && known.Kind == kinds.Application.Name {
			application{known}.withFields().Fields["spec"] = spec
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
		// A manifest has no status, so keep the replica counts that a table row showed.
		known := f.workload(bundle.Ref{Kind: seen.Kind, Namespace: seen.Namespace, Name: seen.Name}, seen.Origin)
		if seen.Namespace = known.Namespace; seen.Origin.Partial && hasCounts(known) {
			known.ObjectMeta, known.Spec.Template = seen.ObjectMeta, seen.Spec.Template
		} else {
			*known = *seen
		}
	}
	part.HelmReleases, part.Resources, part.Pods, part.Workloads = nil, nil, nil, nil
	if ShowsAnything(part) {
		f.sightings++
	}
	combine.Merge(&f.Evidence, part)
}

func (f *findings) evidence() *bundle.Evidence {
	f.HelmReleases, f.Resources, f.Pods, f.Workloads = f.releases.all, f.resources.all, f.pods.all, f.workloads.all
	f.Reads = slices.Compact(f.Reads)
	return &f.Evidence
}
