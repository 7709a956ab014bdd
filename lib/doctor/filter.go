package doctor

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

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
	_, isFiltered := m.Environ.Lookup(supervisor.PipesVariable)
	if state, ok := m.sessionState(isFiltered, "filter", "are filtered"); ok {
		return passed("a failing command's key is redacted" + state)
	}
	return failed("this session's commands are not filtered",
		"Start a new session with the plugin enabled, with bash or zsh as its shell."+risk)
}

// sessionState says whether a part runs around this very command. It fails if the part should, and does not.
func (m Machine) sessionState(runs bool, part, commandsDo string) (state string, ok bool) {
	switch {
	case runs:
		return ", and this session's commands " + commandsDo, true
	case m.Environ.Get("CLAUDE_CODE_SESSION_ID") == "":
		return "; run this in Claude Code to check a session too", true
	}
	return "; the " + part + " is idle here, with no Lua project or sign-in", !secret.LuaInUse(m.Environ, m.Dir)
}

func (m Machine) tryFilter(ctx context.Context) error {
	const failure = 3
	printed, status, err := m.trial(ctx, fmt.Sprintf("echo $%s; exit %d", secret.APIKeyVariable, failure), nil)
	switch {
	case err != nil:
		return err
	case status != failure:
		return fmt.Errorf("a trial that exits with %d ended with %d", failure, status)
	case !strings.Contains(printed, redact.Mark):
		return errors.New("a trial key was not redacted")
	}
	return nil
}
