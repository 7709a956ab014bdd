package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// CheckNames refuses a tool or a key of its input that the agent would never use: neverCalls could not fail.
// A name that is like none of the project's stands, since the platform and MCP servers add tools. See [Turn.ofNames].
func (s Suite) CheckNames(file string, model *discovery.Model) error {
	var mistakes []Mistake
	for _, c := range s.Conversations {
		for _, turn := range c.Turns {
			for _, call := range slices.Concat(turn.Calls, turn.NeverCalls) {
				if problem := call.mistake(model); problem != "" && c.Skip == "" {
					mistakes = append(mistakes, Mistake{call.Line, text.Line(problem)})
				}
			}
		}
	}
	return newMistakes(file, mistakes)
}

func (c Call) mistake(model *discovery.Model) string {
	name := text.Clip(c.Name, 60)
	if tool, known := model.Tool(c.Name); known {
		if problem := misfit("", gjson.ParseBytes(c.Input), gjson.ParseBytes(tool.Input)); problem != "" {
			return "the input of " + name + " " + problem
		}
		return ""
	}
	for _, skill := range model.Skills {
		if plainName(skill.Name) == plainName(name) {
			return name + " is a skill: name one of its tools (" + strings.Join(skill.Tools, ", ") + ")"
		}
	}
	if meant, isNear := nearTool(c.Name, discovery.Names(model.Tools)); isNear {
		return "there is no tool " + name + ": did you mean " + meant + "?"
	}
	parts := slices.Concat(model.Preprocessors, model.Postprocessors, model.Others)
	for _, skill := range model.Skills {
		parts = append(parts, skill.Part)
	}
	for _, workflow := range model.Workflows {
		parts = append(parts, workflow.Part)
	}
	for _, part := range parts {
		if _, isNear := text.Nearest(plainName(c.Name), []string{plainName(part.Name)}); isNear {
			return fmt.Sprintf("there is no tool %s: %s is the name of a %s", name, part.Name, part.Kind)
		}
	}
	return ""
}

// ofNames judges the names in neverCalls that the project lacks. One may be the platform's tool, or a wrong name
// for another. So it holds only if the agent made no call that could be the one that was meant.
func (t Turn) ofNames(model *discovery.Model, calls []store.ToolCall) (warnings []string, unseen error) {
	for _, never := range t.NeverCalls {
		_, known := model.Tool(never.Name)
		if known || slices.ContainsFunc(calls, func(call store.ToolCall) bool { return call.Tool == never.Name }) {
			continue
		}
		unknown, words := text.Clip(never.Name, 60)+" is not one of the project's tools", discovery.Words(never.Name)
		warnings = append(warnings, unknown)
		for _, call := range calls {
			isAlike := slices.ContainsFunc(discovery.Words(call.Tool), func(word string) bool {
				return slices.Contains(words, word)
			})
			isListed := slices.ContainsFunc(t.Calls, func(c Call) bool { return c.Name == call.Tool })
			if !isListed && (isAlike || model.MayWrite(call.Tool)) {
				unseen = fmt.Errorf("%s, and the agent called %s: correct the name, or list that call under calls",
					unknown, call.Tool)
			}
		}
	}
	return warnings, unseen
}

// misfit names a key of an input, or the type of a value, that a JSON Schema rules out. prefix leads to the input.
func misfit(prefix string, input, schema gjson.Result) string {
	known, more := schema.Get("properties").Map(), schema.Get("additionalProperties")
	if len(known) == 0 || more.Bool() || more.IsObject() || !input.IsObject() {
		return ""
	}
	types := map[gjson.Type]string{
		gjson.String: "string", gjson.Number: "number integer", gjson.True: "boolean", gjson.False: "boolean",
		gjson.JSON: "object array",
	}
	for key, value := range input.ForEach {
		path, wanted := prefix+text.Clip(key.Str, 60), known[key.Str].Get("type").Str
		if !known[key.Str].Exists() {
			return "has no key " + path
		} else if wanted != "" && value.Type != gjson.Null && !text.Listed(types[value.Type], wanted) {
			return fmt.Sprintf("wants the type %s for %s, not %s", wanted, path, text.Clip(value.Raw, 40))
		} else if inner := misfit(path+".", value, known[key.Str]); inner != "" {
			return inner
		}
	}
	return ""
}

// nearTool finds the tool that a name misspells, reorders, shortens, prefixes, or spells as its class does.
func nearTool(name string, tools []string) (string, bool) {
	plain := strings.TrimSuffix(plainName(name), "tool")
	sorted := func(name string) []string { return slices.Sorted(slices.Values(discovery.Words(name))) }
	for _, tool := range tools {
		isWithin := len(sorted(tool)) > 1 && strings.Contains(plain, plainName(tool))
		if isWithin || strings.Contains(plainName(tool), plain) || slices.Equal(sorted(tool), sorted(name)) {
			return tool, true
		}
	}
	return text.Nearest(name, tools)
}

func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}
