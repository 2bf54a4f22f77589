package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/inquest/inquest/bundle"
)

const (
	resourcesConfirmed    = "confirmed"
	resourcesRuledOut     = "ruled-out"
	resourcesNotCollected = "not-collected"
	// saturated is the usage, in percent of allocatable, from which a node is short of a resource.
	saturated = 90
)

// requests returns what the scheduler counts for the pod.
func (p *pod) requests() corev1.ResourceList {
	return resourcehelper.PodRequests(&corev1.Pod{Spec: *p.spec, Status: *p.status}, resourcehelper.PodResourcesOptions{})
}

func amountOf(list corev1.ResourceList) Amount {
	return Amount{MilliCPU: list.Cpu().MilliValue(), MemoryBytes: list.Memory().Value()}
}

// percentOf returns the larger of the CPU and memory shares.
func (a Amount) percentOf(whole Amount) int64 {
	return max(100*a.MilliCPU/max(whole.MilliCPU, 1), 100*a.MemoryBytes/max(whole.MemoryBytes, 1))
}

func (q *inquiry) weighResources() Resources {
	var r Resources
	byName := map[string]*NodeResources{}
	podsComplete := q.complete("pods", "") && !slices.ContainsFunc(q.pods, func(p *pod) bool { return p.origin.Partial })
	for name, node := range q.nodes {
		if len(node.Status.Allocatable) > 0 {
			byName[name] = q.weighNode(node, podsComplete)
		}
	}
	for _, p := range q.pods {
		node := byName[p.node()]
		if node == nil {
			node = &NodeResources{}
		}
		if node.Requests != nil && p.living() && p.status.Phase != corev1.PodSucceeded && p.status.Phase != corev1.PodFailed {
			requests := amountOf(p.requests())
			node.Requests.MilliCPU += requests.MilliCPU
			node.Requests.MemoryBytes += requests.MemoryBytes
		}
		kills := len(filter(p.containers, (*container).oomKilled))
		node.OOMKills, r.OOMKills = node.OOMKills+kills, r.OOMKills+kills
		old := p.whole() && p.ended() && !p.endedBy().IsZero() && q.now.Sub(p.endedBy()) > 24*time.Hour
		if _, evicted := q.eviction(p); evicted && !old {
			node.Evictions, r.Evictions = node.Evictions+1, r.Evictions+1
		}
		if strings.Contains(p.condition(corev1.PodScheduled).Message, "Insufficient") ||
			slices.ContainsFunc(p.events, func(e *event) bool {
				return e.Reason == "FailedScheduling" && strings.Contains(e.Message, "Insufficient")
			}) {
			r.SchedulingFailures++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		r.Nodes = append(r.Nodes, *byName[name])
	}
	r.Status, r.Text = r.judge(podsComplete)
	return r
}

func (q *inquiry) weighNode(node *bundle.Node, podsComplete bool) *NodeResources {
	weighed := &NodeResources{Name: node.Name, Ready: !isDown(node), Allocatable: amountOf(node.Status.Allocatable)}
	if podsComplete {
		weighed.Requests = &Amount{}
	}
	for _, condition := range node.Status.Conditions {
		if strings.HasSuffix(string(condition.Type), "Pressure") && condition.Status == corev1.ConditionTrue {
			weighed.Pressure = append(weighed.Pressure, string(condition.Type))
		}
	}
	// Pressure that has passed survives only in events.
	past := map[string]string{"NodeHasInsufficientMemory": "MemoryPressure", "NodeHasDiskPressure": "DiskPressure", "NodeHasInsufficientPID": "PIDPressure", "SystemOOM": "SystemOOM"}
	for _, e := range q.events[Ref{Kind: "Node", Name: node.Name}] {
		if pressure := past[e.Reason]; pressure != "" && !slices.Contains(weighed.Pressure, pressure) {
			weighed.Pressure = append(weighed.Pressure, pressure)
		}
	}
	// With a journal there are many samples, and the peak is the one that matters.
	for _, usage := range q.Usage {
		if usage.Node == node.Name && usage.Pod == "" && usage.MilliCPU != nil && usage.MemoryBytes != nil {
			if weighed.Usage == nil {
				weighed.Usage = &Amount{}
			}
			weighed.Usage = &Amount{max(weighed.Usage.MilliCPU, *usage.MilliCPU), max(weighed.Usage.MemoryBytes, *usage.MemoryBytes)}
		}
	}
	return weighed
}

func (r Resources) judge(podsComplete bool) (status, text string) {
	var trouble []string
	var requested, used int64
	measured := true
	for _, node := range r.Nodes {
		if len(node.Pressure) > 0 {
			trouble = append(trouble, node.Name+" had "+listed(node.Pressure, 4))
		}
		if node.Requests != nil {
			requested = max(requested, node.Requests.percentOf(node.Allocatable))
		}
		if measured = measured && node.Usage != nil; node.Usage == nil {
			continue
		}
		used = max(used, node.Usage.percentOf(node.Allocatable))
		if cpu := (Amount{MilliCPU: node.Usage.MilliCPU}).percentOf(node.Allocatable); cpu >= saturated {
			trouble = append(trouble, fmt.Sprintf("%s used %d%% of its CPU", node.Name, cpu))
		}
		if memory := (Amount{MemoryBytes: node.Usage.MemoryBytes}).percentOf(node.Allocatable); memory >= saturated {
			trouble = append(trouble, fmt.Sprintf("%s used %d%% of its memory", node.Name, memory))
		}
	}
	if r.OOMKills > 0 {
		trouble = append(trouble, counted(r.OOMKills, "OOM-killed container"))
	}
	if r.Evictions > 0 {
		trouble = append(trouble, counted(r.Evictions, "evicted pod"))
	}
	if r.SchedulingFailures > 0 {
		trouble = append(trouble, "no room for "+counted(r.SchedulingFailures, "pod"))
	}
	switch {
	case len(trouble) > 0:
		return resourcesConfirmed, listed(trouble, 4)
	case len(r.Nodes) == 0:
		return resourcesNotCollected, "nodes were not collected"
	case !podsComplete:
		return resourcesNotCollected, "no node has pressure, but not all pods were collected"
	case !measured:
		return resourcesRuledOut, fmt.Sprintf("requests %d%% of allocatable, no pressure, no OOM kill; usage not collected", requested)
	}
	return resourcesRuledOut, fmt.Sprintf("requests %d%% and usage %d%% of allocatable, no pressure, no OOM kill", requested, used)
}
