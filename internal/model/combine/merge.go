// Package combine merges pieces of evidence, and gives each cluster of a run its share.
package combine

import (
	"cmp"

	"github.com/inquest/inquest/bundle"
)

// Merge adds more evidence of the same run. Analysis picks the better of two records of one object.
func Merge(e *bundle.Evidence, from *bundle.Evidence) {
	if from.Time.After(e.Time) {
		e.Time = from.Time
	}
	TakeTestFrom(e, from)
	e.Label = cmp.Or(e.Label, from.Label)
	e.KeptFor = append(e.KeptFor, from.KeptFor...)
	e.Reads = append(e.Reads, from.Reads...)
	e.HelmReleases = append(e.HelmReleases, from.HelmReleases...)
	e.Resources = append(e.Resources, from.Resources...)
	e.Revisions = append(e.Revisions, from.Revisions...)
	e.Workloads = append(e.Workloads, from.Workloads...)
	e.Pods = append(e.Pods, from.Pods...)
	e.Events = append(e.Events, from.Events...)
	e.Nodes = append(e.Nodes, from.Nodes...)
	e.Services = append(e.Services, from.Services...)
	e.EndpointSlices = append(e.EndpointSlices, from.EndpointSlices...)
	e.Claims = append(e.Claims, from.Claims...)
	e.Quotas = append(e.Quotas, from.Quotas...)
	e.Webhooks = append(e.Webhooks, from.Webhooks...)
	e.Usage = append(e.Usage, from.Usage...)
	e.Logs = append(e.Logs, from.Logs...)
	e.ConditionChanges = append(e.ConditionChanges, from.ConditionChanges...)
	e.EarlierStates = append(e.EarlierStates, from.EarlierStates...)
	e.Outages = append(e.Outages, from.Outages...)
	e.APIOutages = append(e.APIOutages, from.APIOutages...)
	e.Recording = cmp.Or(e.Recording, from.Recording)
	e.Waiters = append(e.Waiters, from.Waiters...)
	e.WaitResults = append(e.WaitResults, from.WaitResults...)
	e.Errors = append(e.Errors, from.Errors...)
	e.ClientErrors = append(e.ClientErrors, from.ClientErrors...)
	e.Mentions = append(e.Mentions, from.Mentions...)
	e.Unread = append(e.Unread, from.Unread...)
	e.Stored.Name, e.Stored.Version = cmp.Or(e.Stored.Name, from.Stored.Name), cmp.Or(e.Stored.Version, from.Stored.Version)
	e.Stored.Objects = append(e.Stored.Objects, from.Stored.Objects...)
	e.Stored.Definitions = append(e.Stored.Definitions, from.Stored.Definitions...)
	e.Clusters = append(e.Clusters, from.Clusters...)
	e.Inputs = append(e.Inputs, from.Inputs...)
	e.Secrets = append(e.Secrets, from.Secrets...)
}

// TakeTestFrom copies what another capture knows of the test, as opposed to the cluster.
func TakeTestFrom(e *bundle.Evidence, other *bundle.Evidence) {
	e.TestStatus, e.Run, e.Output = cmp.Or(e.TestStatus, other.TestStatus), cmp.Or(e.Run, other.Run), cmp.Or(e.Output, other.Output)
	e.Tests, e.Began = append(e.Tests, other.Tests...), cmp.Or(e.Began, other.Began)
	e.Health = append(e.Health, other.Health...)
}
