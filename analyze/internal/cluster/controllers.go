package cluster

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file finds the controller that reconciles a custom resource.

// Program is a long-running workload, or a pod that has none.
type Program struct {
	*Object
	// Pods are those that exist. Spec is what they are made from.
	Pods []*Pod
	Spec *corev1.PodSpec
}

// Controller is a program that reconciles a resource.
type Controller struct {
	*Program
	// Why says in a clause how that is known. Guessed is set if only its name says so.
	Why     string
	Guessed bool
}

// programs holds what is worked out only when a controller is first looked for.
type programs struct {
	all     func() []*Program
	grants  func() *kube.Grants
	records func(*bundle.Log) []record.Record
	// logging and writing return the programs whose log or role shows that they reconcile a kind. The key has no name.
	logging, writing func(kind Key) []*Program
}

func (ix *Index) indexPrograms() {
	ix.programs = programs{
		all: sync.OnceValue(ix.findPrograms), grants: sync.OnceValue(ix.readGrants),
		records: remembered(func(log *bundle.Log) []record.Record { return slices.Collect(record.Split(ix.Tail(log))) }),
		logging: remembered(ix.programsLogging), writing: remembered(ix.programsWriting),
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

// helperName matches the parts of an operator that reconcile none of its resources.
var helperName = lazy.Regexp(`webhook|cainjector|admission|exporter|dashboard|-ui$`)

// ControllersOf returns the programs that may reconcile a custom resource. It goes by their logs, then by their roles,
// then by the marks on the resource and its children, and last by their names. The first sign that any program has decides,
// and the later ones only choose among those programs.
func (ix *Index) ControllersOf(resource *Object) (controllers []Controller) {
	kind := Key{resource.Group, bundle.Ref{Kind: resource.Kind}}
	kindHere := Key{resource.Group, bundle.Ref{Kind: resource.Kind, Namespace: resource.Namespace}}
	logging, writing, marks := ix.programs.logging(kind), ix.programs.writing(kindHere), ix.marksOn(resource)
	signs := []struct {
		has func(*Program) bool
		Controller
	}{
		{func(p *Program) bool { return slices.Contains(logging, p) }, Controller{Why: "its log names the kind " + resource.Kind}},
		{func(p *Program) bool { return slices.Contains(writing, p) }, Controller{Why: "its service account may update " + resource.Read()}},
		{func(p *Program) bool { return slices.ContainsFunc(marks, p.isCalled) }, Controller{Why: "it is named as the manager of " + resource.Name + " or of its objects"}},
		{func(p *Program) bool { return p.isNamedAfter(resource) }, Controller{Why: "its name suggests that", Guessed: true}},
	}
	var found Controller
	pool := list.Where(ix.programs.all(), func(p *Program) bool { return !p.isMadeBy(kind) })
	for _, sign := range signs {
		// A name alone never rules out a program that a better sign has found.
		if sign.Guessed && found.Why != "" {
			break
		}
		if matching := list.Where(pool, sign.has); len(matching) > 0 {
			pool, found = matching, cmp.Or(found, sign.Controller)
		}
	}
	if found.Why == "" {
		return nil
	}
	pool = preferring(pool, func(p *Program) bool { return !helperName.MatchString(p.WorkloadName()) })
	if found.Guessed {
		// What an operator deploys often has the operator's name in its image.
		pool = preferring(pool, func(p *Program) bool { return !p.Owner.IsCustom() })
	} else {
		// Each test may run its own copy of an operator, beside its resources.
		pool = preferring(pool, func(p *Program) bool { return p.Namespace == resource.Namespace })
	}
	for _, found.Program = range pool {
		controllers = append(controllers, found)
	}
	return controllers
}

// preferring returns the programs that pass a test, or all of them if none does.
func preferring(programs []*Program, passes func(*Program) bool) []*Program {
	if preferred := list.Where(programs, passes); len(preferred) > 0 {
		return preferred
	}
	return programs
}

// isMadeBy reports whether a resource of a kind owns the program. A database's pods may write to its resource too.
func (p *Program) isMadeBy(kind Key) bool {
	for owner := range p.Lineage() {
		if owner.Group == kind.Group && owner.Kind == kind.Kind {
			return true
		}
	}
	return false
}

func (ix *Index) programsLogging(kind Key) []*Program {
	stem := strings.TrimSuffix(kind.Kind, "y")
	showsKind := func(log *bundle.Log) bool {
		mayShow := strings.Contains(log.Text, stem) || strings.Contains(log.Text, strings.ToLower(stem))
		return mayShow && slices.ContainsFunc(ix.Records(log), func(r record.Record) bool { return isOfController(r, kind) })
	}
	return list.Where(ix.programs.all(), func(p *Program) bool {
		return slices.ContainsFunc(p.Pods, func(pod *Pod) bool { return slices.ContainsFunc(ix.Logs(pod), showsKind) })
	})
}

// programsWriting leaves out the accounts that may write anything, and prefers those that may write the status.
func (ix *Index) programsWriting(kind Key) []*Program {
	target := kube.Target{Group: kind.Group, Plural: ix.pluralOf(kind), Namespace: kind.Namespace}
	writers := ix.programs.grants().Writers(target)
	running := func(needsStatus bool) []*Program {
		return list.Where(ix.programs.all(), func(p *Program) bool {
			account := kube.Account{Namespace: p.Namespace, Name: cmp.Or(p.Spec.ServiceAccountName, "default")}
			return p.Whole() && slices.ContainsFunc(writers, func(w kube.Writer) bool { return w.Account == account && w.Named && (w.Status || !needsStatus) })
		})
	}
	if ofStatus := running(true); len(ofStatus) > 0 {
		return ofStatus
	}
	return running(false)
}

// pluralOf takes a kind's plural from the name of its CRD, or else guesses it.
func (ix *Index) pluralOf(kind Key) string {
	read := kind.Read()
	if ix.Living(KeyOf(kinds.CRD, "", read)) == nil {
		if i := slices.IndexFunc(ix.OfKind(kinds.CRD), func(crd *Object) bool { return kind.IsListedBy(crd.Name) }); i >= 0 {
			read = ix.OfKind(kinds.CRD)[i].Name
		}
	}
	plural, _, _ := strings.Cut(read, ".")
	return plural
}

// commonManager matches the field managers that many programs share. Every kubebuilder project calls its program "manager".
var commonManager = lazy.Regexp(`^(|manager|controller|operator|main|app|server|Helm|kube-controller-manager|kubectl.*)$`)

// marksOn returns the names of those who wrote a resource's status, or who manage its children.
func (ix *Index) marksOn(resource *Object) (marks []string) {
	for _, entry := range resource.Meta.ManagedFields {
		if entry.Subresource == "status" {
			marks = append(marks, entry.Manager)
		}
	}
	for _, child := range ix.Children(resource) {
		marks = append(marks, child.Label("app.kubernetes.io/managed-by"))
		for _, entry := range child.Meta.ManagedFields {
			if entry.Subresource == "" {
				marks = append(marks, entry.Manager)
			}
		}
	}
	return slices.DeleteFunc(marks, commonManager.MatchString)
}

// isCalled reports whether a manager's name is that of the program, of its command or of its image.
func (p *Program) isCalled(manager string) bool {
	return hasWords(p.Name, manager) || slices.ContainsFunc(p.Spec.Containers, func(c corev1.Container) bool {
		repository, _, _ := strings.Cut(path.Base(c.Image), ":")
		return repository == manager || len(c.Command) > 0 && path.Base(c.Command[0]) == manager
	})
}

var controllerName = lazy.Regexp(`operator|controller|manager|reconciler`)

// isNamedAfter guesses by name: "widget-operator" and "acme-controller" may both reconcile a Widget in the group acme.test.
func (p *Program) isNamedAfter(resource *Object) bool {
	if word := resource.Fields().Custom().Operator; word != "" {
		return strings.Contains(p.Name, word) || slices.ContainsFunc(p.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Image, word) })
	}
	product, _, _ := strings.Cut(resource.Group, ".")
	kind := strings.ToLower(resource.Kind)
	isNamesake := hasWords(p.Name, kind) || hasWords(p.Name, kind+"s") || hasWords(p.Name, product)
	return isNamesake && controllerName.MatchString(p.Name)
}

// hasWords reports whether a name contains some words whole: "acme-db-operator" has "db-operator", and not "b-op".
func hasWords(name, words string) bool { return strings.Contains("-"+name+"-", "-"+words+"-") }

// IsScaledToZero reports whether the object is a Deployment or a StatefulSet that wants no pod.
func (o *Object) IsScaledToZero() bool {
	w := o.Workload()
	return w != nil && o.Top() == o && w.Spec.Replicas != nil && *w.Spec.Replicas == 0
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
	watchVariable = lazy.Regexp(`^(\w+_)?WATCH(ED)?_NAMESPACES?$`)
	watchFlag     = lazy.Regexp(`^--?watch-?namespaces?=(.+)`)
)

// WatchedNamespaces returns the namespaces to which a variable or a flag limits a controller, and that setting's name.
func (p *Program) WatchedNamespaces() (namespaces []string, setting string) {
	for _, c := range p.Spec.Containers {
		for _, variable := range c.Env {
			from := variable.ValueFrom
			switch {
			case !watchVariable.MatchString(variable.Name):
			case from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
				return []string{p.Namespace}, variable.Name
			case namespaceList.MatchString(variable.Value):
				return strings.Split(variable.Value, ","), variable.Name
			}
		}
		for _, arg := range c.Args {
			if m := watchFlag.FindStringSubmatch(arg); m != nil && namespaceList.MatchString(m[1]) {
				return strings.Split(m[1], ","), strings.TrimSuffix(arg, "="+m[1])
			}
		}
	}
	return nil, ""
}

var namespaceList = lazy.Regexp(`^[-a-z0-9]+(,[-a-z0-9]+)*$`)
