package bundle

import (
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const pluginRoot = "${CLAUDE_PLUGIN_ROOT}/"

// A command is a program that Claude Code starts: a hook or an MCP server.
type command struct {
	file, place string // where it is written; place is a gjson path
	program     string
	executable  string // its first argument, which tells the launcher what to start
}

func (f Files) commands() []command {
	var found []command
	var search func(file, place string, value gjson.Result)
	search = func(file, place string, value gjson.Result) {
		if program := value.Get("command"); program.Exists() {
			found = append(found, command{file, place, program.String(), value.Get("args.0").String()})
			return
		}
		value.ForEach(func(key, child gjson.Result) bool {
			if child.Type == gjson.JSON {
				search(file, place+gjson.Escape(key.String())+".", child)
			}
			return true
		})
	}
	for _, file := range []string{hooksPath, serversPath} {
		search(file, "", gjson.ParseBytes(f[file]))
	}
	return found
}

// bypassLauncher points each command at its executable. On Windows, Claude Code
// can start only a real .exe without a shell, and the launcher is an sh script.
func (f Files) bypassLauncher() error {
	for _, c := range f.commands() {
		edited, err := sjson.SetBytes(f[c.file], c.place+"command", pluginRoot+"libexec/"+c.executable+".exe")
		if err == nil {
			edited, err = sjson.DeleteBytes(edited, c.place+"args.0")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.file, err)
		}
		f[c.file] = edited
	}
	return nil
}
