package analyze

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/message"
)

const (
	fluxNameLabel      = "helm.toolkit.fluxcd.io/name"
	fluxNamespaceLabel = "helm.toolkit.fluxcd.io/namespace"
)

// linkOwners ties objects to their owners: by ownerReferences, and for deleted ones by the events that created them.
func (q *inquiry) linkOwners() {
	for _, ref := range sortedRefs(q.objects) {
		o := q.objects[ref]
		if o.meta == nil {
			continue
		}
		for _, owner := range o.meta.OwnerReferences {
			if owner.Kind != "Node" && (o.owner == nil || owner.Controller != nil && *owner.Controller) {
				o.owner = q.object(Ref{Kind: owner.Kind, Namespace: ref.Namespace, Name: owner.Name})
			}
		}
	}
	for _, ref := range sortedRefs(q.events) {
		if !isWorkloadKind(ref.Kind) && ref.Kind != "PersistentVolumeClaim" {
			continue
		}
		creator := q.object(ref)
		for _, e := range q.events[ref] {
			if made, ok := message.Created(e.Message); ok {
				if child := q.object(Ref{Kind: made.Kind, Namespace: ref.Namespace, Name: made.Name}); child.owner == nil && child != creator {
					child.owner = creator
				}
			}
		}
	}
}

// Generated suffixes use an alphabet without vowels, which tells them from words.
var generatedNames = []struct {
	child  string
	owners []string
	shape  *regexp.Regexp
}{
	{"ReplicaSet", []string{"Deployment"}, regexp.MustCompile(`^(.+)-[bcdfghjklmnpqrstvwxz2456789]{5,10}$`)},
	{"Job", []string{"CronJob"}, regexp.MustCompile(`^(.+)-\d{8}$`)},
	{"Pod", []string{"ReplicaSet", "DaemonSet", "Job"}, regexp.MustCompile(`^(.+)-[bcdfghjklmnpqrstvwxz2456789]{5}$`)},
	{"Pod", []string{"Deployment"}, regexp.MustCompile(`^(.+)-[bcdfghjklmnpqrstvwxz2456789]{5,10}-[bcdfghjklmnpqrstvwxz2456789]{5}$`)},
	{"Pod", []string{"StatefulSet"}, regexp.MustCompile(`^(.+)-\d+$`)},
}

// linkByName gives an object whose metadata was not captured the known owner that its name was generated from.
func (q *inquiry) linkByName(o *object) {
	for _, generated := range generatedNames {
		if o.owner != nil || o.whole() || generated.child != o.ref.Kind {
			continue
		}
		if m := generated.shape.FindStringSubmatch(o.ref.Name); m != nil {
			for _, kind := range generated.owners {
				if owner := q.objects[Ref{Kind: kind, Namespace: o.ref.Namespace, Name: m[1]}]; owner != nil {
					o.owner = owner
				}
			}
		}
	}
}

// attribute gives every object its unit: by marks and inventories first, by guesses last.
func (q *inquiry) attribute() {
	for _, u := range q.units {
		for _, ref := range q.listedObjects(u) {
			if o := q.object(ref); o.unit == nil || u.ref.Kind != "Kustomization" {
				o.unit = u
			}
		}
	}
	refs := sortedRefs(q.objects)
	for _, ref := range refs {
		o := q.objects[ref]
		q.linkByName(o)
		// Marks beat lists: a release that failed on an ownership conflict lists what another owns.
		if u := q.markedUnit(o); u != nil {
			o.unit = u
		}
	}
	for _, ref := range refs {
		q.objects[ref].inherit()
	}
	q.guessOwners(refs)
	q.addWorkloadUnits()
	for _, ref := range refs {
		if o := q.objects[ref]; o.unit != nil && o.unit.ref != ref || o.unit != nil && !o.unit.isRelease() {
			o.unit.objects = append(o.unit.objects, o)
		}
	}
	for _, p := range q.pods {
		if p.inherit(); p.unit != nil {
			p.unit.pods = append(p.unit.pods, p)
		}
	}
}

func (o *object) inherit() {
	for _, link := range o.lineage() {
		if o.unit == nil && link.unit != nil {
			o.unit, o.guessed = link.unit, link.guessed
		}
	}
}

// markedUnit returns the unit that an object's labels or annotations name.
func (q *inquiry) markedUnit(o *object) *unit {
	if o.meta == nil {
		return nil
	}
	labels := o.meta.Labels
	for _, u := range []*unit{
		q.unitByRef[Ref{Kind: "HelmRelease", Namespace: labels[fluxNamespaceLabel], Name: labels[fluxNameLabel]}],
		q.byRelease[helmMark(o)],
		q.unitByRef[Ref{Kind: "Kustomization", Namespace: labels["kustomize.toolkit.fluxcd.io/namespace"], Name: labels["kustomize.toolkit.fluxcd.io/name"]}],
	} {
		if u != nil && !u.remote && u.ref != o.ref {
			return u
		}
	}
	return nil
}

func helmMark(o *object) Ref {
	return Ref{Kind: "Release", Namespace: o.annotation("meta.helm.sh/release-namespace"), Name: o.annotation("meta.helm.sh/release-name")}
}

// listedObjects returns what a unit's inventory, Helm revisions and failure messages say it deploys.
func (q *inquiry) listedObjects(u *unit) []Ref {
	if u.remote {
		return nil
	}
	refs := slices.Clone(u.inventory)
	for _, revision := range u.revisions {
		for _, rendered := range revision.Objects {
			refs = append(refs, u.locate(rendered.Ref))
		}
		for _, hook := range revision.Hooks {
			refs = append(refs, u.locate(hook.Ref))
		}
	}
	u.hasListing = len(refs) > 0
	if u.state == stateReady || u.ref.Kind == "Kustomization" { // a health check can name what others deploy
		return refs
	}
	for _, condition := range u.conditions {
		refs = append(refs, u.namedIn(condition.Message)...)
	}
	for _, e := range u.events {
		refs = append(refs, u.namedIn(e.Message)...)
	}
	return refs
}

// guessOwners gives leftover workloads and pods to the release that their labels, name or namespace suggest.
func (q *inquiry) guessOwners(refs []Ref) {
	inNamespace := map[string][]*unit{}
	deploys := map[*unit]bool{}
	for _, u := range q.units {
		if !u.remote && u.state != stateUnseen && u.ref.Kind != "Kustomization" {
			inNamespace[u.release.Namespace] = append(inNamespace[u.release.Namespace], u)
		}
	}
	for _, o := range q.objects {
		deploys[o.unit] = deploys[o.unit] || isWorkloadKind(o.ref.Kind)
	}
	for _, ref := range refs {
		o := q.objects[ref]
		if o.unit == nil && o.top() == o && (isWorkloadKind(ref.Kind) || ref.Kind == "Pod" || ref.Kind == "PersistentVolumeClaim") {
			candidates := inNamespace[ref.Namespace]
			if ref.Namespace == "" && len(q.units) == 1 {
				candidates = q.units
			} else if len(candidates) == 0 {
				candidates = inNamespace[""]
			}
			o.unit, o.guessed = guessOwner(o, candidates, deploys)
		}
	}
	for _, ref := range refs {
		q.objects[ref].inherit()
	}
}

func guessOwner(o *object, candidates []*unit, deploys map[*unit]bool) (owner *unit, guessed bool) {
	for _, u := range candidates {
		if o.meta != nil && (o.meta.Labels["app.kubernetes.io/instance"] == u.release.Name || o.meta.Labels["release"] == u.release.Name) {
			return u, u.hasListing && o.whole() && o.owner != nil // an operator copies the labels of its resource
		}
	}
	// Helm marks all it installs but hooks, so a whole, unmarked object is not from a release whose objects are known.
	plausible := func(u *unit) bool {
		return !o.whole() || o.hookEvents() != "" || !u.hasListing && !deploys[u] && u.state == stateFailed
	}
	for _, u := range candidates {
		for _, name := range []string{u.release.Name, u.ref.Name} {
			if strings.HasPrefix(o.ref.Name+"-", name+"-") && plausible(u) && (owner == nil || len(u.ref.Name) > len(owner.ref.Name)) {
				owner = u
			}
		}
	}
	if owner != nil {
		return owner, true
	}
	active := filter(candidates, func(u *unit) bool { return u.state == stateFailed || u.state == stateWorking })
	if len(active) == 1 && plausible(active[0]) && (o.hookEvents() != "" || !active[0].hasListing && !deploys[active[0]]) {
		return active[0], true
	}
	return nil, false
}
