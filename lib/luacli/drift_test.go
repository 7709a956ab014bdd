package luacli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

// A surface is what testdata/surface.cjs finds in an installed lua-cli.
type surface struct {
	Version  string
	Commands []surfaceCommand
	Groups   map[string]struct {
		Canonical []string
		Aliases   map[string]string
	}
}

type surfaceCommand struct {
	Verb, Aliases, Options, Modes string
	Operands                      int
}

// preload starts the installed lua-cli with a script of testdata in its
// parser's place, and decodes what the script prints.
func preload[T any](t *testing.T, script string, input []byte) T {
	t.Helper()
	entry := filepath.Join(filepath.Dir(need.Tool(t, "lua")), "..", "lua-cli", "dist", "index.js")
	cmd := exec.Command(need.Program(t, "node"), "--require", "./testdata/"+script, entry, "status")
	cmd.Env = []string{"HOME=" + t.TempDir(), "USERPROFILE=" + t.TempDir(), "LUA_TELEMETRY=false"}
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var printed T
	if err := json.Unmarshal(out, &printed); err != nil {
		t.Fatalf("%v in %.200s", err, out)
	}
	return printed
}

// groupVerbs holds the verb that each group of action words follows, where the
// group's name does not spell it. An empty one marks words that select no effect.
var groupVerbs = map[string]string{
	"logs.type":       "",
	"persona.action":  "persona production",
	"skills.action":   "skills",
	"template.action": "marketplace template",
}

func TestTablesMatchTheInstalledCLI(t *testing.T) {
	installed := preload[surface](t, "surface.cjs", nil)
	if installed.Version != Version {
		t.Errorf("the tables are for lua-cli %s, and %s is installed", Version, installed.Version)
	}

	var ours []surfaceCommand
	for _, c := range commands {
		if row := plainRow(c.verb); row.Since == "" {
			ours = append(ours, surfaceCommand{Verb: c.verb, Aliases: row.Aliases, Options: c.options, Operands: c.operands})
		}
	}
	if diff := cmp.Diff(installed.Commands, ours); diff != "" {
		t.Errorf("commands (-installed +table):\n%s", diff)
	}

	for name, group := range installed.Groups {
		verb, special := groupVerbs[name]
		if !special {
			verb = strings.ReplaceAll(name[:strings.LastIndex(name, ".")], ".", " ")
		}
		if verb == "" || plainRow(verb).open {
			continue
		}
		for _, word := range group.Canonical {
			group.Aliases[word] = word
		}
		for spelling, word := range group.Aliases {
			if row := child(verb, spelling); row == nil || row.Verb != verb+" "+word {
				t.Errorf("lua %s %s means %s, which the table does not know", verb, spelling, word)
			}
		}
		// The other way round: the table invents no alias for a word of the group.
		for word, row := range children(verb) {
			for alias := range strings.FieldsSeq(row.Aliases) {
				if slices.Contains(group.Canonical, word) && group.Aliases[alias] != word {
					t.Errorf("lua %s %s is no alias of %s", verb, alias, word)
				}
			}
		}
	}
}
