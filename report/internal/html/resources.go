package html

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

type pageResources struct {
	Text  string
	Nodes []pageMachine
}

type pageMachine struct {
	Name     string
	Troubles []string
	Meters   []pageMeter
}

// pageMeter has no Width, and so no bar, if either of its figures is unknown.
type pageMeter struct{ Label, Share, Width, Text string }

func newPageResources(resources analyze.Resources) pageResources {
	status := map[string]string{"confirmed": "Resources ran short", "ruled-out": "Resources did not run short"}[resources.Status]
	shown := pageResources{Text: fmt.Sprintf("%s: %s.", cmp.Or(status, "It is not known whether resources ran short"), cmp.Or(resources.Text, "not collected"))}
	for _, n := range resources.Nodes {
		shown.Nodes = append(shown.Nodes, pageMachine{n.Name, machineTroubles(n), []pageMeter{
			newPageMeter("CPU requests", n.Requests, n.Allocatable, cpuFigure),
			newPageMeter("CPU usage", n.Usage, n.Allocatable, cpuFigure),
			newPageMeter("memory requests", n.Requests, n.Allocatable, memoryFigure),
			newPageMeter("memory usage", n.Usage, n.Allocatable, memoryFigure),
		}})
	}
	return shown
}

func machineTroubles(n analyze.NodeResources) []string {
	troubles := slices.Clone(n.Pressure)
	if !n.Ready {
		troubles = slices.Insert(troubles, 0, "not ready")
	}
	if n.OOMKills > 0 {
		troubles = append(troubles, phrase.Plural(n.OOMKills, "OOM kill"))
	}
	if n.Evictions > 0 {
		troubles = append(troubles, phrase.Plural(n.Evictions, "eviction"))
	}
	return troubles
}

func newPageMeter(label string, amount *analyze.Amount, allocatable analyze.Amount, figure func(analyze.Amount) (int64, string)) pageMeter {
	if amount == nil {
		return pageMeter{Label: label, Text: "not collected"}
	}
	part, partText := figure(*amount)
	whole, wholeText := figure(allocatable)
	if whole <= 0 {
		return pageMeter{Label: label, Text: partText + "; allocatable not collected"}
	}
	return pageMeter{label, pagePercent(part, whole), svgLength(float64(part) / float64(whole)), partText + " of " + wholeText}
}

func cpuFigure(amount analyze.Amount) (int64, string) {
	return amount.MilliCPU, strconv.FormatInt(amount.MilliCPU, 10) + "m"
}

func memoryFigure(amount analyze.Amount) (int64, string) {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	bytes := amount.MemoryBytes
	if bytes < gibibyte {
		return bytes, fmt.Sprintf("%d MiB", bytes/mebibyte)
	}
	return bytes, strings.TrimSuffix(fmt.Sprintf("%.1f", float64(bytes)/gibibyte), ".0") + " GiB"
}
