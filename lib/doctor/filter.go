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
	"runtime"
	"time"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/supervisor"
)

// filter proves that the output filter works, and says whether it runs around this very command.
func (m Machine) filter(ctx context.Context) Check {
	const risk = " Until then, a command that fails can show a secret."
	if runtime.GOOS == "windows" {
		return warned("the output filter does not run on Windows, so a command that fails can show a secret",
			"Run Claude Code in WSL.")
	}
	if err := m.tryFilter(ctx); err != nil {
		return failed("the output filter does not work: "+err.Error(),
			"Install the plugin again, or run `make build` in its checkout."+risk)
	}
	const works = "a failing command's key is redacted"
	_, isFiltered := m.Environ.Lookup(supervisor.PipesVariable)
	switch {
	case isFiltered:
		return passed(works + ", and this session's commands are filtered")
	case m.Environ.Get("CLAUDE_CODE_SESSION_ID") == "":
		return passed(works + "; run this in Claude Code to check a session too")
	case !secret.LuaInUse(m.Environ, m.Dir):
		return passed(works + "; the filter is idle here, with no Lua project or sign-in")
	}
	return failed("this session's commands are not filtered",
		"Start a new session with the plugin enabled, with bash or zsh as its shell."+risk)
}

// tryFilter does as Claude Code does: it starts a session, and pastes the prelude before a command.
func (m Machine) tryFilter(ctx context.Context) error {
	const key, status = "trial-7Qm2Xv9LkT4bRw8Z", 3
	scratch, err := os.MkdirTemp("", "lua-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	envFile := filepath.Join(scratch, "env.sh")
	run := func(input, program string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = m.Environ.With("CLAUDE_ENV_FILE="+envFile, "XDG_STATE_HOME="+scratch, secret.APIKeyVariable+"="+key)
		cmd.Dir, cmd.Stdin, cmd.WaitDelay = scratch, bytes.NewReader([]byte(input)), time.Second
		return cmd.Output()
	}

	launcher := filepath.Join(m.Plugin, "hooks", "launch")
	_, err = run(`{"hook_event_name":"SessionStart"}`, launcher, "lua-builder", "hook", "session-start")
	prelude, readErr := os.ReadFile(envFile)
	if readErr != nil {
		return fmt.Errorf("a session's start writes no shell prelude: %w", cmp.Or(err, readErr))
	}
	shell := m.Environ.Get("SHELL")
	if name := filepath.Base(shell); name != "zsh" && name != "bash" {
		shell = "bash"
	}
	printed, err := run("", shell, "-c", fmt.Sprintf("%secho $%s; exit %d", prelude, secret.APIKeyVariable, status))
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != status {
		return fmt.Errorf("%s did not run the trial to its end: %w", shell, cmp.Or(ctx.Err(), err, errors.New("exit status 0")))
	}
	if !bytes.Contains(printed, []byte(redact.Mark)) {
		return errors.New("a trial key was not redacted")
	}
	return nil
}
