package startup

import (
	"syscall"
	"unsafe"
)

// mapHeapAhead has another core map the pages that an ordinary command's analysis
// will use. They follow the new stack, which is the last thing that Go took from its heap.
//
// The advice changes no byte, so a wrong guess or a kernel before 5.14 only loses the gain.
func mapHeapAhead() {
	const populateWrite, size = 23, 360 << 10 // MADV_POPULATE_WRITE
	var onStack byte
	page := uintptr(syscall.Getpagesize())
	start := uintptr(unsafe.Pointer(&onStack)) / page * page
	go func() { _, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, size, populateWrite) }()
}
