package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/compare"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file decides whether the nodes ran short of CPU, memory or another resource.

const (
	resourcesConfirmed = "confirmed"
	resourcesRuledOut  = "ruled-out"
)

func amountOf(list corev1.ResourceList) Amount {
	return Amount{MilliCPU: list.Cpu().MilliValue(), MemoryBytes: list.Memory().Value()}
}

// percentOf returns the larger of the CPU and memory shares.
func (a Amount) percentOf(whole Amount) int64 {
	return max(100*a.MilliCPU/max(whole.MilliCPU, 1), 100*a.MemoryBytes/max(whole.MemoryBytes, 1))
}

// weighResources sums the requests, usage and signs of pressure of each node.
func weighResources(ix *cluster.Index) (r Resources) {
	isRow := func(p *cluster.Pod) bool { return p.Origin.Partial }
	podsComplete := ix.Complete(kinds.Pod.Plural, "") && !slices.ContainsFunc(ix.Pods(), isRow)
	byName := map[string]*NodeResources{}
	for _, node := range ix.Nodes() {
		if len(node.Node().Status.Allocatable) > 0 {
			byName[node.Name] = weighNode(ix, node, podsComplete)
		}
	}
	var last *cluster.Pod
	var requests Amount
	for _, p := range ix.Pods() {
		if last == nil || !p.AsksLike(last) {
			last, requests = p, amountOf(p.Requests())
		}
		r.addPod(ix, p, requests, cmp.Or(byName[p.NodeName()], &NodeResources{}))
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		r.Nodes = append(r.Nodes, *byName[name])
	}
	r.Status, r.Text = r.judge(podsComplete)
	return r
}

// addPod adds a pod's requests to its node, and counts its OOM kills, its eviction, and a lack of room for it.
func (r *Resources) addPod(ix *cluster.Index, p *cluster.Pod, requests Amount, node *NodeResources) {
	if node.Requests != nil && p.Living() && !p.Finished() {
		node.Requests.MilliCPU += requests.MilliCPU
		node.Requests.MemoryBytes += requests.MemoryBytes
	}
	kills := len(list.Where(p.Containers, (*cluster.Container).OOMKilled))
	node.OOMKills, r.OOMKills = node.OOMKills+kills, r.OOMKills+kills
	endedLongAgo := p.Whole() && p.Ended() && when.Between(p.EndedBy(), ix.Now()) > when.LongAgo
	if p.Evicted() && !endedLongAgo {
		node.Evictions, r.Evictions = node.Evictions+1, r.Evictions+1
	}
	const noRoom = "Insufficient"
	refusedForRoom := func(e *cluster.Event) bool {
		return e.Reason == "FailedScheduling" && strings.Contains(e.Message, noRoom)
	}
	if strings.Contains(p.PodCondition(corev1.PodScheduled).Message, noRoom) || slices.ContainsFunc(p.Events, refusedForRoom) {
		r.SchedulingFailures++
	}
}

// pastPressure maps the reason of a node event to the pressure that it shows. The event outlasts the node's condition.
var pastPressure = map[string]string{
	"NodeHasInsufficientMemory": "MemoryPressure", "NodeHasDiskPressure": "DiskPressure", "NodeHasInsufficientPID": "PIDPressure", "SystemOOM": "SystemOOM",
}

// weighNode returns a node's capacity, its peak usage, and the kinds of pressure that it has or had. Requests stays nil
// unless all pods were read, since a partial sum would mislead.
func weighNode(ix *cluster.Index, node *cluster.Object, podsComplete bool) *NodeResources {
	status := node.Node().Status
	weighed := &NodeResources{Name: node.Name, Ready: !node.IsDown(), Allocatable: amountOf(status.Allocatable)}
	if podsComplete {
		weighed.Requests = &Amount{}
	}
	for _, condition := range status.Conditions {
		if strings.HasSuffix(string(condition.Type), "Pressure") && condition.Status == corev1.ConditionTrue {
			weighed.Pressure = append(weighed.Pressure, string(condition.Type))
		}
	}
	for _, e := range ix.AllEvents(node.Key) {
		if pressure := pastPressure[e.Reason]; pressure != "" && !slices.Contains(weighed.Pressure, pressure) {
			weighed.Pressure = append(weighed.Pressure, pressure)
		}
	}
	// With a journal there are many samples, and the peak is the one that matters.
	for _, usage := range ix.Evidence().Usage {
		isOfNode := usage.Node == node.Name && usage.Pod == ""
		if isOfNode && usage.MilliCPU != nil && usage.MemoryBytes != nil {
			peak := cmp.Or(weighed.Usage, &Amount{})
			weighed.Usage = &Amount{max(peak.MilliCPU, *usage.MilliCPU), max(peak.MemoryBytes, *usage.MemoryBytes)}
		}
	}
	return weighed
}

// load sums up the nodes for a comparison with green runs. Its percentages are those of the busiest node.
func (r Resources) load() compare.Load {
	l := compare.Load{Nodes: len(r.Nodes), Requested: compare.NotMeasured, Used: compare.NotMeasured, Text: r.Text}
	for _, node := range r.Nodes {
		l.MilliCPU, l.MemoryBytes = l.MilliCPU+node.Allocatable.MilliCPU, l.MemoryBytes+node.Allocatable.MemoryBytes
		l.Pressure = append(l.Pressure, node.Pressure...)
		if node.Requests != nil {
			l.Requested = max(l.Requested, node.Requests.percentOf(node.Allocatable))
		}
		if node.Usage != nil {
			l.Used = max(l.Used, node.Usage.percentOf(node.Allocatable))
		}
	}
	return l
}

// shortage says what the nodes were short of, or is empty.
func (r Resources) shortage() string {
	if r.Status != resourcesConfirmed {
		return ""
	}
	return r.Text
}

// judge says whether a shortage is confirmed, is ruled out, or cannot be judged from what was collected.
func (r Resources) judge(podsComplete bool) (status, text string) {
	load, trouble := r.load(), r.trouble()
	switch {
	case len(trouble) > 0:
		return resourcesConfirmed, words.Listed(trouble, 4)
	case len(r.Nodes) == 0:
		return notCollected, "nodes were not collected"
	case !podsComplete:
		return notCollected, "no node has pressure, but not all pods were collected"
	case slices.ContainsFunc(r.Nodes, func(node NodeResources) bool { return node.Usage == nil }):
		return resourcesRuledOut, fmt.Sprintf("requests %d%% of allocatable, no pressure, no OOM kill; usage not collected", load.Requested)
	}
	return resourcesRuledOut, fmt.Sprintf("requests %d%% and usage %d%% of allocatable, no pressure, no OOM kill", load.Requested, load.Used)
}

// trouble returns a clause for each sign of a shortage, such as "node-1 used 97% of its memory".
func (r Resources) trouble() (trouble []string) {
	for _, node := range r.Nodes {
		if len(node.Pressure) > 0 {
			trouble = append(trouble, "node "+node.Name+" had "+words.Listed(node.Pressure, 4))
		}
		usage := cmp.Or(node.Usage, &Amount{})
		if cpu := (Amount{MilliCPU: usage.MilliCPU}).percentOf(node.Allocatable); cpu >= compare.Saturated {
			trouble = append(trouble, fmt.Sprintf("node %s used %d%% of its CPU", node.Name, cpu))
		}
		if memory := (Amount{MemoryBytes: usage.MemoryBytes}).percentOf(node.Allocatable); memory >= compare.Saturated {
			trouble = append(trouble, fmt.Sprintf("node %s used %d%% of its memory", node.Name, memory))
		}
	}
	if r.OOMKills > 0 {
		trouble = append(trouble, texts.Counted(r.OOMKills, "container")+" ran out of memory")
	}
	if r.Evictions > 0 {
		trouble = append(trouble, "the kubelet evicted "+texts.Counted(r.Evictions, "pod"))
	}
	if r.SchedulingFailures > 0 {
		trouble = append(trouble, "there was no room for "+texts.Counted(r.SchedulingFailures, "pod"))
	}
	return trouble
}
