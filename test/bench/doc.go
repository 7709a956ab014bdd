// Package bench holds the benchmarks behind `make bench`.
//
// Each Benchmark function is one group. It times its subjects in turn, round
// after round, so that a busy moment costs them all alike, and reports each
// median as a ratio to a baseline from the same rounds. The groups share one
// table, which is printed last.
package bench
