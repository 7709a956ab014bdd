//go:build !race

package worker

import "syscall"

// limitData has the kernel refuse more memory. RLIMIT_AS would not do, as Go
// reserves over a gigabyte of addresses at its start.
func limitData(bytes uint64) {
	// It fails if the limit is lower already.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
}
