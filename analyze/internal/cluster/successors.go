package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Ended reports whether a pod still exists but will never run again. Such pods can linger: nothing removes an evicted
// pod, or a terminating one on a dead node.
func (p *Pod) Ended() bool { return p.Living() && (p.Status.Phase == corev1.PodFailed || p.Deleting()) }

// linkSuccessors finds, for each pod that has ended, the next one of its workload that has not.
func (ix *Index) linkSuccessors() {
	families := map[Key][]*Pod{}
	for _, p := range list.Where(ix.pods, (*Pod).Living) {
		family := p.Top().Key
		if family == p.Key && !p.Whole() {
			family.Name = kube.WithoutGeneratedSuffix(kinds.Pod, p.Name)
		}
		families[family] = append(families[family], p)
	}
	standbys := list.Where(tools.Controllers(), func(c *tools.Controller) bool { return c.StandsBy })
	leads := func(p *Pod) bool { return p.Ready() && slices.ContainsFunc(standbys, p.Runs) }
	for family, pods := range families {
		slices.SortStableFunc(pods, func(a, b *Pod) int { return cmp.Or(a.Born().Compare(b.Born()), order.FalseFirst(b.Ended(), a.Ended())) })
		hasLeader := slices.ContainsFunc(pods, leads)
		var next *Pod
		for _, p := range slices.Backward(pods) {
			p.Top().hasStandby, p.HasSiblings = hasLeader, len(pods) > 1
			if !p.Ended() {
				next = p
			} else if next != nil && replaces(next, family) {
				p.Successor = next
			}
		}
	}
}

// replaces reports whether a later pod replaces an earlier one of the same workload. Pods of a DaemonSet or a
// StatefulSet are not interchangeable, so they do not.
func replaces(later *Pod, family Key) bool {
	if !family.Is(kinds.Pod) {
		return family.Is(kinds.Deployment) || family.Is(kinds.ReplicaSet)
	}
	// A kubectl table shows no owner. A name with two generated suffixes suggests a Deployment, and a completed pod
	// suggests a Job.
	return strings.Count(later.Name[len(family.Name):], "-") == 2 || later.Status.Phase == corev1.PodSucceeded
}

// StandsBy reports whether a pod runs and is unready only because another is the leader.
func (p *Pod) StandsBy() bool {
	runs := len(p.Containers) > 0 && p.Containers[0].Running()
	return runs && !p.Ready() && p.Top().hasStandby
}

// EndedBy returns when a pod ended. A kubectl table does not show that, so the creation of its successor is used.
func (p *Pod) EndedBy() time.Time {
	if !p.Whole() && p.Successor != nil {
		return p.Successor.Born()
	}
	end := when.Latest(p.Born(), p.LastHeard())
	if p.Deleting() {
		end = when.Latest(end, p.Meta.DeletionTimestamp.Time)
	}
	for _, condition := range p.Status.Conditions {
		end = when.Latest(end, condition.LastTransitionTime.Time)
	}
	for _, c := range p.Containers {
		if exit := c.LastExit(); exit != nil {
			end = when.Latest(end, exit.FinishedAt.Time)
		}
	}
	return end
}
