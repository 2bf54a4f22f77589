package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Soft limits, at which the garbage collector works harder instead of letting the heap double.
const (
	analysisMemory = 768 << 20
	recorderMemory = 64 << 20
	// runMemory allows for the output that is kept.
	runMemory = 24 << 20
)

// limitMemory leaves the choice to a user who has made one.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}

// paceHeap suits a snapshot, which makes much garbage while it holds little, and then holds every event.
// A soft limit would do the same for one size of cluster, and starve a larger one of CPU.
var paceHeap = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		repace()
	}
})

// repace runs again after each collection.
func repace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(heapGrowthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { repace() }, struct{}{})
}

// heapGrowthPercent allows 32 MiB of garbage, or half of what is live if that is more.
func heapGrowthPercent(live uint64) int {
	const garbage, smallestHeap = 32 << 20, 4 << 20
	return int(max(50, 100*garbage/max(live, smallestHeap)))
}
