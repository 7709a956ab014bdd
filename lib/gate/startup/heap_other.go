//go:build !linux

package startup

func mapHeapAhead() {}
