package platform

import (
	"sync"
	"sync/atomic"

	"lua-agent-builder/lib/platform/exchange"
)

// each calls do for 0 to n-1, at most exchange.MaxConcurrent at a time. A panic is raised
// again in the caller, where it can be recovered; errgroup would end the process.
func each(n int, do func(i int)) {
	var (
		workers  sync.WaitGroup
		next     atomic.Int64
		panicked atomic.Pointer[any]
	)
	for range min(n, exchange.MaxConcurrent) {
		workers.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					panicked.Store(&value)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	if value := panicked.Load(); value != nil {
		panic(*value)
	}
}
