package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/helper"
	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/toolcall"
)

// previewTime is how long the dialog waits for what the platform says.
const previewTime = 2 * time.Second

// Handoff gives input to `lua-builder hook NAME`, which does the slow work that
// a tiny hook cannot link, and returns what it printed.
func Handoff(env host.Env, name string, input []byte, limit time.Duration) ([]byte, error) {
	program, err := host.Executable(helper.Name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "hook", name)
	cmd.Stdin, cmd.Env, cmd.WaitDelay = bytes.NewReader(input), env, 100*time.Millisecond
	return cmd.Output()
}

// yamlReader returns a reader that works through the helper.
func yamlReader(env host.Env, deadline time.Time) document.Reader {
	return func(text string) (root *document.Node, err error) {
		output, err := Handoff(env, "yaml", []byte(text), time.Until(deadline))
		if err == nil {
			err = json.Unmarshal(output, &root)
		}
		return root, err
	}
}

// A Judged is a call with its record, as it is handed off for a preview or a smoke check.
type Judged struct {
	Call   toolcall.Call
	Record toolcall.Record
}

// Handoff returns what `lua-builder hook NAME` says of the call.
func (j Judged) Handoff(env host.Env, name string, limit time.Duration) (string, error) {
	input, err := json.Marshal(j)
	if err != nil {
		return "", err
	}
	output, err := Handoff(env, name, input, limit)
	return string(output), err
}

// preview returns what is live and what would replace it, for the dialog.
func (p Process) preview(call toolcall.Call, record toolcall.Record) string {
	preview, err := Judged{call, record}.Handoff(p.Environ, "preview", previewTime)
	if err != nil || preview == "" {
		return "The preview is missing: the platform did not say in two seconds what is live."
	}
	return policy.Message(preview)
}
