package cluster

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/kube/message"
)

// End says why a pod was rejected or stopped from outside, as by preemption. Its Kind is NotEnded if neither happened.
type End struct {
	Kind            message.PodEnd
	Reason, Message string
	// Event is nil if the reason comes from the pod's status.
	Event *Event
}

// End returns why the pod was rejected or stopped. It checks the status, then the events, and last the
// DisruptionTarget condition, whose reasons are the least specific.
func (p *Pod) End() End {
	if p.Fine() || p.Evicted() {
		return End{}
	}
	accounts := []End{{Reason: p.Status.Reason, Message: p.Status.Message}}
	hasUnknownState := p.Origin.Partial && len(p.Status.ContainerStatuses) == 0
	mayHaveEnded := !p.Living() || p.Ended() || hasUnknownState
	for _, e := range slices.Backward(p.Events) {
		if mayHaveEnded {
			accounts = append(accounts, End{Reason: e.Reason, Message: e.Message, Event: e})
		}
	}
	if c := p.PodCondition(corev1.DisruptionTarget); c.Status == corev1.ConditionTrue {
		accounts = append(accounts, End{Reason: cmp.Or(c.Reason, "TerminationByKubelet"), Message: c.Message})
	}
	var end End
	for _, account := range accounts {
		account.Kind = message.ClassifyEnd(account.Reason, account.Message)
		addsTheMessage := account.Kind == end.Kind && end.Message == ""
		if account.Kind != message.NotEnded && (end.Kind == message.NotEnded || addsTheMessage) {
			end = account
		}
	}
	return end
}

// Rejected reports whether the kubelet refused to run the pod.
func (p *Pod) Rejected() bool {
	kind := p.End().Kind
	return kind == message.RejectedForFit || kind == message.RejectedByPolicy
}

// CiteEnd quotes the reason for a pod's end.
func (ix *Index) CiteEnd(p *Pod) Citation {
	end := p.End()
	text := strings.TrimSuffix(end.Reason+": "+end.Message, ": ")
	if end.Event != nil {
		return ix.CiteEventAs(end.Event, text)
	}
	return ix.CiteAt(p.Object, p.EndedBy(), text)
}

// OutlivedItsPod reports whether a container is a sidecar that the kubelet stopped after the main containers ended.
// kubectl describe does not mark sidecars, but only a sidecar is an init container that ends after a main one.
func (c *Container) OutlivedItsPod() bool {
	exit := c.Status.State.Terminated
	if !c.Init || exit == nil || c.OOMKilled() {
		return false
	}
	return slices.ContainsFunc(c.Pod.Containers, func(other *Container) bool {
		theirs := other.Status.State.Terminated
		if theirs == nil {
			return false
		}
		if cannotEndPod := other.Init && (other.IsSidecar() || theirs.ExitCode == 0); cannotEndPod {
			return false
		}
		ranBeside := !other.Init && !theirs.StartedAt.IsZero() && exit.StartedAt.Before(&theirs.FinishedAt)
		isSidecar := ranBeside || c.IsSidecar() && c.Pod.Finished()
		return isSidecar && !exit.FinishedAt.Before(&theirs.FinishedAt)
	})
}
