package cluster

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file lists the programs that run in a cluster, any of which may be a controller.

// Program is a long-running workload, or a pod that belongs to no workload.
type Program struct {
	*Object
	// Pods are those that exist. Spec is what they are made from.
	Pods []*Pod
	Spec *corev1.PodSpec
}

// programs holds lookups that are computed lazily, when a controller is first searched for.
type programs struct {
	all     func() []*Program
	grants  func() *kube.Grants
	records func(*bundle.Log) []record.Record
	// logging and writing return the programs whose log or role shows that they reconcile a kind. The key has no name.
	logging, writing func(kind Key) []*Program
	reconcileErrors  func(*Program) []Logged
	controllers      func(resource *Object) []Controller
}

func (ix *Index) indexPrograms() {
	ix.programs = programs{
		all: sync.OnceValue(ix.findPrograms), grants: sync.OnceValue(ix.readGrants),
		records: remembered(func(log *bundle.Log) []record.Record { return slices.Collect(record.Split(ix.Tail(log))) }),
		logging: remembered(ix.programsLogging), writing: remembered(ix.programsWriting),
		reconcileErrors: remembered(ix.findReconcileErrors), controllers: remembered(ix.findControllers),
	}
}

// remembered returns a function that calls compute once for each key.
func remembered[K comparable, V any](compute func(K) V) func(K) V {
	var known sync.Map
	return func(key K) V {
		once, _ := known.LoadOrStore(key, sync.OnceValue(func() V { return compute(key) }))
		return once.(func() V)()
	}
}

// findPrograms returns each long-running workload with its pods. Pods of Jobs and finished pods are left out.
func (ix *Index) findPrograms() (all []*Program) {
	byTop := map[*Object]*Program{}
	for _, o := range slices.Concat(ix.OfKind(kinds.Deployment), ix.OfKind(kinds.StatefulSet), ix.OfKind(kinds.DaemonSet)) {
		byTop[o] = &Program{Object: o, Spec: &o.Workload().Spec.Template.Spec}
		all = append(all, byTop[o])
	}
	for _, p := range ix.pods {
		if !p.Living() || p.Finished() || p.Ancestor(kinds.Job) != nil {
			continue
		}
		top := p.Top()
		if byTop[top] == nil {
			byTop[top] = &Program{Object: top}
			all = append(all, byTop[top])
		}
		byTop[top].Pods, byTop[top].Spec = append(byTop[top].Pods, p), p.Spec
	}
	return all
}

func (ix *Index) readGrants() *kube.Grants {
	grants := &kube.Grants{}
	for _, kind := range kinds.AccessRules {
		for _, o := range ix.OfKind(kind) {
			grants.Put(kind, o.Namespace, o.Name, o.Resource().Fields)
		}
	}
	return grants
}

// IsScaledToZero reports whether the object is a Deployment or a StatefulSet that wants no pod.
func (o *Object) IsScaledToZero() bool {
	w := o.Workload()
	wantsNoPod := w != nil && w.Spec.Replicas != nil && *w.Spec.Replicas == 0
	return wantsNoPod && o.Top() == o
}

// IsUp reports whether any pod of a program is Ready, and not merely between two crashes.
func (ix *Index) IsUp(program *Program) bool {
	if len(program.Pods) == 0 && !ix.Complete(kinds.Pod.Plural, program.Namespace) {
		ready, _ := program.Replicas()
		return ready > 0
	}
	return slices.ContainsFunc(program.Pods, func(p *Pod) bool { return p.Ready() && !slices.ContainsFunc(p.Containers, ix.Crashing) })
}

var (
	watchVariable = lazy.Regexp(`^((\w+_)?WATCH(ED)?_NAMESPACES?|NAMESPACES?_TO_WATCH|STRIMZI_NAMESPACE)$`)
	watchFlag     = lazy.Regexp(`^--?watch-?namespaces?=(.+)`)
)

// Watches reports whether a controller watches a namespace, which it does unless a setting limits it to others.
// namespace is empty for a cluster-scoped resource.
func (p *Program) Watches(namespace string) bool {
	watched, _ := p.WatchedNamespaces()
	return len(watched) == 0 || namespace == "" || slices.Contains(watched, namespace)
}

// WatchedNamespaces returns the namespaces to which a variable or a flag limits a controller, and that setting's name.
func (p *Program) WatchedNamespaces() (namespaces []string, setting string) {
	for _, c := range p.Spec.Containers {
		for _, variable := range c.Env {
			from := variable.ValueFrom
			switch {
			case !strings.Contains(variable.Name, "NAMESPACE") || !watchVariable.MatchString(variable.Name):
			case from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
				return []string{p.Namespace}, variable.Name
			case namespaceList.MatchString(variable.Value):
				return strings.Split(variable.Value, ","), variable.Name
			}
		}
		for _, arg := range slices.Concat(c.Command, c.Args) {
			if m := watchFlag.FindStringSubmatch(arg); m != nil && namespaceList.MatchString(m[1]) {
				return strings.Split(m[1], ","), strings.TrimSuffix(arg, "="+m[1])
			}
		}
	}
	return nil, ""
}

var namespaceList = lazy.Regexp(`^[-a-z0-9]+(,[-a-z0-9]+)*$`)
