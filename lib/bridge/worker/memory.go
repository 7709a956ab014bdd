package worker

import (
	"runtime/debug"
	"runtime/metrics"
	"time"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/lib/lua/vm"
)

// maxLive is the part of MaxMemory that a task's data may take. With less room
// than the rest, the collector would run all the time, and the task only crawl.
const maxLive = bridge.MaxMemory * 3 / 4

// limitMemory calls exceeded once the task needs more than MaxMemory.
func limitMemory(exceeded func()) {
	// A task is short, so collect seldom, until garbage could count against it.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(bridge.MaxMemory * 15 / 16)
	// The monitor can be late on a busy machine; the kernel is not.
	limitData(2 * bridge.MaxMemory)
	go func() {
		for range time.Tick(5 * time.Millisecond) {
			live, held := memoryInUse()
			if live <= maxLive && held > bridge.MaxMemory { // perhaps by the garbage of a few long strings
				debug.FreeOSMemory()
				live, held = memoryInUse()
			}
			if live > maxLive || held > bridge.MaxMemory+vm.MaxString {
				exceeded()
			}
		}
	}()
}

// memoryInUse returns what the last collection found alive, and all that the process holds.
func memoryInUse() (live, held uint64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64() - samples[2].Value.Uint64()
}
