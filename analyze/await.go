package analyze

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

// Await is Run for a caller that waits for some of the evidence's objects. It also returns those that are not ready. A
// fault that blocks one of them is reported as a root, whatever else has failed.
func (internalAPI) Await(evidence *bundle.Evidence, objects []bundle.Object) (*Verdict, []analysis.Unready) {
	keys := keysOf(objects)
	run := judge(evidence, nil, keys...)
	var unready []analysis.Unready
	for i, key := range keys {
		if text := health.Unready(run.Result, key); text != "" {
			unready = append(unready, analysis.Unready{Object: objects[i], Text: run.Index.Quote(text), Roots: refs(run.RootsBehind(key))})
		}
	}
	return run.finished(), unready
}

// Passed returns the verdict for a wait that passed. It covers only the awaited objects, so that an unrelated failure
// does not turn a test report red. A wait with --for can pass on objects that are not ready, and then the verdict is
// not healthy.
func (api internalAPI) Passed(evidence *bundle.Evidence, objects []bundle.Object) *Verdict {
	isAwaited := map[any]bool{}
	for _, object := range objects {
		isAwaited[object.Value] = true
	}
	alone := *evidence
	alone.TestStatus, alone.Tests, alone.Output, alone.Revisions = new(0), nil, nil, nil
	alone.HelmReleases, alone.Resources = only(alone.HelmReleases, isAwaited), only(alone.Resources, isAwaited)
	alone.Workloads, alone.Pods = only(alone.Workloads, isAwaited), only(alone.Pods, isAwaited)
	alone.Claims, alone.Services = only(alone.Claims, isAwaited), only(alone.Services, isAwaited)
	_, unready := api.Await(evidence, objects)
	if len(unready) == 0 {
		alone.Services = nil // without their pods, they would seem to select nothing
	}
	verdict := Run(&alone)
	if len(unready) > 0 {
		if verdict.Outcome == Healthy {
			verdict.Outcome, verdict.Summary = Inconclusive, "the wait passed, but "+unready[0].Name+" is not ready: "+unready[0].Text
		}
		return verdict
	}
	// Every awaited object is ready, so the remaining doubts are about things that the wait did not ask for: a failed read
	// of another kind, or that none of the objects is a release.
	if verdict.Outcome == Inconclusive {
		verdict.Outcome, verdict.Summary, verdict.Doubts = Healthy, "all that was waited for is ready", verdict.Doubts[:0]
	}
	return verdict
}

func only[T any](objects []*T, isKept map[any]bool) []*T {
	return slices.DeleteFunc(slices.Clone(objects), func(object *T) bool { return !isKept[object] })
}

func keysOf(objects []bundle.Object) (keys []cluster.Key) {
	for _, object := range objects {
		keys = append(keys, cluster.Key{Group: object.Group, Ref: object.Ref()})
	}
	return keys
}
