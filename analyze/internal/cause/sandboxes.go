package cause

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

var sandboxFailed = &Rule{
	Cause: Cause{
		Code: "sandbox-failed", Family: "Workload", Stage: Starting,
		Meaning: "The node could not create the pod's sandbox or give it a network.",
		Next:    "check the CNI and the container runtime on that node",
	},
	find: func(a *Attempt) *Finding {
		isOfSandbox := func(e *cluster.Event) bool {
			return e.Reason == "FailedCreatePodSandBox" || e.Reason == "NetworkNotReady"
		}
		for _, p := range a.Pods {
			if e := a.podObstacle(p, isOfSandbox); e != nil {
				return a.explainSandbox(p, e)
			}
			// A memory limit that is too low will not fix itself, so the usual grace period does not apply.
			i := slices.IndexFunc(p.Events, func(e *cluster.Event) bool { return isOfSandbox(e) && wording.InitOOMKilled.In(e.Message) })
			if i >= 0 && a.keepsFailing(p, p.Events[i]) {
				return a.explainSandbox(p, p.Events[i])
			}
		}
		return nil
	},
}

// explainSandbox words the finding for a pod whose sandbox could not be created, by the error in the event.
func (a *Attempt) explainSandbox(p *cluster.Pod, e *cluster.Event) *Finding {
	f := &Finding{Text: "The node could not create the pod's sandbox, so no container started.", Culprit: a.blamePod(p), Evidence: cited(a.ix.CiteEvent(e))}
	switch {
	case wording.InitOOMKilled.In(e.Message):
		return tooLittleMemory(f, "the pod")
	case wording.NoPodNetwork.In(e.Message):
		f.Text, f.Lacks = "The node could not give the pod a network, so no container started.", wantNetwork{}
	case wording.PullDiskFull.In(e.Message):
		f.Text, f.Next = "The node's disk is full, so it could not create the pod's sandbox.", freeTheDisk
	case wording.NoSandboxImage.In(e.Message):
		image := strings.TrimSpace("its sandbox (pause) image " + a.ix.Quote(message.Image(e.Message)))
		f.Text, f.Shared = "The node cannot pull "+image+", so no pod can start on it.", "sandbox image"
		f.Next = "check the runtime's sandbox image, and that the node can reach its registry; or load it onto the node"
	default:
		f.Next = "check the pod's runtimeClassName, sysctls and security context against the node's runtime"
	}
	return f
}
