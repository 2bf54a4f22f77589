package view

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

// This file makes the objects that an input does not store, but implies.

const metricsGroup = metricsv1beta1.GroupName

// deriveWith makes the resource generate its objects on first use. The function each must call add for every object.
func (r *Resource) deriveWith(each func(add func(object metav1.Object))) {
	r.derive = sync.OnceValue(func() []*stored.Object {
		var packer stored.Packer
		each(func(object metav1.Object) {
			packer.Add(&stored.Object{Namespace: object.GetNamespace(), Name: object.GetName()}, codec.EncodeLine(object))
		})
		return slices.SortedFunc(slices.Values(packer.Objects()), compareNames)
	})
}

// addImplied makes up Namespaces and CRDs from the other objects if they were not collected. People list those two
// kinds to find their way around a cluster.
func (c *Cluster) addImplied() {
	if r := c.of(kinds.Namespace); !r.isHeld() {
		r.caveat = "namespaces were not collected: these are the names of those that have objects in the input"
		r.deriveWith(c.impliedNamespaces)
	}
	if r := c.of(kinds.CRD); !r.isHeld() {
		r.caveat = "CRDs were not collected: these are the names of the custom kinds that were"
		r.deriveWith(c.impliedDefinitions)
	}
}

func (c *Cluster) impliedNamespaces(add func(metav1.Object)) {
	names := map[string]bool{}
	for _, r := range c.Resources {
		for _, object := range r.objects {
			names[object.Namespace] = true
		}
	}
	delete(names, "")
	for name := range names {
		add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
}

// impliedDefinition has the fields of a CRD that discovery shows too.
type impliedDefinition struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
}

// impliedDefinitions makes up a CRD for each custom kind that the evidence has objects of.
func (c *Cluster) impliedDefinitions(add func(metav1.Object)) {
	for _, r := range c.Resources {
		if !r.IsCustom || !r.isHeld() {
			continue
		}
		spec := apiextensionsv1.CustomResourceDefinitionSpec{
			Group: r.Group, Scope: apiextensionsv1.ClusterScoped,
			Names:    apiextensionsv1.CustomResourceDefinitionNames{Kind: r.Kind, Plural: r.Name, Singular: r.SingularName, ShortNames: r.ShortNames, Categories: r.Categories},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: r.Version, Served: true}},
		}
		if r.Namespaced {
			spec.Scope = apiextensionsv1.NamespaceScoped
		}
		add(&impliedDefinition{metav1.ObjectMeta{Name: r.QualifiedName()}, spec})
	}
}

// addMetrics serves the last measurement of each node and pod, unless the input has the objects of the metrics API themselves.
func (c *Cluster) addMetrics(usage []bundle.Usage) {
	nodes, pods := map[bundle.Ref]bundle.Usage{}, map[bundle.Ref]bundle.Usage{}
	for _, u := range usage {
		latest, ref := pods, bundle.Ref{Namespace: u.Namespace, Name: u.Pod}
		if u.Pod == "" {
			latest, ref = nodes, bundle.Ref{Name: u.Node}
		}
		// A measurement that lacks CPU or memory is skipped, because kubectl top would print the missing figure as
		// zero.
		if u.MilliCPU != nil && u.MemoryBytes != nil && !u.Time.Before(latest[ref].Time) {
			latest[ref] = u
		}
	}
	c.addMeasured(kinds.Node, readname.NodeUsage, nodes)
	c.addMeasured(kinds.Pod, readname.PodUsage, pods)
}

// addMeasured serves the latest usage of pods or nodes as metrics, so that kubectl top works.
func (c *Cluster) addMeasured(kind *kinds.Kind, read string, latest map[bundle.Ref]bundle.Usage) {
	r, measured := c.Resource(metricsGroup, kind.Plural), c.of(kind)
	r.Version = metricsv1beta1.SchemeGroupVersion.Version
	r.reads = slices.DeleteFunc(c.listsOf(read), succeeded)
	if len(r.reads) == 0 && len(latest) > 0 {
		r.reads = measured.reads // the metrics cover the same namespaces as the list of pods or nodes
	}
	if len(r.objects) > 0 || len(latest) == 0 {
		return
	}
	r.deriveWith(func(add func(metav1.Object)) {
		for _, object := range measured.objects {
			if u, found := latest[bundle.Ref{Namespace: object.Namespace, Name: object.Name}]; found {
				add(metricsOf(measured.decode(object), u))
			}
		}
	})
}

// wholePod is the container name in the metrics of a pod with several containers, since only their sum was stored.
const wholePod = "(all)"

// metricsOf builds the metrics of one node or pod. Usage is known only for a whole pod, so a pod has one entry.
func metricsOf(measured Object, u bundle.Usage) metav1.Object {
	meta := metav1.ObjectMeta{Namespace: u.Namespace, Name: measured.Text("metadata.name"), Labels: map[string]string{}}
	for key, value := range measured.Part("metadata.labels") {
		meta.Labels[key], _ = value.(string)
	}
	usage := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(*u.MilliCPU, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(*u.MemoryBytes, resource.BinarySI),
	}
	if u.Pod == "" {
		return &metricsv1beta1.NodeMetrics{ObjectMeta: meta, Timestamp: metav1.NewTime(u.Time), Usage: usage}
	}
	container := metricsv1beta1.ContainerMetrics{Name: wholePod, Usage: usage}
	if containers := measured.Parts("spec.containers"); len(containers) == 1 {
		container.Name = containers[0].Text("name")
	}
	return &metricsv1beta1.PodMetrics{ObjectMeta: meta, Timestamp: metav1.NewTime(u.Time), Containers: []metricsv1beta1.ContainerMetrics{container}}
}
