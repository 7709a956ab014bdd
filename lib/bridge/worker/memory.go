package worker

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"lua-agent-builder/lib/lua/vm"
)

var errMemory = fmt.Errorf("the task was stopped at its memory limit of %d MiB: hold less at a time, for example by reading with io.lines", MaxMemory>>20)

// maxLive is the part of MaxMemory that a task's data may take. With less room
// than the rest, the collector would run all the time, and the task only crawl.
const maxLive = MaxMemory * 3 / 4

// limitMemory calls exceeded once the task needs more than MaxMemory.
func limitMemory(exceeded func()) {
	// A task is short, so collect seldom, until garbage could count against it.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(MaxMemory * 15 / 16)
	// The watch can be late on a busy machine; the kernel is not.
	limitData(2 * MaxMemory)
	go func() {
		for range time.Tick(5 * time.Millisecond) {
			live, held := memoryInUse()
			if live <= maxLive && held > MaxMemory { // perhaps by the garbage of a few long strings
				debug.FreeOSMemory()
				live, held = memoryInUse()
			}
			if live > maxLive || held > MaxMemory+vm.MaxString {
				exceeded()
			}
		}
	}()
}

// memoryInUse returns what the last collection found alive, and all that the process holds.
func memoryInUse() (live, held uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64() - samples[2].Value.Uint64()
}
