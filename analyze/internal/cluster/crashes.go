package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

const (
	// minSignalExitCode is the lowest exit status of a process that a signal ended.
	minSignalExitCode = 128
	// A container has stopped crashing once it has run for twice as long as its last instance, plus restartSlack.
	restartSlack = 5 * time.Second
	// longestBackOff is the longest that the kubelet waits before a restart.
	longestBackOff = 5 * time.Minute
	// longestOOMCycle is the longest life of a container whose repeated OOM kills count as a loop, and not as history.
	longestOOMCycle = 15 * time.Minute
	// mostRestartsCounted keeps a count of restarts from overflowing a duration.
	mostRestartsCounted = 1_000_000
	// eventBurst is how many events about one pod the kubelet sends before it begins to drop them.
	eventBurst = 25
	// A container that is Ready between crashes is in a crash loop after loopRestarts restarts. If only the count is
	// known, manyRestarts raises a doubt.
	loopRestarts, manyRestarts = 3, 5
)

// LastExit returns how the container's latest finished instance ended, or nil.
func (c *Container) LastExit() *corev1.ContainerStateTerminated {
	return cmp.Or(c.Status.State.Terminated, c.Status.LastTerminationState.Terminated)
}

// LastCrash returns the container's latest abnormal exit, or nil.
func (c *Container) LastCrash() *corev1.ContainerStateTerminated {
	now, before := c.Status.State.Terminated, c.Status.LastTerminationState.Terminated
	if now != nil && now.ExitCode == 0 && before != nil {
		return before
	}
	return c.LastExit()
}

// OOMKilled reports whether the kernel is known to have killed it. Exit status 137 alone does not prove it.
func (c *Container) OOMKilled() bool {
	for _, exit := range []*corev1.ContainerStateTerminated{c.Status.State.Terminated, c.Status.LastTerminationState.Terminated} {
		if exit != nil && (exit.Reason == "OOMKilled" || strings.Contains(exit.Message, "OOM-killed")) {
			return true
		}
	}
	return false
}

// Crashing reports whether a container is failing to stay up now, or was when its pod was last seen.
func (ix *Index) Crashing(c *Container) bool {
	switch reason := c.Waiting().Reason; {
	case reason == "CrashLoopBackOff" || reason == "RunContainerError":
		return true
	case c.Status.State.Terminated != nil:
		return c.exitedBadly() && !c.OutlivedItsPod()
	case c.Running() && c.Restarts() > 0:
		return ix.betweenCrashes(c)
	}
	return c.Pod.Meta == nil && ix.stillBacksOff(c)
}

// stillBacksOff reports whether a container known only from events is still in back-off. It has recovered if it
// started after the last back-off and stayed up, unless the kubelet may have dropped later events.
func (ix *Index) stillBacksOff(c *Container) bool {
	backOffs, starts := c.EventsLike("BackOff", "restarting failed container"), WithReason(c.Events, "Started")
	if len(backOffs) == 0 || len(starts) == 0 {
		return len(backOffs) > 0
	}
	reported := 0
	for _, e := range c.Pod.Events {
		reported += e.Times
	}
	started := Newest(starts).Last
	stayedUp := started.After(Newest(backOffs).Last) && ix.now.Sub(started) > when.Grace
	return !stayedUp || reported >= eventBurst || !ix.Present(c.Pod)
}

var stoppedByKubelet = []string{"Evicted", "Terminated", "NodeShutdown", "Shutdown"}

// exitedBadly reports whether a container's last exit was a failure. An exit that only obeys the order to stop is not.
// An exit with status 0 is, if the container should keep running and has restarted.
func (c *Container) exitedBadly() bool {
	p, exit := c.Pod, c.LastExit()
	if exit.Reason == "OOMKilled" {
		return true
	}
	toldToStop := !p.Living() || p.Deleting() || slices.Contains(stoppedByKubelet, p.Status.Reason)
	// A server may answer SIGTERM with any status.
	isServer := p.Living() && p.Deleting() && p.Ancestor(kinds.ReplicaSet) != nil
	obeyed := isServer || exit.ExitCode == 0 || exit.ExitCode >= minSignalExitCode
	if toldToStop && obeyed {
		return c.Restarts() > 0
	}
	shouldRun := !c.Init && p.Status.Phase == corev1.PodRunning
	return exit.ExitCode != 0 || shouldRun && c.Restarts() > 0
}

// betweenCrashes reports whether a running container is in a crash loop. Without a readiness probe, such a container
// is even Ready.
func (ix *Index) betweenCrashes(c *Container) bool {
	if c.LastExit() == nil || c.RunningSince().IsZero() {
		return !c.Status.Ready && c.Restarts() > 1
	}
	young, lastRun := ix.justRestarted(c)
	loops := c.Restarts() >= loopRestarts && lastRun < when.Grace && ix.Dated()
	hasNotRecovered := young && (!c.Status.Ready || loops)
	return hasNotRecovered || ix.keepsRunningOut(c)
}

// keepsRunningOut reports whether a running container is in a loop of OOM kills: it has been OOM-killed, has restarted
// several times, and has not yet run much longer than its last instance.
func (ix *Index) keepsRunningOut(c *Container) bool {
	young, lastRun := ix.justRestarted(c)
	isKilledAgain := c.OOMKilled() && c.Restarts() >= loopRestarts
	diedSoon := lastRun > 0 && lastRun < longestOOMCycle
	return young && isKilledAgain && diedSoon
}

// justRestarted reports whether a container has not yet run clearly longer than its last instance, and returns how
// long that instance ran. A kubectl table does not show the last instance, so the kubelet's longest back-off is used.
func (ix *Index) justRestarted(c *Container) (young bool, lastRun time.Duration) {
	if c.RunningSince().IsZero() {
		return false, 0
	}
	age, exit := ix.now.Sub(c.RunningSince()), c.LastExit()
	if exit == nil {
		return c.Restarts() > 0 && age < longestBackOff, 0
	}
	lastRun = when.Between(exit.StartedAt.Time, exit.FinishedAt.Time)
	return age <= 2*lastRun+restartSlack, lastRun
}

// Flapping reports whether a container that looks fine may only have been caught between two crashes.
func (ix *Index) Flapping(c *Container) bool {
	young, lastRun := ix.justRestarted(c)
	return young && lastRun < when.Grace && c.Restarts() >= manyRestarts
}

// KilledInALoop reports whether a liveness probe or a lack of memory has killed a container repeatedly, and is likely to again.
func (ix *Index) KilledInALoop(c *Container) bool {
	kills := c.EventsLike("Killing", "probe")
	if len(kills) == 0 || kills[0].Times < 2 {
		return ix.probeKillsAgain(c) || ix.keepsRunningOut(c)
	}
	young, _ := ix.justRestarted(c)
	stillFails := slices.ContainsFunc(c.EventsLike("Unhealthy", "Liveness probe"), func(e *Event) bool { return e.Last.After(Newest(kills).Last) })
	isBeingKilled := kills[0].Times > c.Restarts() && c.Restarts() > 1
	return young && (stillFails || isBeingKilled)
}

// probeKillsAgain is KilledInALoop for when the Killing events are missing, since the kubelet drops those first. It
// requires that the container was killed several times, that its liveness probe failed often enough to explain that,
// and that the probe has failed again since the pod became Ready.
func (ix *Index) probeKillsAgain(c *Container) bool {
	const failuresPerKill, stillRecent = 3, 15 * time.Second
	failures, exit := c.EventsLike("Unhealthy", "Liveness probe"), c.LastExit()
	wasKilled := exit != nil && exit.ExitCode > minSignalExitCode && !c.OOMKilled()
	if len(failures) == 0 || !wasKilled || c.Restarts() < loopRestarts {
		return false
	}
	last := Newest(failures)
	readySince := when.Latest(c.RunningSince(), c.Pod.PodCondition(corev1.PodReady).LastTransitionTime.Time)
	young, _ := ix.justRestarted(c)
	age := ix.now.Sub(last.Last)
	isRecent := age <= stillRecent || young && age <= longestBackOff
	stillFails := last.Last.After(readySince) && isRecent
	return stillFails && last.Times >= failuresPerKill*loopRestarts
}

// TroubledSince returns when a pod's trouble began. For a pod that restarts it uses events and the last exit,
// because the Ready condition changes with each restart.
func (p *Pod) TroubledSince() (since time.Time) {
	for _, c := range p.Containers {
		if c.Restarts() > 0 && c.LastExit() != nil {
			since = when.Earliest(since, c.restartingSince())
		}
	}
	return when.FirstKnown(since, p.PodCondition(corev1.PodReady).LastTransitionTime.Time, p.Born())
}

// restartingSince estimates when a container that has restarted first ended. Events last only an hour, so a count of
// restarts that takes more than a day of back-offs dates it too.
func (c *Container) restartingSince() time.Time {
	first := c.LastExit().FinishedAt.Time
	if backedOff := time.Duration(min(c.Restarts(), mostRestartsCounted)) * longestBackOff; backedOff > when.LongAgo && !first.IsZero() {
		first = when.Latest(first.Add(-backedOff), c.Pod.Born())
	}
	for _, e := range slices.Concat(c.EventsLike("BackOff", "restarting"), c.EventsLike("Killing", "probe")) {
		first = when.Earliest(first, e.First)
	}
	return first
}
