package cause

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/wording"
)

var crashLoop = &Rule{
	Cause: Cause{
		Code: "crash-loop", Family: "Workload", Stage: Running, Identity: ByLog,
		Meaning: "A container keeps exiting.",
		Next:    "fix what the container logs before it exits",
	},
	find: func(a *Attempt) *Finding {
		c := a.firstCrashed(func(c *cluster.Container) bool { return c.Pod.Ancestor(kinds.Job) == nil || a.Failure != nil })
		if c == nil {
			return nil
		}
		f := a.explainExit(c, words.Capitalized(c.Title())+" "+exitWords(c)+".")
		if isEndedSession(c) {
			grade := Suspicion
			f.grade = &grade
		}
		hasKillingProbe := c.Spec.LivenessProbe != nil || c.Spec.StartupProbe != nil
		if hasKillingProbe && mayHaveBeenKilled(c.LastCrash()) && len(c.Pod.Events) == 0 {
			f.Unsettled = "the pod's events would show whether its liveness or startup probe kills it"
		}
		if f.Next == "" && !hasKillingProbe && endsByItself(c) {
			f.Next = "keep the process in the foreground, or run it as a Job: this pod restarts it even when it succeeds"
		}
		return f
	},
}

// endsByItself reports whether a container that should keep running exits with status 0, as a shell with no command does.
func endsByItself(c *cluster.Container) bool {
	exit := c.LastCrash()
	shouldKeepRunning := !c.Init && c.Pod.Spec.RestartPolicy == corev1.RestartPolicyAlways
	return shouldKeepRunning && exit != nil && exit.ExitCode == 0
}

var oomKilled = &Rule{
	Cause: Cause{
		Code: "oom-killed", Family: "Workload", Stage: Running, OfCapacity: true, Identity: ByCulprit,
		Meaning: "The kernel killed a container for lack of memory. Exit status 137 alone is not taken as proof.",
		Next:    "raise the container's memory limit, or find what uses the memory",
	},
	find: func(a *Attempt) *Finding {
		c := a.firstCrashed((*cluster.Container).OOMKilled)
		if c == nil {
			return nil
		}
		// The log is not quoted, because a killed process cannot log why it was killed.
		f := &Finding{Culprit: a.blameContainer(c), Evidence: cited(a.citeExit(c))}
		if exit := c.LastCrash(); wording.InitOOMKilled.In(exit.Message) {
			f.Evidence = cited(a.ix.CiteAt(c.Pod.Object, exit.FinishedAt.Time, exit.Message))
		}
		limit, next := memoryLimit(c)
		f.Text, f.Next = words.Capitalized(c.Title())+" ran out of memory"+limit, next
		if c.Restarts() > 0 {
			f.Text += ", and has restarted " + words.Times(c.Restarts())
		}
		f.Text += "."
		return f
	},
}

// memoryLimit returns a clause about the memory limit that applied, and a next step if the default one does not fit.
func memoryLimit(c *cluster.Container) (clause, next string) {
	own, inForce, ofPod := c.Spec.Resources.Limits.Memory(), memoryIn(c.Status.Resources), memoryIn(c.Pod.Spec.Resources)
	switch {
	case !own.IsZero() && !inForce.IsZero() && !own.Equal(*inForce):
		return " at its limit of " + inForce.String() + ", as a resize is still pending",
			"see the pod's PodResizePending condition, or recreate the pod with the new limit"
	case !ofPod.IsZero() && (own.IsZero() || ofPod.Cmp(*own) < 0):
		return " at the pod's limit of " + ofPod.String(), "raise the memory limit in the pod's spec.resources, or find what uses the memory"
	case !own.IsZero():
		return " at its limit of " + own.String(), ""
	case !inForce.IsZero():
		return " at its limit of " + inForce.String(), ""
	case c.Pod.Whole():
		return ", though it has no limit: the node did", "give the pod a memory request, or the node more memory"
	}
	return "", ""
}

func memoryIn(resources *corev1.ResourceRequirements) *resource.Quantity {
	return cmp.Or(resources, &corev1.ResourceRequirements{}).Limits.Memory()
}

// tooLittleMemory turns a finding about a failed start into one about the limit that the runtime ran into.
func tooLittleMemory(f *Finding, subject string) *Finding {
	f.Cause, f.Text = &oomKilled.Cause, "The memory limit of "+subject+" is too low for it even to start."
	f.Next = "raise the memory limit, and check its unit: 128m is a fraction of a byte, and 128Mi is meant"
	return f
}

// crashed reports whether a container's exits explain the attempt.
func (a *Attempt) crashed(c *cluster.Container) bool {
	p, exit := c.Pod, c.LastExit()
	hasSucceeded := a.completedInTime(p.Ancestor(kinds.Job)) || hasDoneItsPart(c)
	if hasSucceeded || c.OutlivedItsPod() || p.Rejected() {
		return false
	}
	if a.endedUnderATest(c) {
		return true
	}
	// Events remain after a workload has recovered, so a pod known only from events does not count then.
	ready, wanted := p.Top().Replicas()
	hasRecovered := wanted > 0 && ready >= wanted
	if hasRecovered && p.Meta == nil && a.Failure == nil {
		return false
	}
	if a.ix.Crashing(c) {
		failsForGood := c.Restarts() > 1 || p.Status.Phase == corev1.PodFailed
		hasNoTimeLeft := a.getsNoMoreTime(p) && c.Waiting().Reason == "CrashLoopBackOff"
		isLasting := failsForGood || a.persists(p.Born()) || hasNoTimeLeft
		return isLasting && a.stalledBy(when.Interval{Start: c.FirstStart()})
	}
	if c.Restarts() == 0 || exit == nil {
		return false
	}
	crashes := when.Interval{
		Start: when.FirstKnown(c.FirstStart(), p.Born()), End: when.FirstKnown(c.RunningSince(), exit.StartedAt.Time, exit.FinishedAt.Time),
	}
	return !crashes.End.IsZero() && a.stalledBy(crashes)
}

// hasDoneItsPart reports whether an init container has exited with status 0, and shows no earlier failure. Its restart
// count is ignored, because every init container runs again when its node reboots.
func hasDoneItsPart(c *cluster.Container) bool {
	isEndedInit := c.Init && !c.IsSidecar() && c.Status.State.Terminated != nil
	return isEndedInit && c.LastCrash().ExitCode == 0 && !c.OOMKilled()
}

func (a *Attempt) completedInTime(job *cluster.Object) bool {
	if job == nil || !job.JobSucceeded() {
		return false
	}
	done := job.Condition("Complete").LastTransitionTime.Time
	return a.Failure == nil || !done.IsZero() && done.Before(a.Window.End.Add(-when.SameMoment))
}

// firstCrashed returns the first crashed container for which test is true, or nil. It prefers one whose log was
// collected.
func (a *Attempt) firstCrashed(test func(*cluster.Container) bool) *cluster.Container {
	crashed := list.Where(a.containers, func(c *cluster.Container) bool { return test(c) && a.crashed(c) })
	if len(crashed) == 0 {
		return nil
	}
	logged := slices.IndexFunc(crashed, func(c *cluster.Container) bool { return a.ix.Log(c, true) != nil })
	return crashed[max(logged, 0)]
}

// exitWords says how and how often a container ended: "exited with status 1 and has restarted 4 times".
func exitWords(c *cluster.Container) string {
	text, exit := "keeps crashing", c.LastCrash()
	switch {
	case exit == nil:
	case wasStopped(c):
		text = "was stopped"
	case exit.ExitCode != kube.UnknownExitCode && (exit.ExitCode != 0 || exit.Reason == "Completed"):
		text = fmt.Sprintf("exited with status %d", exit.ExitCode)
	case c.Restarts() == 0:
		text = "failed"
	}
	if c.Restarts() > 0 {
		text += " and has restarted " + words.Times(c.Restarts())
	}
	return text
}

// explainExit builds the finding for a container that ended badly, with the lines that say why.
func (a *Attempt) explainExit(c *cluster.Container, text string) *Finding {
	lines := a.ix.CiteLog(c, true, 2)
	f := &Finding{Text: text, Culprit: a.blameContainer(c), Evidence: append(lines, a.citeExit(c))}
	if len(lines) == 0 && a.ix.Log(c, true) == nil {
		f.Unsettled, f.Next = "the container's log would say why", a.howToGetLog(c)
	}
	return f
}

// howToGetLog returns the kubectl command that shows a container's log, or advice if the pod is gone.
func (a *Attempt) howToGetLog(c *cluster.Container) string {
	if !a.ix.Present(c.Pod) {
		return "the pod is gone; record the run with `inquest run` to keep its log"
	}
	command := words.Command("kubectl logs", c.Pod.Ref)
	if c.Name != "" {
		command += " -c " + words.ShellWord(c.Name)
	}
	if c.Restarts() > 0 {
		command += " --previous"
	}
	return command
}

// citeExit cites a container's last crash, or else its BackOff event, or else its present state.
func (a *Attempt) citeExit(c *cluster.Container) cluster.Citation {
	if exit := c.LastCrash(); exit != nil {
		text := "last exit: " + exit.Reason
		if exit.ExitCode != kube.UnknownExitCode {
			text += fmt.Sprintf(", status %d", exit.ExitCode)
		}
		return a.ix.CiteAt(c.Pod.Object, exit.FinishedAt.Time, text)
	}
	if backOff := c.EventsLike("BackOff", "restarting"); len(backOff) > 0 {
		return a.ix.CiteEvent(backOff[0])
	}
	return a.ix.CiteNow(c.Pod.Object, cmp.Or(c.Waiting().Reason, "not ready")+", with "+texts.Counted(c.Restarts(), "restart"))
}
