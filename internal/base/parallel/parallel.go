// Package parallel spreads work that only needs the CPU over its cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map converts every item, and keeps their order. A panic comes back on the caller's goroutine, where it can be recovered.
func Map[In, Out any](items []In, convert func(In) Out) []Out {
	return Times(len(items), func(i int) Out { return convert(items[i]) })
}

// Times is Map over the numbers below n.
func Times[Out any](n int, work func(i int) Out) []Out {
	results := make([]Out, n)
	var next atomic.Int64
	var panicked atomic.Pointer[any]
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(&cause)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				results[i] = work(i)
			}
		})
	}
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	return results
}
