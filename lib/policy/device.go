package policy

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"lua-agent-builder/lib/luacli"
)

// judgeDevice lets a device credential go only to a file that the file guard
// knows by its name, that lua-cli's backups skip, and that git ignores.
func (j *judge) judgeDevice(f *Finding, call luacli.Call, dir string, certain bool) {
	f.Code = DeviceSecret
	f.Instead = "Add .env.device to .gitignore first. Then send the command with --out .env.device, and never read that file."
	out, given := call.Out()
	path, known := out.Literal()
	if !filepath.IsAbs(path) {
		path, known = filepath.Join(dir, path), known && certain
	}
	info, err := os.Lstat(path)
	switch {
	case !given:
		f.Why = "would print a device's secret into the conversation"
	case !known:
		f.Why = "would write a device's secret to a place that is only known when it runs"
	case !strings.HasPrefix(filepath.Base(path), ".env.device") || err == nil && !info.Mode().IsRegular():
		f.Why = "would write a device's secret to something other than a plain file named .env.device*"
	case !isIgnored(path):
		f.Why = "would write a device's secret to a file that git does not ignore"
	default:
		f.Code, f.Instead = DeviceConfirm, ""
	}
}

// isIgnored asks git, since only git knows all of its rules. Outside a
// repository, the folder's own .gitignore must name the file.
func isIgnored(path string) bool {
	const notARepository = 128
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	dir, name := filepath.Split(path)
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "-C", dir, "check-ignore", "--quiet", "--", name)
	err := git.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != notARepository {
		return err == nil
	}
	if info, err := os.Stat(dir + ".gitignore"); err != nil || !info.Mode().IsRegular() {
		return false
	}
	rules, _ := os.ReadFile(dir + ".gitignore") // unreadable, it ignores nothing
	ignored := false
	for rule := range strings.Lines(strings.TrimPrefix(string(rules), "\uFEFF")) {
		pattern, negated := strings.CutPrefix(strings.TrimSpace(rule), "!")
		if fits, _ := filepath.Match(strings.TrimPrefix(pattern, "/"), name); fits {
			ignored = !negated
		}
	}
	return ignored
}
