package cluster

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file finds the controller that reconciles a custom resource.

// Controller is a program that reconciles a resource.
type Controller struct {
	*Program
	// Why is a clause that says how the program is known to be the controller. Guessed is set if only its name suggests
	// it.
	Why     string
	Guessed bool
}

// helperName matches the parts of an operator that reconcile none of its resources.
var helperName = lazy.Regexp(`webhook|cainjector|admission|exporter|dashboard|-ui$`)

// ControllersOf returns the programs that may reconcile a custom resource. The slice must not be changed.
func (ix *Index) ControllersOf(resource *Object) []Controller {
	return ix.programs.controllers(resource)
}

// findControllers finds the controllers of a resource. Each test may run its own copy of an operator, so a program that
// watches only other namespaces counts only if there is no firm evidence for any other program.
func (ix *Index) findControllers(resource *Object) []Controller {
	pool := list.Where(ix.programs.all(), func(p *Program) bool { return !p.isMadeBy(resource.Key) })
	watching := list.Where(pool, func(p *Program) bool { return p.Watches(resource.Namespace) })
	found := ix.controllersAmong(watching, resource)
	if isSure := len(found) > 0 && !found[0].Guessed; isSure || len(watching) == len(pool) {
		return found
	}
	others := ix.controllersAmong(pool, resource)
	if len(found) > 0 && found[0].isBeside(resource) && !others[0].isBeside(resource) {
		return found
	}
	return others
}

// controllersAmong picks a resource's controllers from a pool of programs. It tries their logs, then their RBAC roles,
// then the managers named on the resource and its children, and last their names. The first kind of evidence that
// matches any program decides, and the later kinds only narrow down those matches.
func (ix *Index) controllersAmong(pool []*Program, resource *Object) (controllers []Controller) {
	kind := Key{resource.Group, bundle.Ref{Kind: resource.Kind}}
	kindHere := Key{resource.Group, bundle.Ref{Kind: resource.Kind, Namespace: resource.Namespace}}
	logging, writing, marks := ix.programs.logging(kind), ix.programs.writing(kindHere), ix.marksOn(resource)
	// This test's copy of the operator may have crashed or be scaled to zero, and so have no log. Another test's copy
	// must not win just because it has one.
	pool = withoutOtherCopies(pool, slices.Concat(logging, writing), resource)
	signs := []struct {
		has func(*Program) bool
		Controller
	}{
		{func(p *Program) bool { return slices.Contains(logging, p) }, Controller{Why: "its log names the kind " + resource.Kind}},
		{func(p *Program) bool { return slices.Contains(writing, p) }, Controller{Why: "its service account may update " + resource.Read()}},
		{func(p *Program) bool { return slices.ContainsFunc(marks, p.isCalled) }, Controller{Why: "it is named as the manager of " + resource.Name + " or of its objects"}},
		{func(p *Program) bool { return ix.logsErrorAbout(p, resource) }, Controller{Why: "its log names " + resource.Title()}},
		{func(p *Program) bool { return p.isNamedAfter(resource) }, Controller{Why: "its name suggests that", Guessed: true}},
	}
	var found Controller
	for _, sign := range signs {
		// A name alone never rules out a program that better evidence has found.
		if found.Why != "" && (sign.Guessed || len(pool) == 1) {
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
		pool = withoutOtherCopies(pool, pool, resource)
	} else {
		pool = preferring(pool, func(p *Program) bool { return p.isBeside(resource) })
	}
	for _, found.Program = range pool {
		controllers = append(controllers, found)
	}
	return controllers
}

// isBeside reports whether a program runs in a resource's namespace, or in one named after it, such as "shop-system"
// for "shop".
func (p *Program) isBeside(resource *Object) bool {
	return strings.HasPrefix(p.Namespace+"-", resource.Namespace+"-")
}

// withoutOtherCopies drops each program that runs elsewhere, if one of the candidates has the same name and runs beside
// the resource.
func withoutOtherCopies(pool, candidates []*Program, resource *Object) []*Program {
	near := list.Where(candidates, func(p *Program) bool { return p.isBeside(resource) && slices.Contains(pool, p) })
	return list.Where(pool, func(p *Program) bool {
		return p.isBeside(resource) || !slices.ContainsFunc(near, func(own *Program) bool { return own.Name == p.Name })
	})
}

// logsErrorAbout reports whether a program's log has an error that spells out a resource with its namespace or its kind.
// A child often has the name of its resource, so an error that gives that name to another kind does not count.
func (ix *Index) logsErrorAbout(p *Program, resource *Object) bool {
	isOfAnotherKind := func(name record.Name) bool {
		return name.Name == resource.Name && name.Namespace != "" && kinds.Spelled(strings.ToLower(name.Kind)) != nil
	}
	return slices.ContainsFunc(ix.programs.reconcileErrors(p), func(l Logged) bool {
		if !ix.isAbout(l.Record, resource.Key) {
			return false
		}
		words := wordsOf(l.Record)
		for _, field := range l.Fields {
			words = append(words, field.Key)
		}
		isPlaced := slices.Contains(words, resource.Namespace) && !slices.ContainsFunc(record.Names(l.Record), isOfAnotherKind)
		return isPlaced || slices.ContainsFunc(words, resource.isKindWord) || strings.Contains(l.Text(), resource.Kind+".")
	})
}

// mostWords bounds the work on a record that logs a whole object.
const mostWords = 200

func wordsOf(r record.Record) []string {
	text := r.Text()
	for _, field := range r.Fields {
		text += " " + field.Value
	}
	return namePart.FindAllString(text, mostWords)
}

// findReconcileErrors returns the errors in a program's log that look like a controller's. It skips Kubernetes' own
// programs, which reconcile no custom resources.
func (ix *Index) findReconcileErrors(p *Program) []Logged {
	if p.IsInfrastructure() || p.Owner.IsCustom() {
		return nil
	}
	isNamedLikeOne := controllerName.MatchString(p.Name)
	return ix.LoggedBy(p.Pods, func(r record.Record) bool {
		return isReconcileError(r) && (isNamedLikeOne || reconcileWord.MatchString(r.Text()))
	})
}

// reconcileWord tells a controller's error about a resource from that of a program which only reads it.
var reconcileWord = lazy.Regexp(`(?i)reconcil|\bsync|handler|requeu|finaliz|event processing`)

// preferring returns the programs that pass a test, or all of them if none does.
func preferring(programs []*Program, passes func(*Program) bool) []*Program {
	if preferred := list.Where(programs, passes); len(preferred) > 0 {
		return preferred
	}
	return programs
}

// isMadeBy reports whether a resource of the given kind owns the program. Such a program is not the controller, even if
// it may write to the resource, as a database's pods may.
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

// programsWriting returns the programs whose service account may update a kind. It leaves out accounts that may write
// anything, and prefers those that may write the status.
func (ix *Index) programsWriting(kind Key) []*Program {
	target := kube.Target{Group: kind.Group, Plural: ix.pluralOf(kind), Namespace: kind.Namespace}
	writers := ix.programs.grants().Writers(target)
	running := func(needsStatus bool) []*Program {
		return list.Where(ix.programs.all(), func(p *Program) bool {
			account := kube.Account{Namespace: p.Namespace, Name: cmp.Or(p.Spec.ServiceAccountName, "default")}
			return p.Whole() && slices.ContainsFunc(writers, func(w kube.Writer) bool {
				mayWriteEnough := w.Status || !needsStatus
				return w.Account == account && w.Named && mayWriteEnough
			})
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

// marksOn returns the managers that wrote a resource's status or its children, from managedFields and the managed-by
// label.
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
