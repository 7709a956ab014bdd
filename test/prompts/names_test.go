package prompts

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryNamedPartExists(t *testing.T) {
	var known []string
	for _, p := range slashCommands(t) {
		known = append(known, "/"+p.Name)
	}
	for _, p := range subagents(t) {
		known = append(known, "lua-agent-builder:"+p.Name)
	}
	name := regexp.MustCompile(`^(/|lua-agent-builder:)lua-[a-z-]+`)
	for _, p := range append(prompts(t), manual(t)...) {
		for _, s := range p.snippets() {
			if named := name.FindString(s.Code); named != "" && !strings.Contains(named, "/lua-agent-builder") && !slices.Contains(known, named) {
				t.Errorf("%s names %s, which the plugin does not have", p.path, named)
			}
		}
	}
}
