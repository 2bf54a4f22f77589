package ingest

import (
	"reflect"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/combine"
)

// mergeRun merges the evidence of several captures. The result takes its time from the captures with objects from an
// API server. A job log that ran on for a while, or text that has only ages, cannot override that time.
func mergeRun(parts []*bundle.Evidence) *bundle.Evidence {
	all := &bundle.Evidence{}
	var captured time.Time
	hasObjects := false
	for _, part := range parts {
		combine.Merge(all, part)
		if hasFailedStatus(part) && !hasFailedStatus(all) {
			all.TestStatus = part.TestStatus // a failure counts in whichever order the paths are given
		}
		if hasLiveObjects(part) {
			hasObjects, captured = true, later(captured, part.Time)
		}
	}
	if hasObjects && (captured.After(bundle.Undated) || !all.Time.After(bundle.Undated)) {
		all.Time = captured
	}
	return all
}

func hasFailedStatus(e *bundle.Evidence) bool { return e.TestStatus != nil && *e.TestStatus != 0 }

// isLive reports whether an object came whole from an API server. Events do not count, since they show no current
// state.
func isLive(object bundle.Object) bool {
	_, isEvent := object.Value.(*bundle.Event)
	return object.UID != "" && !isEvent
}

func hasLiveObjects(e *bundle.Evidence) bool {
	for object := range e.All() {
		if isLive(object) {
			return true
		}
	}
	return false
}

// lastActivity returns the last time at which anything happened.
func lastActivity(e *bundle.Evidence) (last time.Time) {
	for object := range e.All() {
		last = later(last, object.CreationTimestamp.Time)
	}
	for _, release := range e.HelmReleases {
		for _, condition := range release.Status.Conditions {
			last = later(last, condition.LastTransitionTime.Time)
		}
	}
	for _, pod := range e.Pods {
		for _, condition := range pod.Status.Conditions {
			last = later(last, condition.LastTransitionTime.Time)
		}
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if ended := status.LastTerminationState.Terminated; ended != nil {
				last = later(last, ended.FinishedAt.Time)
			}
		}
	}
	for _, event := range e.Events {
		last = later(last, later(event.LastTimestamp.Time, event.EventTime.Time))
	}
	return last
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// size counts the things in the evidence that a verdict can be about.
func size(e *bundle.Evidence) int {
	n := len(e.HelmReleases) + len(e.Revisions) + len(e.Workloads) + len(e.Pods) + len(e.Events) +
		len(e.Nodes) + len(e.Claims) + len(e.Waiters) + len(e.ConditionChanges) + len(e.ClientErrors)
	for _, resource := range e.Resources {
		if canBeJudged(resource) {
			n++
		}
	}
	for _, other := range e.Clusters {
		n += size(other)
	}
	return n
}

// canBeJudged reports whether a resource is a release, a source, or has a status. That keeps a chart's manifests from
// being mistaken for a dump of a cluster.
func canBeJudged(resource *bundle.Resource) bool {
	if kind := kinds.Of(resource.APIVersion, resource.Kind); kind.Is(kinds.Release) || kind.Is(kinds.Source) {
		return true
	}
	return len(resource.Status.Conditions) > 0 || !isBlank(resource.Fields["status"])
}

// isBlank recognises the status of zero values that generators leave in a manifest.
func isBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			if !isBlank(member) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}
