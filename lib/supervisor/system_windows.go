package supervisor

import "lua-agent-builder/lib/host"

// Main wants no call: on Windows a process cannot take its shell's place.
func Main([]string, host.Env) int { return 0 }
