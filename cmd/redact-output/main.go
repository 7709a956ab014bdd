// Command redact-output is the PostToolUse hook that takes secrets out of a
// tool's result before the model sees it.
package main

import (
	"os"

	"lua-agent-builder/lib/redact/output"
)

func main() { os.Exit(output.Run(os.Environ(), os.Stdin, os.Stdout, os.Stderr)) }
