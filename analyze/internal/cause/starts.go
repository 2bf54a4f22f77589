package cause

import (
	"cmp"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rule for a container that the kubelet or the runtime refuses to start.

var containerStartFailed = &Rule{
	Cause: Cause{
		Code: "container-start-failed", Family: "Workload", Stage: Starting,
		Meaning: "The kubelet or the runtime refuses to start a container: no such command, runAsNonRoot, or a failed postStart hook.",
		Next:    "correct the container's command, mounts or security context",
	},
	find: func(a *Attempt) *Finding {
		for _, c := range a.containers {
			if why, refused := a.refusedStart(c); refused && !c.OOMKilled() {
				return a.explainStart(c, why)
			}
		}
		return nil
	},
}

func refusedByRuntime(text string) bool {
	return wording.RunsAsRoot.In(text) || wording.RuntimeRefuses.In(text)
}

// refusedStart reports whether the kubelet or the runtime refused to start a container, and cites the error.
func (a *Attempt) refusedStart(c *cluster.Container) (cluster.Citation, bool) {
	pod, waiting, exit := c.Pod.Object, c.Waiting(), c.LastCrash()
	if exit != nil && (exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun") {
		return a.ix.CiteAt(pod, exit.FinishedAt.Time, cmp.Or(exit.Message, exit.Reason)), a.crashed(c)
	}
	if c.Status.Ready || !a.isBlockedByConfig(c) {
		return cluster.Citation{}, false
	}
	switch waiting.Reason {
	case "CreateContainerError", "RunContainerError", "PostStartHookError":
		return a.ix.CiteNow(pod, cmp.Or(waiting.Message, waiting.Reason)), true
	}
	if refusedByRuntime(waiting.Message) {
		return a.ix.CiteNow(pod, waiting.Message), true
	}
	if hooks := cluster.WithReason(c.Pod.Events, "FailedPostStartHook"); len(hooks) > 0 && a.crashed(c) && c.Pod.Unready() {
		return a.ix.CiteEvent(cluster.Newest(hooks)), true
	}
	for _, e := range cluster.WithReason(c.Events, "Failed") {
		if refusedByRuntime(e.Message) && exit == nil && !c.Running() {
			return a.ix.CiteEvent(e), true
		}
	}
	return cluster.Citation{}, false
}

// explainStart words the finding for a refused start, with advice that fits the error in why.
func (a *Attempt) explainStart(c *cluster.Container, why cluster.Citation) *Finding {
	f := &Finding{Text: "The runtime cannot start " + c.Title() + ".", Culprit: a.blameContainer(c), Evidence: cited(why)}
	switch {
	case wording.InitOOMKilled.In(why.Text):
		return tooLittleMemory(f, c.Title())
	case wording.RunsAsRoot.In(why.Text) && wording.RootByUser.In(why.Text):
		f.Text, f.Next = words.Capitalized(c.Title())+" must run as non-root, and its runAsUser is root.", "set another runAsUser, or drop runAsNonRoot"
	case wording.RunsAsRoot.In(why.Text):
		f.Text = words.Capitalized(c.Title()) + " must run as non-root, and its image does not name a numeric, non-root user."
		f.Next = "set runAsUser in the security context, or USER in the image"
	case wording.PostStartFailed.In(why.Source + why.Text):
		f.Text, f.Next = "The postStart hook of "+c.Title()+" fails, so the kubelet kills it.", "correct the hook's command"
	}
	return f
}
