// Command confirm-deploy is the gate: the hook that judges every shell command.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
)

func main() { os.Exit(gate.For(hook.Claude{}).Guard()) }
