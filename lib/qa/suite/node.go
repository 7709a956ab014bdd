package suite

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/text"
)

// The suite is read from YAML's nodes, and not decoded into structs. That gives
// every mistake its line, and keeps text as it was typed: 007 is not 7.

// The limits on a suite once its aliases are spelt out.
const (
	maxExpanded = 4 * maxFile
	maxDepth    = 64
)

// A parser notes each mistake and goes on, so that one run shows them all.
type parser struct {
	mistakes []Mistake
	labels   map[[2]string]int
	// size is what bounded has measured so far.
	size int
}

// A reader reads the value of one key, and fields holds one for each key of a mapping.
type (
	reader func(*yaml.Node)
	fields map[string]reader
)

func (p *parser) fail(at *yaml.Node, format string, args ...any) {
	p.mistakes = append(p.mistakes, Mistake{at.Line, text.Line(fmt.Sprintf(format, args...))})
}

// bounded refuses a document that aliases or cases make endless or huge.
func (p *parser) bounded(root *yaml.Node) bool {
	var walk func(n *yaml.Node, depth int) bool
	walk = func(n *yaml.Node, depth int) bool {
		n = resolved(n)
		if p.size += 4 + len(n.Value); p.size > maxExpanded || depth > maxDepth {
			p.fail(n, "with its aliases spelt out, the suite is larger than %d MB or nested more than %d deep",
				maxExpanded>>20, maxDepth)
			return false
		}
		return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !walk(child, depth+1) })
	}
	return walk(root, 0)
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// each returns the items of a list. Any other value is a list of itself.
func each(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	items := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = resolved(item)
	}
	return items
}

// pairs yields a mapping's keys and values, and then those that it merges in with << and does not have.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		var merged []*yaml.Node
		seen := map[string]bool{}
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			key, value := resolved(n.Content[i]), resolved(n.Content[i+1])
			isMerge := key.ShortTag() == "!!merge" && !slices.ContainsFunc(each(value), func(m *yaml.Node) bool {
				return m.Kind != yaml.MappingNode
			})
			if seen[key.Value] = true; isMerge {
				merged = append(merged, each(value)...)
			} else if !yield(key, value) {
				return
			}
		}
		for _, other := range merged {
			for key, value := range pairs(other) {
				if !seen[key.Value] && !yield(key, value) {
					return
				}
				seen[key.Value] = true
			}
		}
	}
}

// object reads a mapping, and returns the values that it had. An unknown key is
// a mistake, since a misspelt assertion would be one that cannot fail.
func (p *parser) object(n *yaml.Node, what string, known fields, required ...string) map[string]*yaml.Node {
	names := slices.Sorted(maps.Keys(known))
	if n.Kind != yaml.MappingNode {
		p.fail(n, "%s must have keys, from: %s", what, strings.Join(names, ", "))
		return nil
	}
	seen, strange := map[string]*yaml.Node{}, false
	for key, value := range pairs(n) {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key.Value) })
		switch strange = strange || i < 0; {
		case i < 0 && n.Style == yaml.FlowStyle && isNull(value):
			p.fail(key, "%q was read as a key: %s", text.Clip(key.Value, 40), strayKeyHint(key))
		case i < 0:
			p.fail(key, "%s has no key %q; it has %s", what, text.Clip(key.Value, 40), strings.Join(names, ", "))
		case seen[names[i]] != nil:
			p.fail(key, "%s stands twice: write it once, with a list if it has several values", names[i])
		default:
			seen[names[i]] = value
			known[names[i]](value)
		}
	}
	for _, name := range required {
		if seen[name] == nil && !strange { // or it is the misspelt key
			p.fail(n, "%s needs the key %s", what, name)
		}
	}
	return seen
}

// strayKeyHint explains a key without a value inside { }.
func strayKeyHint(key *yaml.Node) string {
	if strings.Contains(key.Value, ":") {
		return "put a space after the colon"
	}
	return "inside { }, put quotes around a text that has a comma"
}

func listOf[T any](p *parser, into *[]T, item func(*yaml.Node) T) reader {
	return func(n *yaml.Node) {
		switch {
		case n.Kind == yaml.SequenceNode:
			for _, child := range each(n) {
				*into = append(*into, item(child))
			}
		case !isNull(n):
			p.fail(n, "this must be a list: start each item with `- `")
		}
	}
}

// numberSign matches a comment such as #17 or #A-17, which is more likely the end of a text.
var numberSign = text.Pattern(`^#\S*\d`)

// cutShort notes a text without quotes that YAML ended at a number sign.
func (p *parser) cutShort(n *yaml.Node) bool {
	cut := n.Style == 0 && n.ShortTag() == "!!str" && numberSign().MatchString(n.LineComment)
	if cut {
		p.fail(n, "YAML reads %q as a comment: put quotes around the text, or a space after the #",
			text.Clip(n.LineComment, 40))
	}
	return cut
}

func (p *parser) text(into *string) reader {
	return func(n *yaml.Node) {
		switch {
		case p.cutShort(n):
		case n.Kind != yaml.ScalarNode:
			p.fail(n, "this must be a text: put quotes around one that has a colon or a bracket")
		case strings.TrimSpace(n.Value) == "":
			p.fail(n, "the text is empty: put quotes around one that starts with #, ! or &")
		case n.Style&yaml.TaggedStyle != 0 && n.ShortTag() != "!!str":
			p.fail(n, "YAML reads a word that starts with ! as a tag: put quotes around the text")
		case n.Style == yaml.LiteralStyle, n.Style == yaml.FoldedStyle:
			*into = strings.TrimRight(n.Value, "\n") // the block's end is no part of what is said or expected
		default:
			*into = n.Value
		}
	}
}

func (p *parser) texts(into *[]string) reader { return oneOrMore(into, p.text) }
func (p *parser) names(into *[]string) reader { return oneOrMore(into, p.name) }

func oneOrMore(into *[]string, one func(*string) reader) reader {
	return func(n *yaml.Node) {
		for _, item := range each(n) {
			var value string
			one(&value)(item)
			*into = append(*into, value)
		}
	}
}

// name reads the name of a tool or a step. With a comma it is none, and so would never be called or reached.
func (p *parser) name(into *string) reader {
	return func(n *yaml.Node) {
		if p.text(into)(n); strings.Contains(n.Value, ",") {
			p.fail(n, "put several names in brackets, such as [a, b]")
		}
	}
}

// slashed matches a pattern as JavaScript writes it.
var slashed = text.Pattern(`^/.+/[gimsu]*$`)

func (p *parser) patterns(into *[]*regexp.Regexp) reader {
	return func(n *yaml.Node) {
		for _, item := range each(n) {
			var text string
			p.text(&text)(item)
			pattern, err := regexp.Compile(text)
			switch {
			case err != nil:
				p.fail(item, "the pattern is not in RE2 syntax: %s",
					strings.TrimPrefix(err.Error(), "error parsing regexp: "))
			case slashed().MatchString(text):
				p.fail(item, "a pattern has no slashes around it: "+
					"start it with (?i) to ignore case, or with [/] to match a slash")
			case strings.Contains(text, "\b"):
				p.fail(item, `inside double quotes \b is a backspace: put single quotes around the pattern`)
			}
			*into = append(*into, pattern)
		}
	}
}

func (p *parser) number(into *int, least, most int) reader {
	return func(n *yaml.Node) {
		if number, err := strconv.Atoi(n.Value); err == nil && least <= number && number <= most {
			*into = number
		} else {
			p.fail(n, "this must be a whole number from %d to %d", least, most)
		}
	}
}

func (p *parser) flag(into *bool) reader {
	return func(n *yaml.Node) {
		if isNull(n) || n.Decode(into) != nil {
			p.fail(n, "this must be true or false")
		}
	}
}

func (p *parser) duration(into *time.Duration) reader {
	return func(n *yaml.Node) {
		if *into, _ = time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.Value, " ", ""))); *into <= 0 {
			p.fail(n, "this must be a time with its unit, such as 10s or 1500ms")
		}
	}
}

func (p *parser) input(into *json.RawMessage) reader {
	return func(n *yaml.Node) {
		if n.Kind == yaml.MappingNode {
			*into = p.appendJSON(nil, n)
		} else if !isNull(n) {
			p.fail(n, "the input must have keys and values, such as {name: Ada}")
		}
	}
}

func (p *parser) json(into *json.RawMessage) reader {
	return func(n *yaml.Node) { *into = p.appendJSON(nil, n) }
}

func (p *parser) values(into *map[string]json.RawMessage) reader {
	return func(n *yaml.Node) {
		var object json.RawMessage
		if p.input(&object)(n); object != nil {
			_ = json.Unmarshal(object, into) // appendJSON wrote it
		}
	}
}

func (p *parser) appendJSON(out []byte, n *yaml.Node) []byte {
	closing := func(bracket byte) []byte {
		if out[len(out)-1] == ',' {
			out = out[:len(out)-1]
		}
		return append(out, bracket)
	}
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.MappingNode:
		out = append(out, '{')
		seen := map[string]bool{}
		for key, value := range pairs(n) {
			switch {
			case key.Kind != yaml.ScalarNode, seen[key.Value]:
				p.fail(key, "each key must be a text, and stand once")
			case n.Style == yaml.FlowStyle && isNull(value) && value.Value == "":
				p.fail(key, "%q has no value: %s", text.Clip(key.Value, 40), strayKeyHint(key))
			}
			seen[key.Value] = true
			out = append(p.appendJSON(append(appendString(out, key.Value), ':'), value), ',')
		}
		return closing('}')
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range each(n) {
			out = append(p.appendJSON(out, item), ',')
		}
		return closing(']')
	case p.cutShort(n):
	case tag == "!!null":
		return append(out, "null"...)
	case tag == "!!bool", tag == "!!int", tag == "!!float":
		if literal := strings.ToLower(n.Value); json.Valid([]byte(literal)) {
			return append(out, literal...)
		}
		p.fail(n, "%s could be a text or a number: put quotes around it, or write the number plainly",
			text.Clip(n.Value, 40))
	}
	return appendString(out, n.Value)
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out, quoted...)
}
