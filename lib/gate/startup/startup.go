// Package startup prepares a hook's memory, since page faults are a third of what
// the gate adds to an empty program. It changes no behaviour.
package startup

// With hardly an import, this package is initialised before those that use much stack or heap.
func init() {
	reserve(-1)
	mapHeapAhead()
}

// reserve grows the stack once, while it is shallow. On demand Go would copy it at
// each doubling. A negative index leaves the large frame untouched.
//
//go:noinline
func reserve(index int) byte {
	if index < 0 {
		return 0
	}
	var room [24 << 10]byte
	room[index/2] = 1
	return room[index]
}
