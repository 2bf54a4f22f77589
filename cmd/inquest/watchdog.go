package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/urfave/cli/v2"
)

// headroom is how far past its soft limit the process may go. With the default limit, that stays under 1 GiB.
const headroom = 128 << 20

// guardMemory ends a command that reads files before the kernel does. It is the last defence against input that
// passes every limit on size and still decodes into too much. No command that guards a test's status has it.
// runs is how many are held at once; two of 1,000 releases fit in one allowance.
func guardMemory(c *cli.Context, runs int) (stop func()) {
	allowance := analysisMemory * int64((runs+1)/2)
	if allowance > analysisMemory {
		limitMemory(allowance)
	}
	limit := max(allowance, debug.SetMemoryLimit(-1))
	ctx, stop := context.WithCancel(c.Context)
	go func() {
		if outgrows(ctx, uint64(limit)+headroom) {
			fmt.Fprintf(c.App.ErrWriter, "inquest: refused: the input takes more than %d MiB of memory; GOMEMLIMIT=%dMiB allows more\n",
				(limit+headroom)>>20, limit>>20*4)
			os.Exit(usageStatus)
		}
	}()
	return stop
}

// outgrows waits until the process uses more than limit bytes, or ctx ends.
func outgrows(ctx context.Context, limit uint64) bool {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	ticks := time.NewTicker(10 * time.Millisecond)
	defer ticks.Stop()
	for {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64()-samples[2].Value.Uint64() > limit {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-ticks.C:
		}
	}
}
