// Command guard-files is the hook that guards credential files and the plugin's
// state from the tools that take a path.
package main

import (
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
)

func main() { gate.Main(hook.Claude{}) }
