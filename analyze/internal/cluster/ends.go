package cluster

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/kube/message"
)

// End tells why a pod was rejected or stopped, whatever its containers did. Its kind is NotEnded if it was neither.
type End struct {
	Kind            message.PodEnd
	Reason, Message string
	// Event is nil if the pod's status tells it.
	Event *Event
}

// End asks the pod's status, then its events, and last its DisruptionTarget condition, whose reasons are the least exact.
func (p *Pod) End() End {
	if p.Fine() || p.Evicted() {
		return End{}
	}
	accounts := []End{{Reason: p.Status.Reason, Message: p.Status.Message}}
	mayHaveEnded := !p.Living() || p.Ended() || p.Origin.Partial && len(p.Status.ContainerStatuses) == 0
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

// OutlivedItsPod reports whether a container is a sidecar that the kubelet stopped because the pod's work was over.
// A description does not mark sidecars, but no other init container ends after a main one.
func (c *Container) OutlivedItsPod() bool {
	exit := c.Status.State.Terminated
	if !c.Init || exit == nil || c.OOMKilled() {
		return false
	}
	return slices.ContainsFunc(c.Pod.Containers, func(other *Container) bool {
		theirs := other.Status.State.Terminated
		if theirs == nil || other.Init && (other.IsSidecar() || theirs.ExitCode == 0) {
			return false
		}
		ranBeside := !other.Init && !theirs.StartedAt.IsZero() && exit.StartedAt.Before(&theirs.FinishedAt)
		return (ranBeside || c.IsSidecar() && c.Pod.Finished()) && !exit.FinishedAt.Before(&theirs.FinishedAt)
	})
}
