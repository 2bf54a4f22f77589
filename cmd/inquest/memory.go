package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inquest/inquest/internal/base/archive"
)

// Soft limits, at which the garbage collector works harder instead of letting the heap grow.
const (
	analysisMemory = 800 << 20
	recorderMemory = 64 << 20
	// furtherClusterMemory is added to recorderMemory for each cluster after the first.
	furtherClusterMemory = 12 << 20
	// runMemory is the limit for inquest run. It has room for the output that --keep-output holds.
	runMemory = 24 << 20
)

const (
	maxMemoryName = "max-memory"
	leastMemory   = 256 << 20
)

func maxMemoryFlag() cli.Flag {
	return &cli.StringFlag{
		Name: maxMemoryName, Value: "1Gi", Usage: "take up to `SIZE` to read a run; every limit on an input's size is in proportion",
		Action: func(c *cli.Context, _ string) error {
			if maxMemory(c) < leastMemory {
				return errors.New("--" + maxMemoryName + " needs a size of at least 256Mi, such as 4Gi")
			}
			return nil
		},
	}
}

// maxMemory returns the value of --max-memory, or zero if that is not a size.
func maxMemory(c *cli.Context) archive.Memory {
	size, _ := resource.ParseQuantity(strings.TrimSuffix(c.String(maxMemoryName), "B"))
	return archive.Memory(size.Value())
}

// limitMemory sets the soft memory limit, unless the user has set GOMEMLIMIT.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}

// Go lets the heap double before it collects garbage. For a small cluster that means many collections, and for a large
// one hundreds of MiB of garbage. So while files are read, the heap grows by growthPercent, and by at least leastGrowth.
const (
	growthPercent = 25
	leastGrowth   = 16 << 20
)

// paceCollector sets that pace for the rest of the process, unless the user has set GOGC.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		setPace()
	}
})

// setPace runs again after each collection.
func setPace() {
	const smallestHeap = 4 << 20 // the runtime counts a smaller heap as this size
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(growthPercent, 100*leastGrowth/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) { setPace() }, struct{}{})
}
