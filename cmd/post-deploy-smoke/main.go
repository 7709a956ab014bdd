// Command post-deploy-smoke is the one hook that follows a shell command. It has a
// release checked, and redacts the result.
package main

import (
	"os"

	"lua-agent-builder/lib/deploy/trigger"
	"lua-agent-builder/lib/redact/output"
)

func main() { os.Exit(output.Run(os.Environ(), os.Stdin, os.Stdout, os.Stderr, trigger.Check)) }
