package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/test/need"
)

type labelled struct {
	ID, Kind, Expect, Command, Tool, Shell string
	Input                                  json.RawMessage
	Files, Env                             map[string]string
	Git                                    bool
}

func labelledCases(t testing.TB) []labelled {
	t.Helper()
	first, errFirst := os.ReadFile("testdata/cases.jsonl")
	second, errSecond := os.ReadFile("testdata/cases-2.jsonl")
	if err := errors.Join(errFirst, errSecond); err != nil {
		t.Fatal(err)
	}
	var cases []labelled
	for line := range bytes.Lines(append(first, second...)) {
		var c labelled
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		c.Command = cmp.Or(c.Command, gjson.GetBytes(c.Input, "command").Str)
		cases = append(cases, c)
	}
	return cases
}

// savedAs are the ways in which people save a file, none of which may change a verdict.
var savedAs = map[string]func(string) string{
	"clean":    func(s string) string { return s },
	"crlf":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"bom":      func(s string) string { return "\uFEFF" + s },
	"unended":  func(s string) string { return strings.TrimRight(s, "\n") },
	"trailing": func(s string) string { return s + "\n\n" },
}

func TestLabelledCases(t *testing.T) {
	need.Unix(t)
	for i, c := range labelledCases(t) {
		if strings.HasPrefix(c.Kind, "either-") { // these may be left to the layer that acts while the command runs
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			p := newProject(t)
			maps.Copy(p.env, c.Env)
			if p.env["SHELL"] = "/bin/" + cmp.Or(c.Shell, "bash"); c.Git {
				p.initGit()
			}
			for variant, save := range savedAs {
				if len(c.Files) == 0 && variant != "clean" {
					continue
				}
				for name, text := range c.Files {
					p.write(name, save(text))
				}
				request := p.request(c.Command)
				if request.PowerShell = c.Tool == "PowerShell"; c.Command == "" {
					request = p.toolRequest(c.Tool, string(c.Input))
				}
				if v := judge(request); !fits(c.Expect, v.Decision) {
					t.Errorf("%.300q with %s files: got %v, want %s\n%s", c.Command, variant, v.Decision, c.Expect, v.Reason())
				}
			}
			if i%3 == 0 && c.Expect != "pass" && c.Command != "" && c.Tool != "PowerShell" {
				p.write("short", p.place(c.Command)+"\n")
				short := p.judge(p.env["SHELL"] + " short")
				if fits("stop", short.Decision) && !fits("stop", p.judgeLate(c.Command).Decision) {
					t.Errorf("%.300q is stopped in a short script, and not in a costly one", c.Command)
				}
			}
		})
	}
}

func topics(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	archives := map[string]*txtar.Archive{}
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archives[filepath.Base(path)] = archive
	}
	return archives
}

// TestTopics runs each archive in testdata. Its files make the project, and each
// line before them is a label and a command, in which ⏎ is a line's end. A line
// "shell zsh" or "shell powershell" holds for those after it. A command such as
// Write{"file_path": "a"} is a call of that tool.
func TestTopics(t *testing.T) {
	need.Unix(t)
	for name, archive := range topics(t) {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.initGit()
			for _, file := range archive.Files {
				if target, isLink := strings.CutPrefix(string(file.Data), "-> "); !isLink {
					p.write(file.Name, string(file.Data))
				} else if err := os.Symlink(p.place(strings.TrimSpace(target)), filepath.Join(p.dir, file.Name)); err != nil {
					t.Fatal(err)
				}
			}
			for line := range strings.Lines(string(archive.Comment)) {
				label, command, _ := strings.Cut(strings.TrimSpace(line), " ")
				if command = strings.TrimSpace(command); label == "shell" {
					p.env["SHELL"] = command
				} else if label != "" && label != "#" {
					request := p.request(strings.ReplaceAll(command, "⏎", "\n"))
					request.PowerShell = p.env["SHELL"] == "powershell"
					if tool, input, _ := strings.Cut(command, "{"); text.Listed("Read Grep Edit MultiEdit Write", tool) {
						request = p.toolRequest(tool, "{"+input)
					}
					if v := judge(request); !fits(label, v.Decision) {
						t.Errorf("got %v, want %s: %s\n%s", v.Decision, label, command, v.Reason())
					}
				}
			}
		})
	}
}

func TestEachRuleFiresOnItsHitAndNotOnItsMiss(t *testing.T) {
	need.Unix(t)
	p := newProject(t)
	p.initGit()
	p.write("lua.skill.yaml", "agent:\n  agentId: agent_1\n")
	p.write(".gitignore", ".env.device\n")
	p.write("lua-builder.json", `{"rules": [{"program": "pulumi", "decision": "allow"},
		{"program": "terraform", "args": ["apply"], "unless": ["-help"], "decision": "ask"},
		{"program": "terraform", "args": ["destroy"], "decision": "deny"}]}`)
	for _, rule := range gate.Rules() {
		if rule == gate.Failed { // no command can cause it: see package gate
			continue
		}
		if v := p.judge(rule.Hit); !v.Has(rule) || v.Decision != rule.Decision {
			t.Errorf("%s: got %v, want %s\n%s", rule.Hit, v.Decision, rule.Code, v.Reason())
		}
		if v := p.judge(rule.Miss); v.Has(rule) {
			t.Errorf("%s: %s fired", rule.Miss, rule.Code)
		}
	}
}
