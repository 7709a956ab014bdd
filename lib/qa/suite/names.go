package suite

import (
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/text"
)

// CheckNames refuses a tool's name that the agent would never call, since neverCalls could then not fail.
// A name that is like none of the project's only earns a warning: the platform adds tools of its own.
func (s Suite) CheckNames(file string, model *discovery.Model) (warnings []string, err error) {
	var mistakes []Mistake
	tools := discovery.Names(model.Tools)
	for _, c := range s.Conversations {
		for _, turn := range c.Turns {
			for _, call := range slices.Concat(turn.Calls, turn.NeverCalls) {
				name := text.Brief(call.Name, 60)
				skill := slices.IndexFunc(model.Skills, func(s discovery.Skill) bool {
					return plainName(s.Name) == plainName(name)
				})
				switch meant, isNear := nearTool(call.Name, tools); {
				case c.Skip != "" || slices.Contains(tools, call.Name):
				case skill >= 0:
					own := text.Line(strings.Join(model.Skills[skill].Tools, ", "))
					mistakes = append(mistakes,
						Mistake{call.Line, name + " is a skill: name one of its tools (" + own + ")"})
				case isNear:
					mistakes = append(mistakes,
						Mistake{call.Line, "there is no tool " + name + ": did you mean " + text.Line(meant) + "?"})
				default:
					warnings = append(warnings,
						fmt.Sprintf("%s:%d: %s is not one of the project's tools", file, call.Line, name))
				}
			}
		}
	}
	return slices.Compact(warnings), newMistakes(file, mistakes)
}

// nearTool finds the tool that a name misspells, is a part of, or spells as its class does.
func nearTool(name string, tools []string) (string, bool) {
	plain := strings.TrimSuffix(plainName(name), "tool")
	if i := slices.IndexFunc(tools,
		func(tool string) bool { return strings.Contains(plainName(tool), plain) }); i >= 0 {
		return tools[i], true
	}
	return text.Nearest(name, tools)
}

func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}
