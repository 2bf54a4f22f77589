package ingest

import (
	"cmp"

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
