// Command demo shows the plugin at work in the real Claude Code, with the real
// lua-cli. The model is a script and the platform is a fake on loopback, so it
// needs no account. Run it with `make demo`.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"lua-agent-builder/test/rig"
)

func main() {
	h := &host{}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		checkout, err := os.Getwd()
		if err != nil {
			h.Fatalf("%v", err)
		}
		fmt.Print(preface)
		for _, s := range stories {
			s.play(rig.Open(h, checkout), os.Stdout)
		}
	}()
	<-finished
	for _, cleanup := range slices.Backward(h.cleanups) {
		cleanup()
	}
	rig.Unstage()
	if h.failed {
		os.Exit(1)
	}
}

// A host gives a rig what a test would.
type host struct {
	cleanups []func()
	failed   bool
}

func (*host) Helper() {}

func (h *host) Cleanup(f func()) { h.cleanups = append(h.cleanups, f) }

func (h *host) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "demo: "+format+"\n", args...)
	h.failed = true
	runtime.Goexit()
}

func (h *host) TempDir() string {
	dir, err := os.MkdirTemp("", "demo-")
	if err != nil {
		h.Fatalf("%v", err)
	}
	h.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
