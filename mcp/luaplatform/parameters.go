package luaplatform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// longestText is far above the length of an id, a name or a time.
const longestText = 256

// A parameter is one argument of a tool: one of choices, a whole number from 1
// to most, or else text.
type parameter struct {
	name, description string
	required          bool
	choices           []string
	most              int
}

var agentParameter = parameter{name: "agentId", description: "The agent's id. Defaults to the project's agent."}

func (p parameter) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string", Description: p.description}
	switch {
	case p.choices != nil:
		for _, choice := range p.choices {
			s.Enum = append(s.Enum, choice)
		}
	case p.most > 0:
		s.Type, s.Minimum, s.Maximum = "integer", new(1.0), new(float64(p.most))
	default:
		s.MaxLength = new(longestText)
	}
	return s
}

// expects words the schema, which the validator's own messages do badly.
func (p parameter) expects() string {
	switch {
	case p.choices != nil:
		return "one of " + strings.Join(p.choices, ", ")
	case p.most > 0:
		return fmt.Sprintf("a whole number from 1 to %d", p.most)
	}
	return fmt.Sprintf("text of at most %d characters", longestText)
}

type parameters []parameter

func (ps parameters) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, p := range ps {
		s.Properties[p.name] = p.schema()
		s.PropertyOrder = append(s.PropertyOrder, p.name)
		if p.required {
			s.Required = append(s.Required, p.name)
		}
	}
	return s
}

// check returns the arguments if they fit the parameters. Models write null or
// "" for an argument that they mean to leave out, so those are dropped.
func (ps parameters) check(arguments json.RawMessage) (json.RawMessage, error) {
	var given map[string]any
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return nil, invalid("the arguments must be an object.")
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil || value == "" })

	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = p.name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, invalid("there is no argument %q. The tool takes: %s.", clip(name, longestEcho), cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	for _, p := range ps {
		value, isGiven := given[p.name]
		if !isGiven && !p.required {
			continue
		}
		schema, err := p.schema().Resolve(nil)
		if err != nil {
			return nil, err
		}
		if schema.Validate(value) != nil {
			return nil, invalid("%s must be %s.", p.name, p.expects())
		}
	}
	return json.Marshal(given)
}
