package vm

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
)

// A Frame is a function that is running. That of a Go function has no site.
type Frame struct {
	Function *lua.LFunction
	compile.Site
}

// Position returns "chunk:line: ", or nothing for a Go function.
func (f Frame) Position() string {
	if f.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", f.Chunk, f.Line)
}

// callers yields the frames that led to this call, the nearest first. In an
// instruction, that is the function which it belongs to.
func (c Call) callers(yield func(Frame) bool) {
	isOwn := true
	for function, pc := range c.stack {
		frame := Frame{Function: function}
		if !function.IsG {
			frame.Site = compile.SiteAt(function.Proto, pc)
		}
		isSkipped := function.IsG && (isOwn || function.Env == hiddenMark)
		if !isSkipped && !yield(frame) {
			return
		}
		isOwn = false
	}
}

// Caller returns the function at a level: 1 made this call. Past the last, its
// Function is nil.
func (c Call) Caller(level int) Frame {
	for frame := range c.callers {
		if level--; level == 0 {
			return frame
		}
	}
	return Frame{}
}

// Traceback lists the nearest Lua functions from a level on, one a line.
func (c Call) Traceback(level int) string {
	const most = 12
	var lines []string
	for frame := range c.callers {
		switch level--; {
		case level > 0 || frame.Function.IsG:
		case len(lines) == most:
			return strings.Join(lines, "") + "\n\t..."
		case frame.Function.Proto.LineDefined == 0:
			lines = append(lines, "\n\t"+frame.Position()+"in main chunk")
		default:
			defined := frame.Function.Proto.LineDefined
			lines = append(lines, fmt.Sprintf("\n\t%sin function <%s:%d>", frame.Position(), frame.Chunk, defined))
		}
	}
	return strings.Join(lines, "")
}
