package deploy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/project"
)

const gitLimit = 30 * time.Second

// generated are the folders that lua-cli, Claude Code and this plugin write in a project.
var generated = []string{project.OutputDir, ".lua", ".lua-qa", ".claude", "node_modules"}

// checkGit refuses a project with uncommitted changes, so that what goes live
// can be found again. It returns the commit, or "" outside a repository.
func (a *Agent) checkGit(ctx context.Context) (commit string, err error) {
	within, err := a.git(ctx, "rev-parse", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "not a git repository") {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	status, err := a.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
	if err != nil {
		return "", err
	}
	var dirty []string
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) > len("XY ") {
			if path := strings.TrimPrefix(entry[len("XY "):], strings.TrimSuffix(within, "\n")); !a.isToolsEdit(ctx, path) {
				dirty = append(dirty, printable(path))
			}
		}
	}
	if len(dirty) > 0 {
		return "", fmt.Errorf("the project has uncommitted changes (%s), so what went live could not be found again. "+
			"Commit or stash them, then prepare again", abridge(dirty))
	}
	commit, err = a.git(ctx, "log", "-1", "--format=%h %s")
	return strings.TrimSpace(commit), err
}

// isToolsEdit reports whether a change is one that preparing a release makes by itself.
func (a *Agent) isToolsEdit(ctx context.Context, path string) bool {
	if top, _, _ := strings.Cut(path, "/"); path != project.ConfigFile && path != ".gitignore" {
		return slices.Contains(generated, top)
	}
	committed, untracked := a.git(ctx, "show", "HEAD:./"+path)
	if path == project.ConfigFile { // lua-cli keeps the versions and ids, but only a person changes the agent
		return untracked != nil || strings.Contains(committed, a.project.AgentID)
	}
	current, _ := os.ReadFile(filepath.Join(a.project.Dir, path))
	others := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(text), func(rule string) bool { return rule == project.OutputDir+"/" })
	}
	return slices.Equal(others(committed), others(string(current)))
}

func (a *Agent) git(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	// Neither write in .git, nor start a monitor that the repository's settings name.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Env = a.project.Dir, append(slices.Clone(a.environ), "LC_ALL=C")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("`git %s` failed: %s", args[0], printable(string(exit.Stderr)))
	}
	return string(out), err
}
