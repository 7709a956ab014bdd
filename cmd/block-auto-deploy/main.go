// Command block-auto-deploy is a second check that refuses --auto-deploy.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/lua"
)

func main() { os.Exit(gate.For(hook.Claude{}).GuardOnly(lua.DeployAuto)) }
