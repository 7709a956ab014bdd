// Command post-deploy-smoke is the one hook that follows a shell command. It has a
// release checked, says what the backstop refused or a compile built, and redacts the result.
package main

import (
	"os"

	"lua-agent-builder/lib/aftercall"
	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/redact/output"
)

func main() {
	os.Exit(output.Run(os.Environ(), os.Stdin, os.Stdout, os.Stderr,
		output.Check{Say: aftercall.Smoke}, output.Check{Say: backstop.Refused},
		output.Check{Say: aftercall.Compiled, IsNote: true}))
}
