// Command block-auto-deploy is a second belt that refuses --auto-deploy.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/policy"
)

func main() { os.Exit(gate.Own().Belt(policy.DeployAuto)) }
