// Package handoff gives the slow work that a tiny hook cannot link to `lua-builder hook NAME`.
package handoff

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// Run gives a hook its input, and returns what it printed.
func Run(env host.Env, name string, input []byte, limit time.Duration) ([]byte, error) {
	program, err := host.Executable("lua-builder")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "hook", name)
	cmd.Stdin, cmd.Env, cmd.WaitDelay = bytes.NewReader(input), env, 100*time.Millisecond
	return cmd.Output()
}

// A Judged is a call with its record, as the input of a hook that reports on it.
type Judged struct {
	Call   toolcall.Call
	Record toolcall.Record
}

// Report returns what a hook says of the call.
func (j Judged) Report(env host.Env, name string, limit time.Duration) (string, error) {
	input, err := json.Marshal(j)
	if err != nil {
		return "", err
	}
	output, err := Run(env, name, input, limit)
	return string(output), err
}
