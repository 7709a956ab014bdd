// Command block-auto-deploy is a second check that refuses --auto-deploy.
package main

import (
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/lua"
)

func main() { gate.Main(hook.Claude{}, lua.DeployAuto) }
