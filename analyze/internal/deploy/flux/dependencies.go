package flux

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// dependencyIn returns the dependency that one of the object's messages names as not ready, and whether Flux could not
// find it.
func (r *record) dependencyIn(text string) (dependency cluster.Key, notFound, ok bool) {
	named, notFound, ok := message.Dependency(text)
	return cluster.KeyOf(r.Tool.Kind, cmp.Or(named.Namespace, r.Namespace), named.Name), notFound, ok
}

// dependencies returns the objects in spec.dependsOn. Flux's messages name only the first unready dependency, so they
// are used only if the evidence lacks the spec.
func (rd *reader) dependencies(r *record) []cluster.Key {
	keys := slices.Clone(r.Given.DependsOn)
	lacksSpec := r.Origin.Partial || len(keys) == 0 && !r.stale
	if blamed, _, blames := r.dependencyIn(r.ready().Message); blames && r.State == deploy.Waiting && lacksSpec {
		keys = append(keys, blamed)
	}
	if !r.Origin.Partial {
		return keys
	}
	for _, e := range r.events {
		if earlier, _, ok := r.dependencyIn(e.Message); ok && rd.find(earlier) != nil {
			keys = append(keys, earlier)
		}
	}
	return keys
}

// linkDependencies links a release to those in its dependsOn. A dependency that is not in the evidence is missing if
// Flux says so or its kind was listed. Otherwise it becomes an unseen unit, if Flux says that the release waits for it.
func (rd *reader) linkDependencies(r *record) {
	blamed, notFound, blames := r.dependencyIn(r.ready().Message)
	for _, key := range rd.dependencies(r) {
		target, isBlamed := rd.find(key), blames && key == blamed
		if target == r && key != r.Key {
			target = nil // a release is unlikely to wait on itself, so this is one of the same name in another namespace
		}
		isAbsentFromList := !isBlamed && rd.ix.Lists(key)
		isMissing := isBlamed && notFound || isAbsentFromList
		switch {
		case target != nil:
			r.dependOn(target, isBlamed && target.hidesState())
		case r.State.Settled():
		case isMissing:
			r.Missing = append(r.Missing, deploy.Missing{Key: key, Said: isBlamed})
		case isBlamed:
			r.dependOn(rd.add(key, bundle.Origin{Source: r.Origin.Source, Partial: true}, deploy.Unseen), true)
		}
	}
}

// hidesState reports whether the object could be unready without its partial record showing it. A table row shows a
// suspended release as Ready even if its spec has not been applied, and a pasted spec has no status at all.
func (r *record) hidesState() bool {
	mayBeBehindSpec := r.Suspended && r.State == deploy.Ready
	return r.Origin.Partial && (r.State == deploy.Unreported || mayBeBehindSpec)
}

func (r *record) dependOn(target *record, onlyByItsWord bool) {
	if !slices.Contains(r.DependsOn, target.Unit) {
		r.DependsOn = append(r.DependsOn, target.Unit)
	}
	if onlyByItsWord {
		target.State, target.NamedBy = deploy.Unseen, r.Unit
	}
}

// dropStaleWaits clears the Waiting state of an object that is known only from events, once all its dependencies are
// ready. The event that said it was waiting is then out of date.
func (rd *reader) dropStaleWaits() {
	dependents := map[*deploy.Unit][]*record{}
	for _, r := range rd.records {
		for _, dependency := range r.DependsOn {
			dependents[dependency] = append(dependents[dependency], r)
		}
	}
	isUnready := func(u *deploy.Unit) bool { return !u.State.Settled() }
	for queue := rd.sorted(); len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		waitsByEvent := r.State == deploy.Waiting && !r.captured
		isFree := len(r.Missing) == 0 && len(r.DependsOn) > 0 && !slices.ContainsFunc(r.DependsOn, isUnready)
		if waitsByEvent && isFree {
			r.conditions, r.State = nil, deploy.Unreported
			queue = append(queue, dependents[r.Unit]...)
		}
	}
}
