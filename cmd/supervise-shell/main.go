// Command supervise-shell runs the shell of a Bash call, and redacts its output as a stream.
package main

import (
	"os"

	"lua-agent-builder/lib/supervisor"
)

func main() { os.Exit(supervisor.Main(os.Args[1:], os.Environ())) }
