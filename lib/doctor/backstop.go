package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/install"
)

// backstop proves that a deploy is stopped inside Node.js, and says whether that holds for this very command.
func (m Machine) backstop(ctx context.Context) Check {
	const risk = " Until then, a deploy that the gate cannot see in a command runs with no dialog."
	if runtime.GOOS == "windows" {
		return warned("the backstop does not run on Windows, so only the gate guards production",
			"Run Claude Code in WSL.")
	}
	if install.Program(m.Environ.Get("PATH"), "node") == "" {
		return warned("the backstop was not tried, since it runs in Node.js", "Install Node.js.")
	}
	if err := m.tryBackstop(ctx); err != nil {
		return failed("the backstop does not work: "+err.Error(),
			"Install the plugin again, or run `make build` in its checkout."+risk)
	}
	if state, ok := m.sessionState(preload.LoadsBackstop(m.Environ), "backstop", "load the backstop"); ok {
		return passed("a deploy is stopped inside lua-cli" + state)
	}
	return failed("this session's commands do not load the backstop",
		"Start a new session with the plugin enabled, "+
			"and make sure that the state folder or TMPDIR can be written."+risk)
}

// tryBackstop deploys with an empty file in lua-cli's place, so nothing can be sent.
func (m Machine) tryBackstop(ctx context.Context) error {
	const standIn = "lua-cli/dist/index.js"
	printed, status, err := m.trial(ctx, "node "+standIn+" deploy all 2>&1", func(scratch string) error {
		return host.WriteFile(filepath.Join(scratch, standIn), nil, host.Private)
	})
	switch {
	case err != nil:
		return err
	case status == 0:
		return errors.New("a trial deploy was not stopped")
	case status != backstop.ExitRefused || !strings.Contains(printed, string(backstop.Stopped)):
		return fmt.Errorf("a trial deploy ended with the status %d, and not with its refusal", status)
	}
	return nil
}
