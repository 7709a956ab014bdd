// Command confirm-deploy is the gate: the hook that judges every shell command.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
)

func main() { os.Exit(gate.Own().ConfirmDeploy()) }
