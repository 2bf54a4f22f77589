package ingest

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// merge adds more evidence of the same run. Analysis picks the better of two records of one object.
func merge(into, from *bundle.Evidence) {
	if from.Time.After(into.Time) {
		into.Time = from.Time
	}
	into.TestStatus = cmp.Or(into.TestStatus, from.TestStatus)
	into.Label = cmp.Or(into.Label, from.Label)
	into.Reads = append(into.Reads, from.Reads...)
	into.HelmReleases = append(into.HelmReleases, from.HelmReleases...)
	into.Resources = append(into.Resources, from.Resources...)
	into.Revisions = append(into.Revisions, from.Revisions...)
	into.Workloads = append(into.Workloads, from.Workloads...)
	into.Pods = append(into.Pods, from.Pods...)
	into.Events = append(into.Events, from.Events...)
	into.Nodes = append(into.Nodes, from.Nodes...)
	into.Services = append(into.Services, from.Services...)
	into.EndpointSlices = append(into.EndpointSlices, from.EndpointSlices...)
	into.Claims = append(into.Claims, from.Claims...)
	into.Quotas = append(into.Quotas, from.Quotas...)
	into.Webhooks = append(into.Webhooks, from.Webhooks...)
	into.Usage = append(into.Usage, from.Usage...)
	into.Logs = append(into.Logs, from.Logs...)
	into.ConditionChanges = append(into.ConditionChanges, from.ConditionChanges...)
	into.Waiters = append(into.Waiters, from.Waiters...)
	into.Inputs = append(into.Inputs, from.Inputs...)
	into.Secrets = append(into.Secrets, from.Secrets...)
}

// mergeRun merges captures. The time of the result is that of the cluster's objects, which neither
// a job that ran on for a while nor text that has only ages can overrule.
func mergeRun(parts []*bundle.Evidence) *bundle.Evidence {
	all := &bundle.Evidence{}
	var captured time.Time
	hasObjects := false
	for _, part := range parts {
		merge(all, part)
		if uids, _ := fingerprint(part); len(uids) > 0 {
			hasObjects, captured = true, later(captured, part.Time)
		}
	}
	if hasObjects && (captured.After(bundle.Undated) || !all.Time.After(bundle.Undated)) {
		all.Time = captured
	}
	return all
}

// fingerprint returns the UIDs of the main objects, and the last time at which anything happened.
func fingerprint(e *bundle.Evidence) (uids map[string]bool, last time.Time) {
	uids = map[string]bool{}
	note := func(meta *metav1.ObjectMeta) {
		if last = later(last, meta.CreationTimestamp.Time); meta.UID != "" {
			uids[string(meta.UID)] = true
		}
	}
	for _, release := range e.HelmReleases {
		note(&release.ObjectMeta)
		for _, condition := range release.Status.Conditions {
			last = later(last, condition.LastTransitionTime.Time)
		}
	}
	for _, pod := range e.Pods {
		note(&pod.ObjectMeta)
		for _, condition := range pod.Status.Conditions {
			last = later(last, condition.LastTransitionTime.Time)
		}
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if ended := status.LastTerminationState.Terminated; ended != nil {
				last = later(last, ended.FinishedAt.Time)
			}
		}
	}
	for _, node := range e.Nodes {
		note(&node.ObjectMeta)
	}
	for _, event := range e.Events {
		last = later(last, later(event.LastTimestamp.Time, event.EventTime.Time))
	}
	return uids, last
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// size counts the things in the evidence that a verdict can be about.
func size(e *bundle.Evidence) int {
	return len(e.HelmReleases) + len(e.Resources) + len(e.Revisions) + len(e.Workloads) + len(e.Pods) + len(e.Events) +
		len(e.Nodes) + len(e.Claims) + len(e.Waiters) + len(e.ConditionChanges)
}
