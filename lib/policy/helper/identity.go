package helper

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// Command returns the helper as a message tells the model to call it.
func Command(call toolcall.Call) string {
	if call.PluginDir == "" {
		return Name
	}
	return shell.Quote(filepath.ToSlash(filepath.Join(call.PluginDir, "bin", Name)))
}

// isOurs reports whether an absolute path really leads to the plugin's helper.
// A hard link does not: the launcher would start what lies beside the link.
func isOurs(path, pluginDir string) bool {
	if pluginDir == "" || !filepath.IsAbs(path) ||
		strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.Base(resolved) != Name {
		return false
	}
	folder, errFolder := os.Stat(filepath.Dir(resolved))
	ours, errOurs := os.Stat(filepath.Join(pluginDir, "bin"))
	return errFolder == nil && errOurs == nil && os.SameFile(folder, ours)
}

// doubtAbout says why a call may not be the helper as shipped, if there is a reason.
func doubtAbout(c *shell.Command, ours bool, pluginDir string) string {
	path, known := c.Args[0].Literal()
	bare := known && !strings.ContainsAny(path, `/\`)
	switch {
	case c.InFile && (bare || ours): // the project's own script, such as one that replays a suite
		return ""
	case c.Top.Nested || c.Top.Substitutes || !known:
		return "goes through a substitution or a variable"
	case bare:
		// The client puts the plugin's bin/ last on the PATH.
		if found, err := exec.LookPath(path); err == nil && !isOurs(found, pluginDir) {
			return "finds another program of that name on the PATH"
		}
	case !filepath.IsAbs(path):
		return "is named by a relative path"
	case !ours:
		return "is not this plugin's own helper"
	}
	env := c.Env()
	for name := range env.Set {
		if !text.Listed("NO_COLOR LANG LC_ALL TZ TERM CI COLUMNS "+toolcall.PrefixVariable, name) {
			return "runs with a changed environment, which could load other code first"
		}
	}
	if env.Cleared || len(env.Unset) > 0 {
		return "runs with a changed environment"
	}
	return ""
}
