package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"lua-agent-builder/lib/secret"
)

// trial does as Claude Code does: it starts a session, and pastes the prelude before a
// command. That runs with a made-up key in a scratch folder, which prepare may fill.
func (m Machine) trial(ctx context.Context, command string, prepare func(string) error) (string, int, error) {
	const key = "trial-7Qm2Xv9LkT4bRw8Z"
	scratch, err := os.MkdirTemp("", "lua-doctor-")
	if err != nil {
		return "", 0, err
	}
	defer os.RemoveAll(scratch)
	if prepare != nil {
		if err := prepare(scratch); err != nil {
			return "", 0, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	envFile := filepath.Join(scratch, "env.sh")
	run := func(input, program string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = m.Environ.With("CLAUDE_ENV_FILE="+envFile, "XDG_STATE_HOME="+scratch, secret.APIKeyVariable+"="+key,
			"NODE_OPTIONS=")
		cmd.Dir, cmd.Stdin, cmd.WaitDelay = scratch, bytes.NewReader([]byte(input)), time.Second
		return cmd.Output()
	}

	launcher := filepath.Join(m.Plugin, "hooks", "launch")
	_, err = run(`{"hook_event_name":"SessionStart"}`, launcher, "lua-builder", "hook", "session-start")
	prelude, readErr := os.ReadFile(envFile)
	if readErr != nil {
		return "", 0, fmt.Errorf("a session's start writes no shell prelude: %w", cmp.Or(err, readErr))
	}
	shell := m.Environ.Get("SHELL")
	if name := filepath.Base(shell); name != "zsh" && name != "bash" {
		shell = "bash"
	}
	printed, err := run("", shell, "-c", string(prelude)+command)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		return string(printed), exit.ExitCode(), nil
	} else if err != nil {
		return "", 0, fmt.Errorf("%s did not run the trial to its end: %w", shell, cmp.Or(ctx.Err(), err))
	}
	return string(printed), 0, nil
}
