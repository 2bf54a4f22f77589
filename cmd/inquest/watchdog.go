package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/base/archive"
)

const (
	// headroom is how far past its allowance the process may go. By default, that stays under 1 GiB.
	headroom = 96 << 20
	// firstLimit holds 1,000 releases. Below it the garbage collector is all but idle.
	firstLimit    = 178 << 20
	idleGCPercent = 300
	// firstGCPercent puts off the first collection until 40 MiB, which a small cluster never reaches.
	firstGCPercent = 1000
)

// guardMemory ends a command that reads files before the kernel does. It is the last defence against input that
// passes every limit on size and still decodes into too much. No command that guards a test's status has it.
// runs is how many are held at once; two of 1,000 releases fit in one allowance.
func guardMemory(c *cli.Context, runs int) (stop func()) {
	allowance := maxMemory(c).Scale(analysisMemory) * int64((runs+1)/2)
	limitMemory(allowance)
	allowance = max(allowance, debug.SetMemoryLimit(-1))
	ctx, cancel := context.WithCancel(c.Context)
	follow, restore := stepUpTo(allowance)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if outgrows(ctx, uint64(allowance)+headroom, follow) {
			fmt.Fprintf(c.App.ErrWriter, "inquest: refused: the input takes more than %d MiB of memory; %s\n", (allowance+headroom)>>20, archive.Raise)
			os.Exit(usageStatus)
		}
	}()
	return func() { cancel(); <-done; restore() }
}

// stepUpTo keeps the soft limit a step ahead of what is live. Nearly all that reading allocates is kept,
// so the usual pace would collect often and still double the memory.
func stepUpTo(allowance int64) (follow func(live, goal int64), restore func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func(_, _ int64) {}, func() {}
	}
	limit := min(firstLimit, allowance)
	percent, before := debug.SetGCPercent(firstGCPercent), debug.SetMemoryLimit(limit)
	afterFirst := sync.OnceFunc(func() { debug.SetGCPercent(idleGCPercent) })
	follow = func(live, goal int64) {
		if live > 0 {
			afterFirst()
		}
		if winsLittle := goal-live < live/20; winsLittle && limit < allowance {
			limit = min(max(limit, live*2), allowance)
			debug.SetMemoryLimit(limit)
		}
	}
	return follow, func() { debug.SetGCPercent(percent); debug.SetMemoryLimit(before) }
}

// outgrows waits until the process uses more than limit bytes, or ctx ends. Meanwhile it
// reports how much of the heap is live, and at what size the next collection is due.
func outgrows(ctx context.Context, limit uint64, report func(live, goal int64)) bool {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"},
	}
	ticks := time.NewTicker(10 * time.Millisecond)
	defer ticks.Stop()
	for {
		metrics.Read(samples)
		total, released, free := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
		if total-released-free > limit {
			return true
		}
		report(int64(samples[3].Value.Uint64()), int64(samples[4].Value.Uint64()))
		select {
		case <-ctx.Done():
			return false
		case <-ticks.C:
		}
	}
}
