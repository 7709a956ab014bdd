package gate

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"lua-agent-builder/lib/toolcall"
)

// FuzzJudge looks for a crash, a hang or an unsafe message. The text is judged
// as a command, and as each kind of file that a command can lead to.
func FuzzJudge(f *testing.F) {
	routes := []struct{ file, command string }{
		{"", ""}, {"", "zsh"}, {"", "powershell"}, {"Makefile", "make; make a b"}, {"justfile", "just; just a b"},
		{"package.json", "npm run a -ws; npm test"}, {"a.js", "node a.js x | sh"}, {"a.py", "python a.py x | sh"},
		{"a.pl", "perl a.pl"}, {"a.rb", "ruby a.rb"}, {"a.awk", "awk -f a.awk | sh"}, {"a.lua", "lua a.lua"}, {"a.cmd", "cmd /c a.cmd"},
	}
	for _, c := range labelledCases(f) {
		if len(c.Command) < 1000 {
			f.Add(c.Command, uint8(0))
		}
	}
	for _, archive := range topics(f) {
		for line := range strings.Lines(string(archive.Comment)) {
			_, command, _ := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " ")
			f.Add(command, uint8(len(command)%3))
		}
		for _, file := range archive.Files {
			for i := range routes {
				f.Add(string(file.Data), uint8(i))
			}
		}
	}
	p := newProject(f)
	f.Fuzz(func(t *testing.T, text string, route uint8) {
		r := routes[int(route)%len(routes)]
		p.t, p.env["SHELL"] = t, r.command
		request := p.request(text)
		if request.PowerShell = r.command == "powershell"; r.file != "" {
			p.write(r.file, text)
			request.Command = r.command
		}
		request.Trace, request.Deadline = true, time.Now().Add(time.Second)
		verdict := judge(request)
		if reason := verdict.Reason(); strings.ContainsFunc(reason, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("a control character in %q", reason)
		}
		if r.file == "" && !request.PowerShell {
			// A shell runs a complete first line, whatever follows it.
			request.Command, request.Deadline = "lua deploy all\n"+text, time.Now().Add(time.Second)
			if judge(request).Decision < toolcall.Ask {
				t.Errorf("%q hides the deploy before it", text)
			}
		}
	})
}
