package deploy

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

const (
	gitLimit = 30 * time.Second
	// maxCommits bounds the commits of a review, and those that are searched for a version.
	maxCommits = "500"
)

// generated are the folders that lua-cli, Claude Code and this plugin write in a project.
var generated = []string{project.OutputDir, ".lua", ".lua-qa", ".claude", "node_modules"}

// A repository is the Git working tree around a project. Paths are relative to the project.
type repository struct {
	dir     string
	environ host.Env
	// prefix is the project's path in the working tree, and head is "" outside one or before its first commit.
	prefix, head string
	exists       bool
	// shared are sources of the project that lie outside its folder.
	shared []string
}

func openRepository(ctx context.Context, environ host.Env, dir string, sources []string) (repository, error) {
	r := repository{dir: dir, environ: environ}
	prefix, err := r.git(ctx, "", "rev-parse", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "not a git repository") {
		return r, nil
	}
	if err != nil {
		return r, err
	}
	head, _ := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD") // there may be no commit yet
	r.exists, r.prefix, r.head = true, strings.TrimSuffix(prefix, "\n"), strings.TrimSpace(head)
	for _, name := range sources {
		if !filepath.IsLocal(name) && filepath.IsLocal(path.Join(r.prefix, name)) {
			r.shared = append(r.shared, name)
		}
	}
	return r, nil
}

func (r repository) git(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	// Neither write in .git, nor start a program or change the output as the repository's settings say.
	options := []string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false",
		"-c", "diff.relative=false", "-c", "diff.autoRefreshIndex=true"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.dir, r.environ.With("LC_ALL=C"), strings.NewReader(input)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("`git %s` failed: %s", args[0], printable(string(exit.Stderr)))
	}
	return string(out), err
}

// inProject runs a command on the project's files, and returns the entries of its output.
func (r repository) inProject(ctx context.Context, command string, args ...string) ([]string, error) {
	out, err := r.git(ctx, "", slices.Concat([]string{command, "-z"}, args, []string{"--", "."}, r.shared)...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// local turns a path from the top of the working tree into one from the project.
func (r repository) local(name string) string {
	relative, _ := filepath.Rel(filepath.Clean(r.prefix), name) // both are relative to the top
	return filepath.ToSlash(relative)
}

// checkClean refuses uncommitted changes, so that what goes live can be found again.
func (r repository) checkClean(ctx context.Context, agentID string) error {
	entries, err := r.inProject(ctx, "status", "--porcelain", "--no-renames", "--untracked-files=all")
	var dirty []string
	hint := "Commit or stash them, then prepare again."
	for _, entry := range entries {
		if name := r.local(entry[len("XY "):]); !r.isToolsEdit(ctx, name, agentID) {
			if dirty = append(dirty, printable(name)); strings.HasPrefix(entry, "??") {
				hint = "New files count too: commit them, or add them to .gitignore. Then prepare again."
			}
		}
	}
	if len(dirty) > 0 {
		return fault.New(Uncommitted, "the project has uncommitted changes (%s), "+
			"so what went live could not be found again", abridge(dirty)).Try(hint)
	}
	return err
}

// isToolsEdit reports whether a change is one that preparing a release makes by itself.
func (r repository) isToolsEdit(ctx context.Context, name, agentID string) bool {
	if name != project.ConfigFile && name != ".gitignore" {
		return isGenerated(name)
	}
	committed, untracked := r.git(ctx, "", "show", "HEAD:./"+name)
	if name == project.ConfigFile { // lua-cli keeps the versions and ids, but only a person changes the agent
		return untracked != nil || strings.Contains(committed, agentID)
	}
	current, _ := os.ReadFile(filepath.Join(r.dir, name))
	others := func(rules string) []string {
		return slices.DeleteFunc(strings.Fields(rules), func(rule string) bool { return rule == project.OutputDir+"/" })
	}
	return slices.Equal(others(committed), others(string(current)))
}

func isGenerated(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return name == project.ConfigFile || slices.Contains(generated, top)
}

var commitHash = text.Pattern(`^[0-9a-f]{7,64}$`)

// contains reports whether a commit, which may be anyone's text, is in the history of this checkout.
func (r repository) contains(ctx context.Context, commit string) bool {
	if r.head == "" || !commitHash().MatchString(commit) {
		return false
	}
	_, err := r.git(ctx, "", "merge-base", "--is-ancestor", commit, r.head)
	return err == nil
}

// changedFiles lists the files that differ between two commits, or between one and the working tree.
func (r repository) changedFiles(ctx context.Context, commits ...string) ([]string, error) {
	names, err := r.inProject(ctx, "diff", slices.Concat([]string{"--name-only", "--no-renames"}, commits)...)
	if len(commits) == 1 && err == nil {
		var untracked []string
		untracked, err = r.inProject(ctx, "ls-files", "--others", "--exclude-standard", "--full-name")
		names = append(names, untracked...)
	}
	for i, name := range names {
		names[i] = r.local(name)
	}
	return slices.DeleteFunc(names, isGenerated), err
}

// commitsBetween returns the commits to the project that only to has, and those that only from has.
func (r repository) commitsBetween(ctx context.Context, from, to string) (gained, lost []review.Commit, err error) {
	entries, err := r.inProject(ctx, "log", "--no-merges", "--left-right", "-n", maxCommits, "--format=%m%h %s",
		from+"..."+to)
	for _, entry := range entries {
		hash, subject, _ := strings.Cut(entry[1:], " ")
		if commit := (review.Commit{Hash: hash, Subject: subject}); entry[0] == '>' {
			gained = append(gained, commit)
		} else {
			lost = append(lost, commit)
		}
	}
	return gained, lost, err
}

// A committedConfig is lua.skill.yaml as one commit has it.
type committedConfig struct {
	commit string
	project.Project
}

// configHistory returns the commits that changed lua.skill.yaml, newest first.
func (r repository) configHistory(ctx context.Context) (history []committedConfig) {
	if r.head == "" {
		return nil
	}
	// What Git cannot tell is treated as never committed.
	log, _ := r.git(ctx, "", "log", "-n", maxCommits, "--topo-order", "--format=%H", r.head, "--", project.ConfigFile)
	commits := slices.Concat([]string{r.head}, strings.Fields(log))
	suffix := ":./" + project.ConfigFile + "\n"
	blobs, _ := r.git(ctx, strings.Join(commits, suffix)+suffix, "cat-file", "--batch")
	reader := bufio.NewReader(strings.NewReader(blobs))
	for _, commit := range commits {
		var hash string
		var size int
		header, _ := reader.ReadString('\n')
		if _, err := fmt.Sscanf(header, "%s blob %d", &hash, &size); err != nil {
			continue // the commit deleted it
		}
		content := make([]byte, size+len("\n"))
		_, _ = io.ReadFull(reader, content) // a short file does not parse
		if p, err := project.ParseConfig(content); err == nil {
			history = append(history, committedConfig{commit, p})
		}
	}
	return history
}

// filesAt returns the project's files at a commit, as far as a compile could need them.
func (r repository) filesAt(ctx context.Context, commit string, sources []string) (map[string][]byte, error) {
	listing, err := r.git(ctx, "", "ls-tree", "-r", "-z", "--name-only", commit)
	if err != nil {
		return nil, err
	}
	// Asking for the top entries that hold code leaves a large folder of data in Git.
	wanted := map[string]bool{}
	for name := range strings.SplitSeq(listing, "\x00") {
		top, _, _ := strings.Cut(name, "/")
		if project.IsCode(name) || name == project.ConfigFile || slices.Contains(sources, name) {
			wanted[top] = true
		}
	}
	args := []string{"archive", "--format=tar", commit, "--"}
	for top := range wanted {
		args = append(args, ":(literal)"+top)
	}
	archive, err := r.git(ctx, "", args...)
	files, reader := map[string][]byte{}, tar.NewReader(strings.NewReader(archive))
	for err == nil {
		var header *tar.Header
		if header, err = reader.Next(); err == nil && header.Typeflag == tar.TypeReg {
			files[header.Name], err = io.ReadAll(reader)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return files, err
}
