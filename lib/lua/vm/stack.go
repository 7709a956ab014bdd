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
	debug *lua.Debug
}

// Position returns "chunk:line: ", or nothing for a Go function.
func (f Frame) Position() string {
	if f.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", f.Chunk, f.Line)
}

// frame returns a frame as gopher-lua counts them: 0 is the one that runs.
func (c Call) frame(level int) (Frame, bool) {
	debug, ok := c.l.GetStack(level)
	if !ok {
		return Frame{}, false
	}
	function, _ := c.l.GetInfo("fl", debug, nil) // which fails only for an unknown letter
	frame := Frame{Function: function.(*lua.LFunction), debug: debug}
	if !frame.Function.IsG {
		frame.Site = compile.SiteAt(frame.Function.Proto, debug.CurrentLine)
	}
	return frame, true
}

// callers yields the frames that led to this call, the nearest first.
func (c Call) callers(yield func(Frame) bool) {
	const farthest = 200 // since finding a frame takes as long as it is far
	for level := 1; level <= farthest; level++ {
		frame, ok := c.frame(level)
		if !ok || frame.Function.Env != hiddenMark && !yield(frame) {
			return
		}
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
			lines = append(lines, fmt.Sprintf("\n\t%sin function <%s:%d>", frame.Position(), frame.Chunk, frame.Function.Proto.LineDefined))
		}
	}
	return strings.Join(lines, "")
}
