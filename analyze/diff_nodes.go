package analyze

import (
	"fmt"
	"slices"
)

// load is a whole cluster's capacity, and its busiest node's shares in percent. A share of -1 was not collected.
type load struct {
	nodes           int
	allocatable     Amount
	requested, used int64
	pressure        []string
}

func loadOf(resources Resources) load {
	l := load{nodes: len(resources.Nodes), requested: -1, used: -1}
	for _, node := range resources.Nodes {
		l.allocatable = Amount{l.allocatable.MilliCPU + node.Allocatable.MilliCPU, l.allocatable.MemoryBytes + node.Allocatable.MemoryBytes}
		l.pressure = append(l.pressure, node.Pressure...)
		if node.Requests != nil {
			l.requested = max(l.requested, node.Requests.percentOf(node.Allocatable))
		}
		if node.Usage != nil {
			l.used = max(l.used, node.Usage.percentOf(node.Allocatable))
		}
	}
	return l
}

func (l load) capacityWords() string {
	return fmt.Sprintf("%s with %.3g CPUs and %.3g GiB", counted(l.nodes, "node"), float64(l.allocatable.MilliCPU)/1000, float64(l.allocatable.MemoryBytes)/(1<<30))
}

// compareNodes compares clusters as wholes, since node names differ between runs.
func (c *comparison) compareNodes() {
	ours := loadOf(c.failure.verdict.Resources)
	var green []load
	for _, pass := range c.passes {
		if l := loadOf(pass.verdict.Resources); l.nodes > 0 {
			green = append(green, l)
		}
	}
	if ours.nodes == 0 || len(green) == 0 {
		return
	}
	report := func(code, text string) {
		ref := Ref{Kind: "Cluster", Name: "nodes"}
		c.OnlyInFailure = append(c.OnlyInFailure, Finding{Ref: ref, Code: code, Text: text, Evidence: []Citation{c.failure.infer(ref, c.failure.verdict.Resources.Text)}})
	}
	near := func(a, b int64) bool { return 20*max(a-b, b-a) <= max(a, b) }
	if !slices.ContainsFunc(green, func(l load) bool {
		return near(l.allocatable.MilliCPU, ours.allocatable.MilliCPU) && near(l.allocatable.MemoryBytes, ours.allocatable.MemoryBytes)
	}) {
		report("allocatable", capitalized(ours.capacityWords())+", against "+green[0].capacityWords()+" when green.")
	}
	most := load{requested: -1, used: -1}
	for _, l := range green {
		most.requested, most.used, most.pressure = max(most.requested, l.requested), max(most.used, l.used), append(most.pressure, l.pressure...)
	}
	const margin = 20
	if most.requested >= 0 && ours.requested > most.requested+margin {
		report("requests", fmt.Sprintf("Requests reach %d%% of a node's allocatable, against at most %d%% when green.", ours.requested, most.requested))
	}
	// Usage is a sample, and swings freely below saturation.
	if most.used >= 0 && ours.used > most.used+margin && ours.used >= saturated && c.Outcome != Healthy {
		report("usage", fmt.Sprintf("Usage reaches %d%% of a node's allocatable, against at most %d%% when green.", ours.used, most.used))
	}
	if fresh := filter(slices.Compact(slices.Sorted(slices.Values(ours.pressure))), func(p string) bool { return !slices.Contains(most.pressure, p) }); len(fresh) > 0 {
		report("pressure", "A node had "+listed(fresh, 4)+".")
	}
}
