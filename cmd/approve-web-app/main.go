// Command approve-web-app lets the five web-app commands run unprompted.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/lua"
)

func main() { os.Exit(gate.For(hook.Claude{}).GuardOnly(lua.WebAppAllowed)) }
