package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"lua-agent-builder/lib/install"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/luaexec"
)

const (
	// oldestNode is what lua-cli's dependencies ask for, though its own package.json says 16.
	oldestNode = "20.20.0"
	// oldestClient is the first that obeys a hook's "onFailure".
	oldestClient = "2.1.295"
	// answerTime is how long a program may take to answer.
	answerTime = 30 * time.Second
)

func (m Machine) node(ctx context.Context) Check {
	const fix = "Install Node.js " + oldestNode + " or later, which lua-cli runs on."
	path := install.Program(m.Environ.Get("PATH"), "node")
	if path == "" {
		return failed("Node.js is not on the PATH", fix)
	}
	switch version, err := m.versionOf(ctx, path); {
	case err != nil:
		return failed(err.Error(), fix)
	case install.Older(version, oldestNode):
		return failed("Node.js "+version+" is too old", fix)
	default:
		return passed("Node.js " + version)
	}
}

func (m Machine) luaCLI(ctx context.Context) Check {
	const update = "Run `npm install -g lua-cli@latest`."
	cli := install.Find(m.Environ.Get("PATH"))
	switch {
	case cli.Path == "" && cli.Shadow != "":
		return failed(fmt.Sprintf("lua-cli is not on the PATH, and %s is the Lua interpreter", cli.Shadow),
			"Run `npm install -g lua-cli`, and put npm's folder before the interpreter's on the PATH.")
	case cli.Path == "":
		return failed("lua-cli is not on the PATH", "Run `npm install -g lua-cli`.")
	case cli.Shadow != "":
		return failed(fmt.Sprintf("the Lua interpreter %s shadows lua-cli at %s", cli.Shadow, cli.Path),
			fmt.Sprintf("Put %s first on the PATH, then restart Claude Code. Until then, call lua-cli as `heylua`.",
				filepath.Dir(cli.Path)))
	}
	out, err := luaexec.Runner{Environ: m.Environ, Dir: m.Dir}.Run(ctx, luaexec.Version())
	if err != nil {
		return failed(err.Error(), update)
	}
	version := cmp.Or(versionIn(out.Stdout), cli.Version)
	switch lacks, own := install.Lacks(version), install.ProjectVersion(m.Dir); {
	case version == "":
		return failed(cli.Path+" printed no version", update)
	case install.Older(version, luacli.Version):
		return failed(fmt.Sprintf("lua-cli %s is older than %s", version, luacli.Version), update)
	case own != "" && own != version:
		return warned(
			fmt.Sprintf("lua-cli %s is on the PATH, but the project's types and npm scripts use its own %s", version,
				own),
			alignment(version, own))
	case len(lacks) > 0:
		return passed(fmt.Sprintf("lua-cli %s; these need a later one: %s", version, strings.Join(lacks, ", ")))
	}
	return passed("lua-cli " + version)
}

// alignment says how to bring the older of the two copies of lua-cli up to the newer.
func alignment(global, own string) string {
	if install.Older(own, global) {
		return "Run `npm install lua-cli@" + global + "` in the project."
	}
	return "Run `npm install -g lua-cli@" + own + "`."
}

func (m Machine) client(ctx context.Context) Check {
	const byHand = "Make sure that your Claude Code is " + oldestClient + " or later."
	path := install.Program(m.Environ.Get("PATH"), "claude")
	if path == "" {
		return warned("claude is not on the PATH, so its version is not known", byHand)
	}
	switch version, err := m.versionOf(ctx, path); {
	case err != nil:
		return warned(err.Error(), byHand)
	case install.Older(version, oldestClient):
		return failed(fmt.Sprintf("Claude Code %s is older than %s, and runs a command even if the gate crashes",
			version, oldestClient),
			"Run `claude update`.")
	default:
		return passed("Claude Code " + version)
	}
}

// versionOf runs a program with --version.
func (m Machine) versionOf(ctx context.Context, path string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.Dir, m.Environ, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("`%s --version` failed: %w", path, cmp.Or(ctx.Err(), err))
	}
	if version := versionIn(string(out)); version != "" {
		return version, nil
	}
	return "", fmt.Errorf("`%s --version` printed no version", path)
}

func versionIn(text string) string {
	for word := range strings.FieldsSeq(text) {
		if word = strings.TrimPrefix(word, "v"); strings.Count(word, ".") >= 2 && install.IsVersion(word) {
			return word
		}
	}
	return ""
}
