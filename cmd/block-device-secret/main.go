// Command block-device-secret is a second check that keeps a device's credential
// out of the conversation.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/lua"
)

func main() { os.Exit(gate.For(hook.Claude{}).GuardOnly(lua.DeviceSecret)) }
