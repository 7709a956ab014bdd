package rig

// Input is the input of a tool call.
type Input map[string]any

// A Call is one tool call that the scripted model makes.
type Call struct {
	tool   string
	input  func(previous string) Input
	yes    bool
	nested []Call
	then   func(Outcome)
}

// Use calls any tool, such as Read or an MCP tool.
func Use(tool string, input Input) Call {
	return Call{tool: tool, input: func(string) Input { return input }}
}

// Bash runs a command.
func Bash(command string) Call { return Use("Bash", Input{"command": command}) }

// BashFrom runs a command that is chosen when its turn comes, from the output of
// the call before it. The function runs once, on another goroutine, and may also
// change the platform between two calls.
func BashFrom(command func(previous string) string) Call {
	return Call{tool: "Bash", input: func(previous string) Input { return Input{"command": command(previous)} }}
}

// Subagent starts a subagent, such as "lua-agent-builder:lua-debug", which makes
// the given calls.
func Subagent(kind string, calls ...Call) Call {
	call := Use("Agent", Input{"subagent_type": kind, "description": "Scripted task", "run_in_background": false})
	call.nested = calls
	return call
}

// Yes makes the user answer the call's dialog with Yes. The default is No.
func (c Call) Yes() Call {
	c.yes = true
	return c
}

// Then has f told of the call's outcome, on another goroutine, before the next
// call starts.
func (c Call) Then(f func(Outcome)) Call {
	c.then = f
	return c
}

// An Outcome is what came of one call.
type Outcome struct {
	Tool string
	// Command is set for a shell call.
	Command string
	// Asked is whether the user saw a dialog, and Reason is what it said.
	Asked  bool
	Reason string
	// Failed is whether the model got an error: a block, a No or a failed command.
	Failed bool
	// Output is what the model got, with any context that hooks added.
	Output string
	// Result is the tool's result alone.
	Result string
}
