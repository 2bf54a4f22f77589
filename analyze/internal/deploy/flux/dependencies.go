package flux

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// dependencyIn returns the dependency that a message of the object's blames, and whether Flux could not find it.
func (r *record) dependencyIn(text string) (dependency cluster.Key, notFound, ok bool) {
	named, notFound, ok := message.Dependency(text)
	return cluster.KeyOf(r.Tool.Kind, cmp.Or(named.Namespace, r.Namespace), named.Name), notFound, ok
}

// dependencies follows dependsOn. Flux's message names only the first unready dependency, so it is used only if the spec is missing.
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

func (rd *reader) linkDependencies(r *record) {
	blamed, notFound, blames := r.dependencyIn(r.ready().Message)
	for _, key := range rd.dependencies(r) {
		target, isBlamed := rd.find(key), blames && key == blamed
		if target == r && key != r.Key {
			target = nil // a namesake in another namespace is likelier than a release that waits on itself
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

// hidesState reports whether the record would not show that the object is unready.
// A row that shows Ready hides that a suspended release is behind its spec, and a spec shows no state at all.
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

// dropStaleWaits stops trusting an old event that says an object waits, once all that it waited on is ready.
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
