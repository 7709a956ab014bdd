// Command approve-web-app lets the five web-app commands run unprompted.
package main

import (
	"os"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/policy"
)

func main() { os.Exit(gate.Own().Belt(policy.WebAppAllowed)) }
