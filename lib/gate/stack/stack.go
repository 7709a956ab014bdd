// Package stack grows the main goroutine's stack once, while it is shallow. On demand
// Go would copy it at each doubling, and every copy costs a hook page faults.
package stack

// Importing nothing, this package is initialised before those whose own
// initialisation would grow the first stack step by step.
func init() { reserve(-1) }

// reserve has a large frame, which a negative index leaves untouched.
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
