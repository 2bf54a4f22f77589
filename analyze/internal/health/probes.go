package health

import (
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
)

const (
	// A probe is unsteady if it has failed repeatedFailures times, at least once a minute, and within the last recentFailure.
	repeatedFailures = 5
	recentFailure    = 3 * time.Minute
)

// unsteadyProbes returns a doubt if a Ready pod keeps failing a probe, as it does on a slow network. Failures that began
// as a container started do not count.
func unsteadyProbes(ix *cluster.Index, p *cluster.Pod) []Doubt {
	if !p.Ready() || p.Deleting() {
		return nil
	}
	for _, e := range cluster.WithReason(p.Events, "Unhealthy") {
		beganLater := when.Between(lastStart(p), e.Began()) > when.Grace
		isFrequent := e.Times >= repeatedFailures && when.Between(e.Began(), e.Last)/time.Duration(e.Times) <= time.Minute
		if beganLater && isFrequent && when.Between(e.Last, ix.Now()) <= recentFailure {
			citation := ix.CiteEvent(e)
			return []Doubt{doubt(p.Top().Key, NotReady, "nothing has failed, but "+p.Title()+" keeps failing a probe",
				"It is Ready now, but: "+citation.Text, "check the pod's load and its network, or collect again in a few minutes", citation)}
		}
	}
	return nil
}

// lastStart returns when one of a pod's containers last started. It prefers events, because kubectl describe gives
// their times as ages, which cannot be compared with a container's date.
func lastStart(p *cluster.Pod) time.Time {
	if starts := cluster.WithReason(p.Events, "Started"); len(starts) > 0 {
		return cluster.Newest(starts).Last
	}
	started := p.Born()
	for _, c := range p.Containers {
		started = when.Latest(started, c.RunningSince())
	}
	return started
}
