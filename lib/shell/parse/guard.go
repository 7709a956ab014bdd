package parse

import (
	"errors"
	"io"
	"runtime"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxFrames bounds the parser's stack, at about 200 levels of nesting. An
	// overflow of Go's stack cannot be recovered from.
	maxFrames = 2000
	// maxTreeDepth bounds a walk. A long list or sum is a deep tree too.
	maxTreeDepth = 20000
	// maxTreeBytes bounds the tree's memory. Size alone cannot: a megabyte of
	// heredoc takes a hundredth of what a megabyte of short commands does.
	maxTreeBytes = 120 << 20
)

// The limits that parsing can reach.
var (
	ErrTooDeep  = errors.New("it is nested too deeply")
	ErrTooLarge = errors.New("it has too many words")
	ErrExpired  = errors.New("it took too long to read")
)

// IsLimit reports whether err is a limit of ours, not a fault of the text.
func IsLimit(err error) bool {
	return errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrExpired)
}

// A guard feeds the parser, which reads a kilobyte at a time, and stops it
// when it has gone too deep, too far or on for too long.
type guard struct {
	text    string
	read    int
	expired func() bool
	heap    uint64 // the heap's size at the first look
}

func (g *guard) Read(p []byte) (int, error) {
	if g.read == len(g.text) {
		return 0, io.EOF
	}
	if g.read > 0 {
		if err := g.check(len(p)); err != nil {
			return 0, err
		}
	}
	n := copy(p, g.text[g.read:])
	g.read += n
	return n, nil
}

func (g *guard) check(chunk int) error {
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return ErrTooDeep
	}
	const interval = 64 << 10
	if g.read%interval >= chunk || g.read < interval {
		return nil
	}
	if g.expired() {
		return ErrExpired
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if g.heap == 0 {
		g.heap = stats.HeapAlloc
	}
	if stats.HeapAlloc > g.heap+maxTreeBytes {
		return ErrTooLarge
	}
	return nil
}

// Walk is syntax.Walk with a bound on depth. It reports whether it saw all.
func Walk(root syntax.Node, visit func(syntax.Node) bool) (complete bool) {
	depth := 0
	complete = true
	syntax.Walk(root, func(node syntax.Node) bool {
		switch {
		case node == nil:
			depth--
			return true
		case depth == maxTreeDepth:
			complete = false
			return false
		case !visit(node):
			return false
		}
		depth++
		return true
	})
	return complete
}
