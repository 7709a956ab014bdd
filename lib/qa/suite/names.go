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
			for i, call := range slices.Concat(turn.Calls, turn.NeverCalls) {
				isWanted := i < len(turn.Calls) && call.isWanted()
				if problem := call.mistake(model, isWanted); problem != "" && c.Skip == "" {
					mistakes = append(mistakes, Mistake{call.Line, text.Line(problem)})
				}
			}
		}
	}
	return newMistakes(file, mistakes)
}

func (c Call) mistake(model *discovery.Model, isWanted bool) string {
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
	if _, isMisspelt := text.Nearest(c.Name, discovery.Names(model.Tools)); isWanted && !isMisspelt {
		return "" // it may be the platform's, and if it is not, the entry fails
	}
	isServers := slices.ContainsFunc(model.Others, func(part discovery.Part) bool {
		return part.Kind == "mcp-server" && strings.HasPrefix(plainName(c.Name), plainName(part.Name))
	})
	if meant, isNear := nearTool(c.Name, discovery.Names(model.Tools)); isNear && !isServers {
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

// commonWords are in the names of so many tools that to share one says nothing.
const commonWords = "get list find search lookup create update send to by for"

// ofNames judges the names in neverCalls that the project lacks. One may be the platform's tool, or a wrong name
// for another. So it holds only if the agent called no tool with a like name.
func (t Turn) ofNames(model *discovery.Model, calls []store.ToolCall) (warnings []string, unseen error) {
	for _, never := range t.NeverCalls {
		_, known := model.Tool(never.Name)
		if known || slices.ContainsFunc(calls, func(call store.ToolCall) bool { return call.Tool == never.Name }) {
			continue
		}
		unknown, words := text.Clip(never.Name, 60)+" is not one of the project's tools", discovery.Words(never.Name)
		warnings = append(warnings, unknown)
		for _, call := range calls {
			_, isAlike := nearTool(never.Name, []string{call.Tool})
			isAlike = isAlike || slices.ContainsFunc(discovery.Words(call.Tool), func(word string) bool {
				return slices.Contains(words, word) && !text.Listed(commonWords, word)
			})
			if isAlike && !slices.ContainsFunc(t.Calls, func(c Call) bool { return c.Name == call.Tool }) {
				unseen = fmt.Errorf("%s, and the agent called %s: correct the name, or list that call under calls",
					unknown, call.Tool)
			}
		}
	}
	return warnings, unseen
}

// misfit names a key or a value of an input that a JSON Schema rules out. path leads to the value.
func misfit(path string, value, schema gjson.Result) string {
	wanted, choices, given := schema.Get("type").Str, schema.Get("enum"), text.Clip(value.Raw, 40)
	isChosen := func(choice gjson.Result) bool { return choice.String() == value.String() }
	switch {
	case value.Type == gjson.Null:
	case wanted != "" && !text.Listed(typesOf(value), wanted):
		return fmt.Sprintf("wants the type %s for %s, not %s", wanted, path, given)
	case choices.IsArray() && !slices.ContainsFunc(choices.Array(), isChosen):
		return fmt.Sprintf("wants one of %s for %s, not %s", text.Clip(choices.Get("@ugly").Raw, 120), path, given)
	case value.IsArray():
		for _, item := range value.Array() {
			if problem := misfit(path+"[]", item, schema.Get("items")); problem != "" {
				return problem
			}
		}
	case value.IsObject():
		known, more := schema.Get("properties").Map(), schema.Get("additionalProperties")
		for key, item := range value.ForEach {
			inner := strings.TrimPrefix(path+"."+text.Clip(key.Str, 60), ".")
			if len(known) > 0 && !known[key.Str].Exists() && !more.Bool() && !more.IsObject() {
				return "has no key " + inner
			} else if problem := misfit(inner, item, known[key.Str]); problem != "" {
				return problem
			}
		}
	}
	return ""
}

// typesOf lists the types of JSON Schema that a value may have.
func typesOf(value gjson.Result) string {
	if value.IsArray() {
		return "array"
	}
	return map[gjson.Type]string{
		gjson.String: "string", gjson.Number: "number integer", gjson.True: "boolean", gjson.False: "boolean",
		gjson.JSON: "object",
	}[value.Type]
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
