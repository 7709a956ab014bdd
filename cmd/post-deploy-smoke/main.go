// Command post-deploy-smoke is the hook that has a release checked once its command has run.
package main

import (
	"os"

	"lua-agent-builder/lib/deploy/trigger"
	"lua-agent-builder/lib/gate"
)

func main() { os.Exit(trigger.Smoke(gate.Own())) }
