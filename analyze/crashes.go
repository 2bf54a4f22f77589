package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// crashing reports whether a container is failing to stay up now, or was when its pod was last seen.
func (q *inquiry) crashing(c *container) bool {
	exit := c.lastExit()
	switch reason := c.waiting().Reason; {
	case reason == "CrashLoopBackOff" || reason == "RunContainerError":
		return true
	case c.status.State.Terminated != nil:
		stoppedOnPurpose := !c.pod.living() || c.pod.meta.DeletionTimestamp != nil || slices.Contains([]string{"Evicted", "Terminated", "NodeShutdown", "Shutdown"}, c.pod.status.Reason)
		// A server may answer SIGTERM with any status.
		terminating := c.pod.living() && c.pod.meta.DeletionTimestamp != nil && c.pod.ancestor("ReplicaSet") != nil
		if stoppedOnPurpose && (terminating || exit.ExitCode == 0 || exit.ExitCode >= 128) && exit.Reason != "OOMKilled" {
			return c.status.RestartCount > 0
		}
		return exit.ExitCode != 0 || exit.Reason == "OOMKilled" || c.status.RestartCount > 0 && !c.init && c.pod.status.Phase == corev1.PodRunning
	case c.status.State.Running != nil && c.status.RestartCount > 0:
		// Between two crashes a container runs, and without a probe it is even Ready.
		if exit == nil || c.runningSince().IsZero() {
			return !c.status.Ready && c.status.RestartCount > 1
		}
		young, lastRun := q.justRestarted(c)
		// Without a capture time, a container's age is only a lower bound.
		return young && (!c.status.Ready || c.status.RestartCount > 2 && lastRun < grace && !q.Time.IsZero())
	}
	return c.pod.meta == nil && len(c.eventsLike("BackOff", "restarting failed container")) > 0
}

// justRestarted reports whether a running container has yet to outlast its last run, and how long that was.
func (q *inquiry) justRestarted(c *container) (young bool, lastRun time.Duration) {
	exit := c.lastExit()
	if exit == nil || c.runningSince().IsZero() {
		return false, 0
	}
	lastRun = interval{exit.StartedAt.Time, exit.FinishedAt.Time}.length()
	return q.now.Sub(c.runningSince()) <= 2*lastRun+5*time.Second, lastRun
}

// crashed reports whether a container's exits explain the attempt.
func (s *scene) crashed(c *container) bool {
	if job := c.pod.ancestor("Job"); job != nil && job.jobSucceeded() {
		if done := job.workloadCondition("Complete").LastTransitionTime.Time; s.failure == nil || !done.IsZero() && done.Before(s.window.end.Add(-sameMoment)) {
			return false
		}
	}
	// Events outlast the crashes that they tell of.
	if ready, wanted := c.pod.top().replicas(); c.pod.meta == nil && s.failure == nil && wanted > 0 && ready >= wanted {
		return false
	}
	crashes := interval{start: c.firstStart()}
	switch exit := c.lastExit(); {
	case s.crashing(c):
		return s.stalledBy(crashes) && (s.failure != nil || c.status.RestartCount > 1 || c.pod.status.Phase == corev1.PodFailed || s.persists(c.pod.born()))
	case c.status.RestartCount > 0 && exit != nil:
		crashes = interval{firstKnown(crashes.start, c.pod.born()), firstKnown(c.runningSince(), exit.StartedAt.Time, exit.FinishedAt.Time)}
		return !crashes.end.IsZero() && s.stalledBy(crashes)
	}
	return false
}

// lastCrash returns the container's latest abnormal exit, or nil.
func (c *container) lastCrash() *corev1.ContainerStateTerminated {
	if now, before := c.status.State.Terminated, c.status.LastTerminationState.Terminated; now != nil && now.ExitCode == 0 && before != nil {
		return before
	}
	return c.lastExit()
}

// exitWords says how and how often a container ended: "exited with status 1 and has restarted 4 times".
func (c *container) exitWords() string {
	words := "keeps crashing"
	if exit := c.lastCrash(); exit != nil && (exit.ExitCode != 0 || exit.Reason == "Completed") && exit.ExitCode != unknownExitCode {
		words = fmt.Sprintf("exited with status %d", exit.ExitCode)
	} else if c.status.RestartCount == 0 && exit != nil {
		words = "failed"
	}
	if c.status.RestartCount > 0 {
		words += " and has restarted " + times(int(c.status.RestartCount))
	}
	return words
}

func exitRecord(exit *corev1.ContainerStateTerminated) string {
	if exit.ExitCode == unknownExitCode {
		return "last exit: " + exit.Reason
	}
	return fmt.Sprintf("last exit: %s, status %d", exit.Reason, exit.ExitCode)
}

// unknownExitCode marks a failure read from a table, which shows no status.
const unknownExitCode = -1

// explainExit builds the diagnosis of a container that ended badly, with the lines that say why.
func (s *scene) explainExit(c *container, text string) *diagnosis {
	d := &diagnosis{text: text, culprit: c.culprit(), evidence: s.citeLog(c, true, 2)}
	if len(d.evidence) == 0 && s.logOf(c, true) == nil {
		d.unsettled = "the container's log would say why"
		if d.next = "the pod is gone; record the run with `inquest run` to keep its log"; s.present(c.pod) {
			d.next = command("kubectl logs", c.pod.ref)
			if c.name != "" {
				d.next += " -c " + shellWord(c.name)
			}
			if c.status.RestartCount > 0 {
				d.next += " --previous"
			}
		}
	}
	if exit := c.lastCrash(); exit != nil {
		if exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun" {
			d.unsettled, d.next = "", "the process never started; correct the container's command or mounts"
		}
		d.evidence = append(d.evidence, s.cite(c.pod.origin, c.pod.ref, exit.FinishedAt.Time, exitRecord(exit)))
	} else if backOff := c.eventsLike("BackOff", "restarting"); len(backOff) > 0 {
		d.evidence = append(d.evidence, s.citeEvent(backOff[0]))
	} else {
		d.evidence = append(d.evidence, s.cite(c.pod.origin, c.pod.ref, s.now, fmt.Sprintf("%s, with %s", cmp.Or(c.waiting().Reason, "not ready"), counted(int(c.status.RestartCount), "restart"))))
	}
	return d
}

// firstCrashed returns the first container that crashed and passes a test, or nil.
func (s *scene) firstCrashed(test func(*container) bool) *container {
	var found *container
	for _, c := range s.containers() {
		// One whose log survives can be explained.
		if test(c) && s.crashed(c) && (found == nil || s.logOf(found, true) == nil && s.logOf(c, true) != nil) {
			found = c
		}
	}
	return found
}

func anyContainer(*container) bool { return true }
