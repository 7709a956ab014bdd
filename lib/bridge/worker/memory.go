package worker

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

var errMemory = fmt.Errorf("the task was stopped at its memory limit of %d MiB: hold less at a time, for example by reading with io.lines", MaxMemory>>20)

// limitMemory calls exceeded once the process holds more than MaxMemory.
func limitMemory(exceeded func()) {
	// A task is short, so collect seldom, until garbage could count against it.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(MaxMemory * 3 / 4)
	// The watch can be late on a busy machine; the kernel is not.
	limitData(2 * MaxMemory)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for range time.Tick(5 * time.Millisecond) {
			if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > MaxMemory {
				exceeded()
			}
		}
	}()
}
