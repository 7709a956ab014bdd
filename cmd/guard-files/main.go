// Command guard-files is the hook that guards credential files and the plugin's
// state from the tools that take a path.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
)

func main() { os.Exit(gate.For(hook.Claude{}).Guard()) }
