package compare

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/texts"
)

// Load holds the capacity of a whole cluster, and the percentage that is requested and used on its busiest node.
type Load struct {
	Nodes                 int
	MilliCPU, MemoryBytes int64
	// Requested and Used are NotMeasured if they were not collected.
	Requested, Used int64
	Pressure        []string
	// Text is the verdict's line on resources.
	Text string
}

const (
	// NotMeasured is the value of a percentage that was not collected.
	NotMeasured = -1
	// Saturated is the usage, in percent of allocatable, from which a node is short of a resource.
	Saturated = 90
	// shareMargin is how many percentage points above every green run a node's load must be before it is reported.
	shareMargin = 20
	// sizeTolerance is the difference in capacity, in percent, up to which two clusters count as the same size.
	sizeTolerance = 5
)

func (l Load) capacityWords() string {
	return fmt.Sprintf("%s with %.3g CPUs and %.3g GiB", texts.Counted(l.Nodes, "node"), float64(l.MilliCPU)/1000, float64(l.MemoryBytes)/(1<<30))
}

func (l Load) hasSizeOf(other Load) bool {
	near := func(a, b int64) bool { return 100*max(a-b, b-a) <= sizeTolerance*max(a, b) }
	return near(l.MilliCPU, other.MilliCPU) && near(l.MemoryBytes, other.MemoryBytes)
}

// compareNodes compares clusters as wholes, since node names differ between runs.
func (c *comparison) compareNodes() {
	ours, most := c.failure.Load, Load{Requested: NotMeasured, Used: NotMeasured}
	var green []Load
	for _, pass := range c.passes {
		if l := pass.Load; l.Nodes > 0 {
			green = append(green, l)
			most.Requested, most.Used, most.Pressure = max(most.Requested, l.Requested), max(most.Used, l.Used), append(most.Pressure, l.Pressure...)
		}
	}
	if ours.Nodes == 0 || len(green) == 0 {
		return
	}
	report := func(code, text string) {
		c.OnlyInFailure = append(c.OnlyInFailure, c.inferred(cluster.Whole("nodes"), code, text, ours.Text))
	}
	exceeds := func(share, most int64) bool { return most != NotMeasured && share > most+shareMargin }
	if !slices.ContainsFunc(green, ours.hasSizeOf) {
		report("allocatable", words.Capitalized(ours.capacityWords())+", against "+green[0].capacityWords()+" when green.")
	}
	if exceeds(ours.Requested, most.Requested) {
		report("requests", fmt.Sprintf("Requests reach %d%% of a node's allocatable, against at most %d%% when green.", ours.Requested, most.Requested))
	}
	// Usage is a single sample and varies widely, so it is reported only if the node is saturated.
	if exceeds(ours.Used, most.Used) && ours.Used >= Saturated && !c.failure.Healthy {
		report("usage", fmt.Sprintf("Usage reaches %d%% of a node's allocatable, against at most %d%% when green.", ours.Used, most.Used))
	}
	if fresh := onlyIn(ours.Pressure, most.Pressure); len(fresh) > 0 {
		report("pressure", "A node had "+words.Listed(distinct(fresh), 4)+".")
	}
}

func onlyIn(ours, theirs []string) []string {
	return list.Where(ours, func(item string) bool { return !slices.Contains(theirs, item) })
}

func distinct(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
