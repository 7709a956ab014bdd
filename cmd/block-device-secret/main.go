// Command block-device-secret is a second check that keeps a device's credential
// out of the conversation.
package main

import (
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/lua"
)

func main() { gate.Main(hook.Claude{}, lua.DeviceSecret) }
