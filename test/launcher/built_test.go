package launcher

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// With nothing on the PATH, any program but a builtin would fail aloud.
func (p *plugin) emptyPath() { p.env = append(p.env, "PATH="+p.TempDir()) }

func TestShippedExecutableIsReachedByBuiltinsAlone(t *testing.T) {
	p := newPlugin(t)
	p.ship("confirm-deploy", says("shipped"))
	p.write(filepath.Join(p.root, "libexec", ".version"), `  "version": "1.0.0",`+"\n")
	p.emptyPath()
	p.expect(p.launch("", "confirm-deploy", "a b", "", "*"), result{Stdout: "[shipped][a b][][*]"})
}

func TestCachedExecutableIsReachedByBuiltinsAlone(t *testing.T) {
	p := newPlugin(t)
	p.build()
	p.emptyPath()
	p.expect(p.launch("", "confirm-deploy", "a b"), result{Stdout: "[built][a b]"})
}

func TestExecutableTakesTheLaunchersPlace(t *testing.T) {
	p := newPlugin(t)
	p.ship("confirm-deploy", "#!/bin/sh\ncat; printf %s $PPID >&2; exit 2\n")
	p.expect(p.launch("payload", "confirm-deploy"), result{"payload", strconv.Itoa(os.Getpid()), 2})
}

func TestWindowsExecutableIsFound(t *testing.T) {
	p := newPlugin(t)
	p.ship("lua-builder.exe", says("exe"))
	p.expect(p.launch("", "lua-builder"), result{Stdout: "[exe]"})
}

func TestHelperLearnsWhereThePluginIs(t *testing.T) {
	p := newPlugin(t)
	p.ship("lua-builder", "#!/bin/sh\nprintf '%s %s' \"$CLAUDE_PLUGIN_ROOT\" \"$1\"\n")
	p.env = append(p.env, "CLAUDE_PLUGIN_ROOT=/another/plugin", "CDPATH=/")
	helper, link := filepath.Join(p.root, "bin", "lua-builder"), filepath.Join(p.tools, "link")
	check(t, os.Symlink(helper, link))
	for program, dir := range map[string]string{
		helper: p.tools, link: p.tools, "bin/lua-builder": p.root, "lua-builder": filepath.Dir(helper),
	} {
		cmd := p.command(program, program)
		cmd.Dir = dir
		p.expect(p.run(cmd), result{Stdout: p.root + " " + program})
	}
}
