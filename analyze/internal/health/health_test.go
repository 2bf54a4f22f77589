package health_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

// healthy is a ready release with a ready pod, and any further parts.
func healthy(parts ...rt.Part) rt.Cluster {
	return append(rt.Cluster{rt.Release("app", "", rt.Installed(20)), rt.Pod("app", "web-1", rt.Ready)}, parts...)
}

func read(what string, outcome bundle.Outcome) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) { e.Reads = append(e.Reads, bundle.Read{What: what, Outcome: outcome}) })
}

func unreadText(text string) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) { e.Unread = []bundle.Passage{{Text: text}} })
}

func unreadRow(row string) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		e.Unread = []bundle.Passage{{Text: row, Place: bundle.InTable, Header: "NAME   READY"}}
	})
}

func TestAReadyPodThatKeepsFailingItsProbeIsADoubt(t *testing.T) {
	failed := func(times, first, last int) rt.Cluster {
		return healthy(rt.Event("Warning", "Pod/web-1", "Unhealthy", "Readiness probe failed: context deadline exceeded", first, last),
			rt.Edit(func(e *bundle.Evidence) { e.Events[0].Count = int32(times) }))
	}
	for name, steady := range map[string]rt.Cluster{
		"while it started": failed(9, 12, 100), "a while ago": failed(9, 100, 200), "only twice": failed(2, 500, 550), "now and then": failed(5, 100, 550),
	} {
		t.Run(name, func(t *testing.T) {
			rt.Check(t, []rt.Rule{{Code: "doubts:not-ready", Match: failed(9, 400, 550), NoMatch: steady}})
		})
	}
}

func TestDoubts(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{Code: "doubts:nothing-to-judge", Match: rt.Cluster{}, NoMatch: healthy()},
		{Code: "doubts:test-failed", Match: healthy(rt.TestExited(1)), NoMatch: healthy(rt.TestExited(0))},
		{Code: "doubts:read-incomplete", Match: healthy(read("deployments", bundle.Failed)), NoMatch: healthy(read("nodes", bundle.Forbidden))},
		{Code: "doubts:connection-lost", Match: healthy(read(readname.ClusterGone, bundle.Failed)),
			NoMatch: healthy(read(readname.ClusterGone, bundle.Failed), rt.TestExited(0))},
		{Code: "doubts:settings-mistake", Match: healthy(read(readname.Settings, bundle.Failed)), NoMatch: healthy()},
		{Code: "doubts:not-ready", Match: healthy(rt.Pod("app", "db-1", rt.Unready)), NoMatch: healthy(rt.Pod("app", "db-1", rt.Ready))},
		{Code: "doubts:unread-text", Match: healthy(unreadText("Error: the install failed")), NoMatch: healthy(unreadText("all done"))},
		{Code: "doubts:unread-text", Match: healthy(unreadRow("jobs   False")), NoMatch: healthy(unreadRow("jobs   True"))},
	})
}
