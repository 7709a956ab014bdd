package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
)

// previewTime is how long the dialog waits for what the platform says.
const previewTime = 2 * time.Second

// Handoff gives a payload to `lua-builder hook NAME`, which does the slow work
// that a tiny hook cannot link, and returns what it printed.
func (p Process) Handoff(name string, payload hook.Payload, limit time.Duration) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	helper := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "lua-builder"+filepath.Ext(self)), "hook", name)
	helper.Stdin, helper.Env, helper.WaitDelay = bytes.NewReader(input), p.Environ, 100*time.Millisecond
	return helper.Output()
}

// preview returns what is live and what would replace it, for the dialog.
func (p Process) preview(payload hook.Payload) string {
	var reply struct {
		Specific struct {
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	out, err := p.Handoff("preview", payload, previewTime)
	if err != nil || json.Unmarshal(out, &reply) != nil || reply.Specific.Context == "" {
		return "The preview is missing: the platform did not say in two seconds what is live."
	}
	return policy.Printable(reply.Specific.Context)
}

// reminderToVerify stands in for the smoke check, since the client sends no
// event when a background or Monitor command ends.
func reminderToVerify(payload hook.Payload, verdict policy.Verdict) string {
	if !payload.Input.Background && payload.Tool != "Monitor" || !slices.ContainsFunc(verdict.Invocations, GoesLive) {
		return ""
	}
	return "No smoke check follows a background command. When it has ended, run `lua-builder deploy verify KIND [NAME]`."
}

// GoesLive reports whether a call is one that a smoke check follows.
func GoesLive(call policy.Invocation) bool { return call.Status == luacli.Known && call.Row.Live }

// Calls returns the calls of lua-cli that a payload's command may make.
func Calls(payload hook.Payload, env host.Env) []policy.Invocation {
	return JudgeCommand(payload, env).Invocations
}
