package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/base/archive"
)

// headroom is how far the process may exceed its memory allowance. With the default allowance, the total stays under 1
// GiB.
const headroom = 96 << 20

// guardMemory exits with an error if reading files takes too much memory, before the kernel would kill the process. It
// is the last defence against input that passes every size limit and still decodes into too much. Commands that must
// preserve a test's exit status do not use it. runs is how many runs are in memory at once; one allowance holds two
// runs of 1,000 releases.
func guardMemory(c *cli.Context, runs int) (stop func()) {
	allowance := maxMemory(c).Scale(analysisMemory) * int64((runs+1)/2)
	limitMemory(allowance)
	paceCollector()
	allowance = max(allowance, debug.SetMemoryLimit(-1))
	ctx, cancel := context.WithCancel(c.Context)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if outgrows(ctx, uint64(allowance)+headroom) {
			fmt.Fprintf(c.App.ErrWriter, "inquest: refused: the input takes more than %d MiB of memory; %s\n", (allowance+headroom)>>20, archive.Raise)
			os.Exit(usageStatus)
		}
	}()
	return func() { cancel(); <-done }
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
		total, released, free := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
		if total-released-free > limit {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-ticks.C:
		}
	}
}
