// Command approve-web-app lets the five web-app commands run unprompted.
package main

import (
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/lua"
)

func main() { gate.Main(hook.Claude{}, lua.WebAppAllowed) }
