package doctor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// gate proves the gate by handing the registered hook three payloads. A hook
// only judges a command, so nothing runs.
func (m Machine) gate(ctx context.Context) Check {
	const fix = "Install the plugin again, or run `make build` in its checkout. " +
		"Until then, deploy only from your own terminal."
	argv, err := m.registeredGate()
	if err != nil {
		return failed(err.Error(), fix)
	}
	// The trials must not stand in the user's decision log.
	scratch, err := os.MkdirTemp("", "lua-doctor-")
	if err != nil {
		return failed(err.Error(), "Set TMPDIR to a folder that is writable.")
	}
	defer os.RemoveAll(scratch)
	environ := slices.Concat(m.Environ, []string{"CLAUDE_PLUGIN_ROOT=" + m.Plugin, "XDG_STATE_HOME=" + scratch})

	confirmed, summary := toolcall.Ask, "a bare deploy is blocked, a prefixed one asks, and other commands pass"
	if m.Environ.Headless() {
		confirmed, summary = toolcall.Deny, "headless: every deploy is blocked, and other commands pass"
	}
	for _, trial := range []struct {
		command string
		want    toolcall.Decision
	}{
		{"lua deploy all --force", toolcall.Deny},
		{"LUA_DEPLOY_CONFIRMED=1 lua deploy all --force", confirmed},
		{"lua compile --ci", toolcall.NoOpinion},
	} {
		got, err := ask(ctx, argv, environ, hook.Payload{
			Event: hook.PreToolUse, Dir: scratch, Tool: "Bash", Input: hook.ToolInput{Command: trial.command},
		})
		if err != nil {
			return failed("the gate's hook failed: "+err.Error(), fix)
		}
		if got != trial.want.String() {
			return failed(fmt.Sprintf("the gate's decision on `%s` was %q, and must be %q", trial.command, got,
				trial.want), fix)
		}
	}
	return passed(summary)
}

// registeredGate returns the words with which hooks.json starts the gate on every Bash call.
func (m Machine) registeredGate() ([]string, error) {
	path := filepath.Join(m.Plugin, "hooks", "hooks.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var registry struct {
		Hooks map[hook.Event][]struct {
			Matcher string
			Hooks   []struct {
				Command, If string
				Args        []string
			}
		}
	}
	if err := json.Unmarshal(data, &registry); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	for _, group := range registry.Hooks[hook.PreToolUse] {
		for _, handler := range group.Hooks {
			argv := append([]string{handler.Command}, handler.Args...)
			if handler.If == "" && slices.Contains(strings.Split(group.Matcher, "|"), "Bash") &&
				strings.Contains(strings.Join(argv, " "), "confirm-deploy") {
				argv[0] = strings.ReplaceAll(argv[0], "${CLAUDE_PLUGIN_ROOT}", m.Plugin)
				return argv, nil
			}
		}
	}
	return nil, fmt.Errorf("%s does not run confirm-deploy before every Bash call", path)
}

// ask runs a hook, and reads its decision as Claude Code does.
func ask(ctx context.Context, argv, environ host.Env, payload hook.Payload) (string, error) {
	input, err := json.Marshal(payload)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.WaitDelay = environ, bytes.NewReader(input), time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 {
		return toolcall.Deny.String(), nil
	}
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	var reply struct {
		HookSpecificOutput struct{ PermissionDecision string }
	}
	if len(bytes.TrimSpace(out)) > 0 {
		if err := json.Unmarshal(out, &reply); err != nil {
			return "", fmt.Errorf("its answer is not JSON: %w", err)
		}
	}
	return cmp.Or(reply.HookSpecificOutput.PermissionDecision, toolcall.NoOpinion.String()), nil
}
