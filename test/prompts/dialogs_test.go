package prompts

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/permissions"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/rig"
)

var walk = flag.Bool("walk", false, "send every line of every prompt through the real client")

// announcesDialog reports whether the text around a line tells the model to expect one.
func (s snippet) announcesDialog() bool {
	return strings.Contains(s.Sentence, "dialog") || strings.Contains(s.Sentence, "permission")
}

func anyMatches(rules []string, l line) bool {
	return slices.ContainsFunc(rules, func(rule string) bool { return permissions.Matches(rule, l.String()) })
}

// steps returns the lines that a prompt tells the model to send, less those that a hook decides or a rule asks about.
func (j judge) steps(p page) (lines []line) {
	orders := regexp.MustCompile(`(?i)\b(run|read|send|show|see|against|fetch|needs?)\b`)
	for _, s := range p.snippets() {
		if !s.isToSend() || s.announcesDialog() || !s.Block && !orders.MatchString(s.Sentence) {
			continue
		}
		for _, l := range readings(s.Code) {
			program, args := l.split()
			isOther := len(args) > 0 && slices.Contains(strings.Fields("npm npx git which node cat ls"), program)
			if !l.isLuaCLI() && !isOther && (!l.isHelper() || program == "lua-builder") {
				continue
			}
			_, allowed := j.first(l, toolcall.Allow)
			allowed = allowed || luacli.IsWebAppCommand(strings.ReplaceAll(l.String(), "NAME", "shop"))
			if !allowed && !j.asks(l) && !anyMatches(permissions.Template().Ask, l) {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

// The client runs these without a rule, as they only read.
var readOnly = []string{"Bash(git status *)", "Bash(git log *)", "Bash(git diff *)", "Bash(which *)", "Bash(ls *)"}

func (j judge) needlessDialogs(p page) (found []string) {
	rules := slices.Concat(permissions.Template().Allow, list(p.AllowedTools), readOnly)
	for _, l := range j.steps(p) {
		if !anyMatches(rules, l) {
			found = append(found, l.String())
		}
	}
	return found
}

// A step may raise a dialog only as the confirmation of a change, or where its prompt says so.
func TestNoStepRaisesANeedlessDialog(t *testing.T) {
	j := newJudge(t)
	for _, p := range append(prompts(t), knowledge(t)...) {
		for _, step := range j.needlessDialogs(p) {
			t.Errorf("%s: nothing allows %s", p.path, step)
		}
	}
}

func TestDialogCheckFindsMistakes(t *testing.T) {
	p := page{Name: "lua-sample", body: "Read `lua push --help`, or `lua help push`. Run `npm root -g`.\n\n" +
		"```sh\nLUA_DEBUG=1 lua test --ci job --name NAME\nlua push all --ci --force\n```\n"}
	want := []string{"npm root -g", "LUA_DEBUG=1 lua test --ci job --name NAME", "lua push --help"}
	got := newJudge(t).needlessDialogs(p)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// No permission rule is merged here: the pages must open in any project.
func TestThePluginsPagesOpenWithNoDialog(t *testing.T) {
	r := rig.New(t)
	read := func(path string) rig.Call { return rig.Use("Read", rig.Input{"file_path": path}) }
	pages := filepath.Join(r.Plugin, "skills", "lua-sdk")
	r.Write("~/notes.md", "private")
	outside, _ := filepath.Rel(pages, r.Path("~/notes.md"))
	calls := []rig.Call{
		rig.Use("Skill", rig.Input{"skill": "lua-agent-builder:lua-sdk"}),
		read(filepath.Join(r.Plugin, "docs", "check.md")),
		read(pages + string(os.PathSeparator) + outside),
	}
	for agent, page := range map[string]string{
		"lua-architect": "job.md", "lua-debug": "data.md", "lua-skill-builder": "tool.md", "lua-auditor": "webapp.md",
	} {
		calls = append(calls, rig.Subagent("lua-agent-builder:"+agent, read(filepath.Join(pages, page))))
	}
	got := r.Claude(rig.Session{Calls: calls})
	for i, call := range got.Calls {
		if isOutside := i == 2; call.Asked != isOutside || call.Failed != isOutside {
			t.Errorf("call %d: %+v", i, call)
		}
	}
	for _, text := range []string{"# The Lua platform's SDK", "# Jobs", "# Web apps", "`" + pages + "/`"} {
		if !got.Saw(text) {
			t.Errorf("the model never saw %q", text)
		}
	}
}

// The client has checks of its own beside the rules, on quotes and braces for instance. By default this sends the
// knowledge pages' tests, which have the most of those.
func TestTheRealClientRunsTheStepsUnasked(t *testing.T) {
	r, j := rig.New(t), newJudge(t)
	for _, program := range []string{"lua", "npm"} {
		r.Install(program, "echo done")
	}
	if _, err := permissions.Merge(r.Project); err != nil {
		t.Fatal(err)
	}
	send := func(prompt string, lines []string) {
		var calls []rig.Call
		for _, text := range slices.Compact(lines) {
			calls = append(calls, rig.Bash(text))
		}
		for _, call := range r.Claude(rig.Session{Prompt: prompt, Calls: calls}).Dialogs() {
			t.Errorf("%s: a dialog for %s (%s)", prompt, call.Command, call.Reason)
		}
	}
	var tests []string
	for _, p := range knowledge(t) {
		for _, block := range regexp.MustCompile("```sh\n(lua [^`]*)\n```").FindAllStringSubmatch(p.body, -1) {
			tests = append(tests, block[1])
		}
	}
	send("Test the samples.", append(tests, "lua help push"))
	if !*walk {
		return
	}
	for _, p := range prompts(t) {
		var lines []string
		for _, l := range j.steps(p) {
			lines = append(lines, strings.ReplaceAll(l.String(), "'JSON'", `'{"id": "A-17", "tags": ["a", "b"]}'`))
		}
		if prompt := "/" + p.Name; len(lines) > 0 && p.Tools == "" {
			send(prompt, lines)
		} else if len(lines) > 0 {
			send(p.Name, lines)
		}
	}
}
