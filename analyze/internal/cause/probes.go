package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/wording"
)

// By default the kubelet probes a container every ten seconds, and kills it after three failures.
const defaultPeriodSeconds, defaultFailureThreshold = 10, 3

var probeFailing = &Rule{
	Cause: Cause{
		Code: "probe-failing", Family: "Workload", Stage: Running, Identity: ByCulprit,
		Meaning: "A container runs but never passes its readiness probe or a readiness gate, or its liveness or startup probe keeps killing it.",
		Next:    "check the probe's port and path against what the process serves",
	},
	find: func(a *Attempt) *Finding {
		for _, c := range a.containers {
			if f := a.findProbeKills(c); f != nil {
				return f
			}
		}
		// A server is often unready only because something beside it keeps crashing.
		if a.firstCrashed(a.ix.Crashing) != nil {
			return nil
		}
		for _, c := range a.containers {
			if f := a.findNeverReady(c); f != nil {
				return f
			}
		}
		for _, p := range a.Pods {
			if f := a.findClosedGate(p); f != nil {
				return f
			}
		}
		return nil
	},
}

// findClosedGate explains a pod whose containers are all ready, but which a readiness gate keeps unready.
func (a *Attempt) findClosedGate(p *cluster.Pod) *Finding {
	ready, containersReady := p.PodCondition(corev1.PodReady), p.PodCondition(corev1.ContainersReady)
	var closed []string
	for _, gate := range p.Spec.ReadinessGates {
		if p.PodCondition(gate.ConditionType).Status != corev1.ConditionTrue {
			closed = append(closed, string(gate.ConditionType))
		}
	}
	isGated := ready.Reason == "ReadinessGatesNotReady" || len(closed) > 0 && containersReady.Status == corev1.ConditionTrue
	gatedSince := when.FirstKnown(containersReady.LastTransitionTime.Time, p.Born())
	if p.Fine() || !isGated || !a.heldUpBy(when.Interval{Start: gatedSince}) {
		return nil
	}
	gate := strings.TrimSpace("readiness gate " + a.ix.Quote(words.Listed(closed, 2)))
	return &Finding{
		Text: "The pod's containers are ready, but its " + gate + " keeps it unready.", Culprit: a.blamePod(p),
		Evidence: cited(a.ix.CiteAt(p.Object, ready.LastTransitionTime.Time, cmp.Or(ready.Message, "Ready is False"))),
		Next:     "check the controller that should set that condition, such as a load balancer's",
	}
}

// killedStatuses lists the exit statuses that a kill by a probe can leave: SIGKILL, SIGTERM, a clean exit on SIGTERM,
// and the unknown status of a kubectl table.
var killedStatuses = []int32{137, 143, 0, kube.UnknownExitCode}

func mayHaveBeenKilled(exit *corev1.ContainerStateTerminated) bool {
	return exit != nil && slices.Contains(killedStatuses, exit.ExitCode)
}

// failedEnoughToKill reports whether a probe has reached its failureThreshold, and the container's last instance lived
// long enough for that. For example, a startup probe that allows 30 failures cannot have killed a container that exits
// after 20 seconds.
func failedEnoughToKill(c *cluster.Container, failures *cluster.Event) bool {
	probe := c.Spec.LivenessProbe
	if wording.OfStartupProbe.In(failures.Message) {
		probe = c.Spec.StartupProbe
	}
	if probe == nil {
		return failures.Times >= defaultFailureThreshold
	}
	threshold, exit := cmp.Or(probe.FailureThreshold, defaultFailureThreshold), c.LastCrash()
	shortestLife := time.Duration(threshold-1) * time.Duration(cmp.Or(probe.PeriodSeconds, defaultPeriodSeconds)) * time.Second
	life := when.Between(exit.StartedAt.Time, exit.FinishedAt.Time)
	endedSooner := life > 0 && life+when.SameMoment < shortestLife
	return failures.Times >= int(threshold) && !endedSooner
}

// findProbeKills explains a container whose restarts are caused by its liveness or startup probe, or returns nil.
func (a *Attempt) findProbeKills(c *cluster.Container) *Finding {
	kills := c.EventsLike("Killing", "probe")
	failed := slices.Concat(c.EventsLike("Unhealthy", "Liveness probe"), c.EventsLike("Unhealthy", "Startup probe"))
	exit := c.LastCrash()
	exitFitsAKill := exit == nil || mayHaveBeenKilled(exit)
	// With any other exit status, the kills must account for half of the restarts.
	killsExplainRestarts := len(kills) > 0 && (exitFitsAKill || 2*kills[0].Times >= c.Restarts())
	// The Killing event can be rate-limited away.
	mustHaveBeenKilled := len(failed) > 0 && mayHaveBeenKilled(exit) && failedEnoughToKill(c, cluster.Newest(failed))
	if !killsExplainRestarts && !mustHaveBeenKilled {
		return nil
	}
	first := slices.Concat(kills, failed)[0]
	stillFails := c.Pod.Unready() || a.ix.KilledInALoop(c)
	if stalled := stillFails && a.stalledBy(when.Interval{Start: first.Began()}); !stalled && !a.crashed(c) {
		return nil
	}
	probe := "liveness"
	if wording.OfStartupProbe.In(first.Message) {
		probe = "startup"
	}
	f := &Finding{
		Text:    fmt.Sprintf("The %s probe keeps killing %s, which has restarted %s.", probe, c.Title(), words.Times(max(1, c.Restarts()))),
		Culprit: a.blameContainer(c),
		Next:    "give the process longer to start with a startupProbe, or correct the probe's port and path",
	}
	if !stillFails && c.Restarts() == 1 && a.endedUnderATest(c) {
		f.Text = "The " + probe + " probe killed " + c.Title() + " while the test ran."
		f.Next = "find what kept the process from answering its probe, or allow it more failures"
	}
	for _, events := range [][]*cluster.Event{failed, kills} {
		if len(events) > 0 {
			f.Evidence = append(f.Evidence, a.ix.CiteEvent(cluster.Newest(events)))
		}
	}
	return f
}

// findNeverReady explains a container that has run for long enough without passing its readiness probe, or returns nil.
func (a *Attempt) findNeverReady(c *cluster.Container) *Finding {
	failed := slices.Concat(c.EventsLike("Unhealthy", "Readiness probe"), c.EventsLike("Unhealthy", "Startup probe"))
	isProbed := len(failed) > 0 || c.Spec.ReadinessProbe != nil || c.Spec.StartupProbe != nil
	// For a pod that is gone, only its events show that it ran.
	ranBeforeDeletion := c.Pod.Meta == nil || !c.Pod.Living() && len(failed) > 0
	ran := c.Running() || ranBeforeDeletion
	if isReady := c.Status.Ready || c.Pod.Fine(); isReady || !isProbed || !ran {
		return nil
	}
	since := c.RunningSince()
	if len(failed) > 0 {
		since = when.Earliest(since, failed[0].Began())
	}
	// Every container fails its probe for a moment. One that started just before the end was merely late.
	isBrief := !since.IsZero() && a.Window.Length() > 0 && a.ix.Now().Sub(since) < min(when.Grace, a.Window.Length()/2)
	if isBrief || !a.heldUpBy(when.Interval{Start: since}) {
		return nil
	}
	f := &Finding{Text: words.Capitalized(c.Title()) + " runs but does not pass its readiness probe.", Culprit: a.blameContainer(c)}
	if len(failed) > 0 {
		f.Evidence = cited(a.ix.CiteEvent(cluster.Newest(failed)))
	} else {
		f.Evidence = cited(a.ix.CiteAt(c.Pod.Object, since, "running since then, with a probe, and not ready"))
		f.Unsettled = "the pod's events would show the probe's output"
	}
	f.Evidence = append(f.Evidence, a.ix.CiteLog(c, false, 1)...)
	return f
}
