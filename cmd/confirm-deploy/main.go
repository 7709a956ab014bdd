// Command confirm-deploy is the gate: the hook that judges every shell command.
package main

import (
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
)

func main() { gate.Main(hook.Claude{}) }
