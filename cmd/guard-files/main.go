// Command guard-files is the hook that guards credential files and the plugin's
// state from the tools that take a path.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
)

func main() { os.Exit(gate.Own().GuardFiles()) }
