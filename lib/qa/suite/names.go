package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/text"
)

// CheckNames refuses a tool or a key of its input that the agent would never use: neverCalls could not fail.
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
				case c.Skip != "":
				case slices.Contains(tools, call.Name):
					tool, _ := model.Tool(call.Name)
					if key := unknownKey(gjson.ParseBytes(call.Input), gjson.ParseBytes(tool.Input)); key != "" {
						mistakes = append(mistakes,
							Mistake{call.Line, "the input of " + name + " has no key " + text.Brief(key, 60)})
					}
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

// unknownKey returns the path of a key that a JSON Schema rules out, if the input has one.
func unknownKey(input, schema gjson.Result) string {
	known, more := schema.Get("properties").Map(), schema.Get("additionalProperties")
	if len(known) == 0 || more.Bool() || more.IsObject() || !input.IsObject() {
		return ""
	}
	for key, value := range input.ForEach {
		if !known[key.Str].Exists() {
			return key.Str
		} else if inner := unknownKey(value, known[key.Str]); inner != "" {
			return key.Str + "." + inner
		}
	}
	return ""
}

// nearTool finds the tool that a name misspells, reorders, is a part of, or spells as its class does.
func nearTool(name string, tools []string) (string, bool) {
	plain := strings.TrimSuffix(plainName(name), "tool")
	if i := slices.IndexFunc(tools,
		func(tool string) bool { return strings.Contains(plainName(tool), plain) || sameWords(tool, name) }); i >= 0 {
		return tools[i], true
	}
	return text.Nearest(name, tools)
}

var word = text.Pattern(`\p{Lu}?[\p{Ll}\d]+|\p{Lu}+`)

func sameWords(a, b string) bool {
	words := func(name string) []string {
		return slices.Sorted(strings.FieldsSeq(strings.ToLower(strings.Join(word().FindAllString(name, -1), " "))))
	}
	return slices.Equal(words(a), words(b))
}

func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}
