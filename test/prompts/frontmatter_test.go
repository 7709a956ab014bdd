package prompts

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryPromptIsNamedAndDescribed(t *testing.T) {
	for _, p := range prompts(t) {
		if p.Name+".md" != path.Base(p.path) || p.Description == "" {
			t.Errorf("%s: the front matter needs a description, and the file's name as its name", p.path)
		}
	}
}

func TestNoPromptRunsACommandBehindTheHooks(t *testing.T) {
	inline := regexp.MustCompile("(^|\\s)!`|```!")
	for _, p := range prompts(t) {
		if inline.MatchString(p.body) {
			t.Errorf("%s has an inline command, for which no hook fires", p.path)
		}
	}
}

func TestSubagentsNeitherAskNorDelegate(t *testing.T) {
	for _, p := range subagents(t) {
		tools := list(p.Tools)
		if len(tools) == 0 {
			t.Errorf("%s lists no tools, and so gets them all", p.path)
		}
		for _, banned := range []string{"Agent", "Task", "Skill", "AskUserQuestion"} {
			if slices.Contains(tools, banned) {
				t.Errorf("%s has the tool %s", p.path, banned)
			}
		}
	}
}

// The helper is approved by a hook that checks its real path, and lua-docs has a
// tool that sends feedback.
func TestCommandsPreapproveNothingBroad(t *testing.T) {
	for _, p := range slashCommands(t) {
		for _, rule := range list(p.AllowedTools) {
			broad := slices.Contains([]string{"Bash", "Bash(*)", "Bash(lua *)", "Bash(lua:*)", "Write", "Edit", "WebFetch"}, rule)
			if broad || strings.Contains(rule, "lua-builder") || strings.HasSuffix(rule, "lua-docs") || strings.HasSuffix(rule, "lua-docs__*") {
				t.Errorf("%s pre-approves %s", p.path, rule)
			}
		}
	}
}
