package flux

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file handles two things that only pasted text and job logs have: records whose order matters, and errors that
// name no object.

// applyWaitResults lets the result of a wait, such as kubectl wait, overrule what the text showed before it.
// A wait that succeeded makes its object ready. It also outdates the earlier rows of that object's dependencies and dependents.
// A wait that timed out outdates an earlier Ready.
func (rd *reader) applyWaitResults() {
	if len(rd.ix.Evidence().WaitResults) == 0 {
		return
	}
	moved := rd.movedOn()
	for _, r := range rd.records {
		r.events = list.Where(r.events, func(e *cluster.Event) bool { return !rd.isOutdated(r, e, moved) })
		result, waited := rd.ix.WaitAfter(r.Key, r.Origin)
		hasMoved := moved[r.Key].Line > 0 && cluster.Follows(moved[r.Key], r.Origin)
		switch {
		case waited && result.Met:
			r.State = deploy.Ready
			if !r.isReady() {
				r.conditions = nil
			}
		case waited && r.isReady(), hasMoved && !r.isReady():
			r.conditions, r.State = nil, deploy.Unreported
		}
	}
}

// awaitedIn returns the dependency or source that one of the object's messages says is not ready.
func (rd *reader) awaitedIn(r *record, text string) (cluster.Key, bool) {
	if dependency, _, ok := r.dependencyIn(text); ok {
		if known := rd.find(dependency); known != nil {
			return known.Key, true
		}
		return dependency, true
	}
	source, ok := message.Source(text)
	return rd.ix.Resolve(bundle.Ref(source)), ok
}

// movedOn returns, for each object, the line of the last successful wait that outdates its earlier state.
func (rd *reader) movedOn() map[cluster.Key]bundle.Origin {
	type success struct {
		key    cluster.Key
		origin bundle.Origin
	}
	var successes []success
	awaits, dependents := map[*record]cluster.Key{}, map[cluster.Key][]*record{}
	for _, r := range rd.sorted() {
		keys := []cluster.Key{r.Key}
		if awaited, ok := rd.awaitedIn(r, r.ready().Message); ok {
			awaits[r], dependents[awaited], keys = awaited, append(dependents[awaited], r), append(keys, awaited)
		}
		for _, key := range keys {
			if result, met := rd.ix.MetAfter(key, r.Origin); met {
				successes = append(successes, success{key, result.Origin})
			}
		}
	}
	moved := map[cluster.Key]bundle.Origin{}
	var spread func(cluster.Key, bundle.Origin)
	spread = func(key cluster.Key, success bundle.Origin) {
		if moved[key].Line >= success.Line {
			return
		}
		moved[key] = success
		if awaited, ok := awaits[rd.records[key]]; ok && cluster.Follows(success, rd.records[key].Origin) {
			spread(awaited, success)
		}
		for _, dependent := range dependents[key] {
			if cluster.Follows(success, dependent.Origin) {
				spread(dependent.Key, success)
			}
		}
	}
	// Start with the latest success, so that no dependency chain is walked twice.
	slices.SortStableFunc(successes, func(a, b success) int { return b.origin.Line - a.origin.Line })
	for _, s := range successes {
		spread(s.key, s.origin)
	}
	return moved
}

// isOutdated reports whether a later successful wait outdates an event, for its object or for the dependency that it blames.
func (rd *reader) isOutdated(r *record, e *cluster.Event, moved map[cluster.Key]bundle.Origin) bool {
	since := func(key cluster.Key) bool {
		_, met := rd.ix.MetAfter(key, e.Origin)
		return met || moved[key].Line > 0 && cluster.Follows(moved[key], e.Origin)
	}
	awaited, blames := rd.awaitedIn(r, e.Message)
	return since(r.Key) || blames && since(awaited)
}

func (r *record) saysItFailed() bool {
	return r.ready().Status == metav1.ConditionFalse && !r.saysItWaits()
}

// mergeUnnamedError merges an error that was quoted without its object into the release that it is about.
// A bug report often opens with the error and shows the release further down, which is one failure and not two.
func (rd *reader) mergeUnnamedError() {
	all := rd.sorted()
	at := slices.IndexFunc(all, func(r *record) bool { return r.Name == bundle.Unnamed && r.captured && r.saysItFailed() })
	if at < 0 {
		return
	}
	quoted := all[at]
	named := slices.Delete(all, at, at+1)
	failed := list.Where(named, func(r *record) bool { return r.captured && r.saysItFailed() })
	isBare := len(quoted.conditions) == 1
	switch {
	case slices.ContainsFunc(named, func(r *record) bool { return r.hasError(quoted.ready().Message) }):
	case len(failed) == 1 && len(failed[0].conditions) == 1 && message.SaysNothing(failed[0].ready().Message):
		failed[0].conditions = quoted.conditions
	case len(failed) > 0 && isBare: // most likely another attempt of one of them
	case slices.ContainsFunc(named, func(r *record) bool { return r.isReady() && cluster.Follows(r.Origin, quoted.Origin) }):
		// The error may have been fixed since, or be about an object that the text does not show.
		quoted.conditions, quoted.events, quoted.State = nil, nil, deploy.Unreported
		return
	default:
		return
	}
	delete(rd.records, quoted.Key)
}

// hasError reports whether an object that has not recovered has this error in its conditions or events.
func (r *record) hasError(err string) bool {
	if r.captured && r.isReady() {
		return false
	}
	return slices.ContainsFunc(r.conditions, func(c metav1.Condition) bool { return message.SameError(c.Message, err) }) ||
		slices.ContainsFunc(r.events, func(e *cluster.Event) bool { return message.SameError(e.Message, err) })
}
