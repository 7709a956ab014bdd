// Command block-device-secret is a second belt that keeps a device's credential
// out of the conversation.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/policy"
)

func main() { os.Exit(gate.Own().Belt(policy.DeviceSecret)) }
