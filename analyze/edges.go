package analyze

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// edge says that one unit waits on another.
type edge struct {
	from, to *unit
	inferred bool
	// why is empty for dependsOn.
	why string
}

func link(from, to *unit, inferred bool, why string) {
	if !slices.ContainsFunc(from.waitsOn, func(e *edge) bool { return e.to == to }) {
		e := &edge{from, to, inferred, why}
		from.waitsOn, to.awaitedBy = append(from.waitsOn, e), append(to.awaitedBy, e)
	}
}

// blamed returns the dependency that the unit's Ready condition names, and whether Flux could not find it.
func (u *unit) blamed() (dependency Ref, notFound, ok bool) {
	return u.dependencyIn(u.condition("Ready").Message)
}

func (u *unit) dependencyIn(text string) (dependency Ref, notFound, ok bool) {
	named, notFound, ok := message.Dependency(text)
	return Ref{Kind: u.ref.Kind, Namespace: cmp.Or(named.Namespace, u.ref.Namespace), Name: named.Name}, notFound, ok
}

// findUnit also matches a row of a table that has no namespace column.
func (q *inquiry) findUnit(ref Ref) *unit {
	return cmp.Or(q.unitByRef[ref], q.unitByRef[Ref{Kind: ref.Kind, Name: ref.Name}])
}

// addDeclaredEdges follows dependsOn. Flux's messages name only the first unready entry, so they serve where there is no spec.
func (q *inquiry) addDeclaredEdges() {
	for _, u := range slices.Clone(q.units) {
		blamed, notFound, blames := u.blamed()
		dependencies := slices.Clone(u.dependsOn)
		if blames && u.state == stateWaiting && (u.origin.Partial || len(dependencies) == 0 && !u.stale) {
			dependencies = append(dependencies, blamed)
		}
		for _, e := range u.events {
			if earlier, _, ok := u.dependencyIn(e.Message); ok && u.origin.Partial && q.findUnit(earlier) != nil {
				dependencies = append(dependencies, earlier)
			}
		}
		for _, dependency := range dependencies {
			target, named := q.findUnit(dependency), blames && dependency == blamed
			if target == u && dependency != u.ref {
				target = nil // a namesake in another namespace is likelier than a release that waits on itself
			}
			switch {
			case target != nil:
				link(u, target, false, "")
				// A row that shows Ready hides that a suspended release is behind its spec, and a spec shows no state at all.
				if named && target.origin.Partial && (target.suspended && target.state == stateReady || target.state == stateAssumed) {
					target.state = stateUnseen
				}
			case u.settled():
			case named && notFound || !named && q.complete(plural(u.ref.Kind), dependency.Namespace):
				if !slices.Contains(u.missing, dependency) {
					u.missing = append(u.missing, dependency)
				}
			case named:
				link(u, q.addUnit(&unit{ref: dependency, state: stateUnseen, origin: bundle.Origin{Source: u.origin.Source, Partial: true}}), false, "")
			}
		}
	}
	q.sortUnits()
	q.dropStaleWaits()
}

// dropStaleWaits stops trusting an old event that says a unit waits, once all it waited on is ready.
func (q *inquiry) dropStaleWaits() {
	for queue := slices.Clone(q.units); len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if o := q.objects[u.ref]; u.state == stateWaiting && (o == nil || o.meta == nil) && len(u.missing) == 0 && len(u.waitsOn) > 0 && !slices.ContainsFunc(u.waitsOn, (*edge).unready) {
			u.conditions, u.state = nil, stateAssumed
			for _, e := range u.awaitedBy {
				queue = append(queue, e.from)
			}
		}
	}
}

// addNestedEdges makes a parent wait on the HelmReleases and Kustomizations that its own wait covers.
func (q *inquiry) addNestedEdges() {
	for _, parent := range slices.Clone(q.units) {
		if parent.settled() || parent.remote || !parent.scene.waiting || parent.state == stateWaiting {
			continue
		}
		for _, ref := range slices.Concat(parent.scene.named, parent.healthChecks) {
			child := q.findUnit(ref)
			if child == nil && (ref.Kind == "HelmRelease" || ref.Kind == "Kustomization") && slices.Contains(parent.scene.named, ref) && !q.complete(plural(ref.Kind), ref.Namespace) {
				child = q.addUnit(&unit{ref: ref, state: stateUnseen, origin: parent.origin})
			}
			if o := q.objects[ref]; child == nil && o != nil && o.unit != nil && o.unit.isRelease() {
				child = o.unit
			}
			if child != nil && child != parent && child.isRelease() {
				link(parent, child, false, "its wait covers "+title(ref))
				if child.diagnosis == nil {
					q.diagnose(child)
				}
			}
		}
		if len(parent.scene.named) > 0 || parent.diagnosis.deep() || !parent.waitsForObjects {
			continue
		}
		for _, o := range parent.objects {
			if child := q.unitByRef[o.ref]; child != nil && child != parent && !child.settled() {
				link(parent, child, true, "it applies "+title(o.ref)+" and waits for what it applies")
			}
		}
	}
	q.sortUnits()
}

func (q *inquiry) edges() []Edge {
	var edges []Edge
	for _, u := range q.units {
		for _, e := range u.waitsOn {
			edges = append(edges, Edge{From: u.ref, To: e.to.ref, Inferred: e.inferred, Why: e.why})
		}
	}
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(compareRefs(a.From, b.From), compareRefs(a.To, b.To)) })
	return edges
}
