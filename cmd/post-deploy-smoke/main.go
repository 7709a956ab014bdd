// Command post-deploy-smoke is the hook that has a release checked once its command has run.
package main

import (
	"os"

	"lua-agent-builder/lib/deploy/trigger"
)

func main() { os.Exit(trigger.Smoke(os.Environ(), os.Stdin, os.Stdout, os.Stderr)) }
