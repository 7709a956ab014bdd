package lua

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
)

// deviceLeak says how a call would expose a device's credential, if it would. That may
// go only to a file that the file guard knows by its name, that lua-cli's backups skip,
// and that git ignores.
func deviceLeak(c *shell.Command, call luacli.Call) string {
	out, given := call.Out()
	path, known := out.Literal()
	if dir, certain := c.Dir(); !filepath.IsAbs(path) {
		path, known = filepath.Join(dir, path), known && certain
	}
	info, err := os.Lstat(path)
	switch {
	case !given:
		return "would print a device's secret into the conversation"
	case !known:
		return "would write a device's secret to a place that is only known when it runs"
	case !strings.HasPrefix(filepath.Base(path), ".env.device") || err == nil && !info.Mode().IsRegular():
		return "would write a device's secret to something other than a plain file named .env.device*"
	case !isIgnored(path):
		return "would write a device's secret to a file that git does not ignore"
	}
	return ""
}

// isIgnored asks git, since only git knows all of its rules. Outside a
// repository, the folder's own .gitignore must name the file.
func isIgnored(path string) bool {
	const notARepository = 128
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	dir, name := filepath.Split(path)
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "-C", dir,
		"check-ignore", "--quiet", "--", name)
	err := git.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != notARepository {
		return err == nil
	}
	rules, _ := host.ReadFile(dir+".gitignore", shell.MaxText) // unreadable, it ignores nothing
	ignored := false
	for rule := range strings.Lines(string(rules)) {
		pattern, negated := strings.CutPrefix(strings.TrimSpace(rule), "!")
		if fits, _ := filepath.Match(strings.TrimPrefix(pattern, "/"), name); fits {
			ignored = !negated
		}
	}
	return ignored
}
