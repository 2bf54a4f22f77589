package analyze

import (
	"fmt"
	"slices"
	"strings"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "probe-failing", Family: "Workload",
		Meaning: "A container runs but never passes its readiness probe, or its liveness or startup probe keeps killing it.",
		Next:    "check the probe's port and path against what the process serves",
	},
	rank: rankKilled + 10,
	find: func(s *scene) *diagnosis {
		for _, c := range s.containers() {
			if d := s.findProbeKills(c); d != nil {
				return d
			}
		}
		// A server is often unready only because something beside it keeps crashing.
		if s.firstCrashed(s.crashing) != nil {
			return nil
		}
		for _, c := range s.containers() {
			if d := s.findNeverReady(c); d != nil {
				return d
			}
		}
		return nil
	},
})

// endedBySignal allows for a process that handles SIGTERM and exits cleanly.
func endedBySignal(code int32) bool {
	return code == 0 || code == 137 || code == 143 || code == unknownExitCode
}

func (c *container) hasKillingProbe() bool {
	return c.spec.LivenessProbe != nil || c.spec.StartupProbe != nil
}

func (s *scene) findProbeKills(c *container) *diagnosis {
	kills := c.eventsLike("Killing", "probe")
	failed := slices.Concat(c.eventsLike("Unhealthy", "Liveness probe"), c.eventsLike("Unhealthy", "Startup probe"))
	exit := c.lastCrash()
	bySignal := exit == nil || endedBySignal(exit.ExitCode)
	switch {
	case len(kills) > 0 && (bySignal || 2*kills[0].count >= int(c.status.RestartCount)):
	case len(failed) > 0 && exit != nil && bySignal && newestEvent(failed).count >= 3: // the Killing event can be rate-limited away
	default:
		return nil
	}
	if !s.crashed(c) && (c.pod.fine() || !s.stalledBy(interval{start: slices.Concat(kills, failed)[0].began()})) {
		return nil
	}
	probe := "liveness"
	if strings.Contains(strings.ToLower(slices.Concat(kills, failed)[0].Message), "startup probe") {
		probe = "startup"
	}
	d := &diagnosis{
		text:    fmt.Sprintf("The %s probe keeps killing %s, which has restarted %s.", probe, c.title(), times(max(1, int(c.status.RestartCount)))),
		culprit: c.culprit(),
		next:    "give the process longer to start with a startupProbe, or correct the probe's port and path",
	}
	for _, events := range [][]*event{failed, kills} {
		if len(events) > 0 {
			d.evidence = append(d.evidence, s.citeEvent(newestEvent(events)))
		}
	}
	return d
}

func (s *scene) findNeverReady(c *container) *diagnosis {
	failed := slices.Concat(c.eventsLike("Unhealthy", "Readiness probe"), c.eventsLike("Unhealthy", "Startup probe"))
	probed := c.spec.ReadinessProbe != nil || c.spec.StartupProbe != nil
	switch {
	case c.status.Ready || c.pod.fine(), len(failed) == 0 && !probed:
		return nil
	case c.pod.meta != nil && c.status.State.Running == nil && (c.pod.living() || len(failed) == 0):
		return nil
	}
	since := c.runningSince()
	if len(failed) > 0 {
		since = earliest(since, failed[0].began())
	}
	// Every container fails its probe for a moment. One that started just before the end was merely late.
	brief := !since.IsZero() && s.window.length() > 0 && s.now.Sub(since) < min(grace, s.window.length()/2)
	if brief || !s.stalledBy(interval{start: since}) || !s.persists(since) {
		return nil
	}
	d := &diagnosis{text: capitalized(c.title()) + " runs but does not pass its readiness probe.", culprit: c.culprit()}
	if len(failed) > 0 {
		d.evidence = append(d.evidence, s.citeEvent(newestEvent(failed)))
	} else {
		d.evidence = append(d.evidence, s.cite(c.pod.origin, c.pod.ref, since, "running since then, with a probe, and not ready"))
		d.unsettled = "the pod's events would show the probe's output"
	}
	d.evidence = append(d.evidence, s.citeLog(c, false, 1)...)
	return d
}
