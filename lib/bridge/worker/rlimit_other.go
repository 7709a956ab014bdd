//go:build !linux || race

package worker

// limitData does nothing: macOS ignores the limit, Windows has none, and the
// race detector needs more than it allows.
func limitData(uint64) {}
