package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"lua-agent-builder/lib/text"
)

// LongestText is far above the length of an id, a name or a time.
const LongestText = 256

// A Parameter is one argument of a tool: one of Choices, a whole number from 1 to Most, or else text.
type Parameter struct {
	Name, Description string
	Required          bool
	Choices           []string
	Most              int
}

var agentParameter = Parameter{Name: "agentId", Description: "The agent's id. Defaults to the project's agent."}

// Expects says which values the parameter takes.
func (p Parameter) Expects() string {
	switch {
	case p.Choices != nil:
		return "one of " + strings.Join(p.Choices, ", ")
	case p.Most > 0:
		return fmt.Sprintf("a whole number from 1 to %d", p.Most)
	}
	return fmt.Sprintf("text of at most %d characters", LongestText)
}

func (p Parameter) takes(value any) bool {
	if n, ok := value.(float64); ok {
		return n == math.Trunc(n) && 1 <= n && n <= float64(p.Most)
	}
	s, ok := value.(string)
	isChoice := p.Choices == nil || slices.Contains(p.Choices, s)
	return ok && p.Most == 0 && isChoice && utf8.RuneCountInString(s) <= LongestText
}

// check returns the arguments if they fit the parameters. Models write null or
// "" for an argument that they mean to leave out, so those are dropped.
func check(ps []Parameter, arguments json.RawMessage) (json.RawMessage, error) {
	var given map[string]any
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return nil, invalid("the arguments must be an object.")
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil || value == "" })

	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = p.Name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			taken := cmp.Or(strings.Join(names, ", "), "none")
			return nil, invalid("there is no argument %q. The tool takes: %s.", text.Clip(name, longestEcho), taken)
		}
	}
	for _, p := range ps {
		if value, isGiven := given[p.Name]; (isGiven || p.Required) && !p.takes(value) {
			return nil, invalid("%s must be %s.", p.Name, p.Expects())
		}
	}
	return json.Marshal(given)
}
