package meanwhile_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// failedTest is a ready release with a pod, and a test that ran from second 200 to 300 and failed.
func failedTest(podStatus string, parts ...rt.Part) rt.Cluster {
	test := &bundle.Test{Name: "TestCheckout", Status: bundle.TestFailed, Start: rt.Time(200), End: rt.Time(300)}
	return append(parts, rt.Release("app", "", rt.Installed(20)), rt.Pod("app", "web-1", podStatus),
		rt.Edit(func(e *bundle.Evidence) { e.Tests = []*bundle.Test{test} }))
}

func TestLeads(t *testing.T) {
	warningFrom := func(second int) rt.Part {
		return rt.Event("Warning", "Pod/web-1", "DNSConfigForming", "too many nameservers", second, 260)
	}
	logged := func(line string) rt.Part { return rt.PreviousLog("web-1", "2026-03-01T10:04:10Z "+line) }
	outageAt := func(second int) rt.Part {
		outage := bundle.Outage{Service: bundle.Ref{Kind: "Service", Namespace: "ns", Name: "web"}, Start: rt.Time(second), End: rt.Time(second + 5)}
		return rt.Edit(func(e *bundle.Evidence) { e.Outages = []bundle.Outage{outage} })
	}
	deletedBy := func(owner string) rt.Part {
		return rt.Event("Normal", owner, "SuccessfulDelete", "delete Pod db-0", 250, 250)
	}
	rt.Check(t, []rt.Rule{
		{Code: "meanwhile:restarted", Match: failedTest(rt.Restarted(1, 250)), NoMatch: failedTest(rt.Restarted(1, 100))},
		{Code: "meanwhile:warning-event", Match: failedTest(rt.Ready, warningFrom(250)), NoMatch: failedTest(rt.Ready, warningFrom(100))},
		{Code: "meanwhile:log-error", Match: failedTest(rt.Ready, logged("ERROR payment failed")), NoMatch: failedTest(rt.Ready, logged("INFO paid"))},
		{Code: "meanwhile:no-endpoints", Match: failedTest(rt.Ready, outageAt(250)), NoMatch: failedTest(rt.Ready, outageAt(400))},
		{Code: "meanwhile:rollout", Match: failedTest(rt.Ready, deletedBy("StatefulSet/db")), NoMatch: failedTest(rt.Ready, deletedBy("Job/db"))},
	})
}
