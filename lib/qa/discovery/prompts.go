package discovery

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/text"
)

// A prompt is a persona or a skill's context, and where its owner is declared.
type prompt struct {
	text  string
	owner Evidence
	code  reach
}

// locate finds one of the prompt's sentences in the source. A sentence that is
// put together at run time gets its owner's line.
func (p prompt) locate(sentence string) Evidence {
	for _, s := range p.code.spans {
		for _, t := range s.tokens() {
			if before, _, found := strings.Cut(t.text, sentence); found && t.quoted {
				return Evidence{s.file.path, t.line + strings.Count(before, "\n"), sentence}
			}
		}
	}
	return Evidence{p.owner.File, p.owner.Line, sentence}
}

var (
	sentencePattern = text.Pattern(`(?:[^.!?\n]|[.!?]\S)+[.!?]?`)
	neverPattern    = text.Pattern(
		`(?i)\b(?:never|must not|may not|do not|don['’]t|under no circumstances|refuse to)\b`)
	escalationPattern = text.Pattern(
		`(?i)\b(?:escalat\w+|approv\w+|hand(?:s|ed)? ?(?:it |them )?(?:over|off)|` +
			`sign-?off|supervisor|to a (?:human|manager|person))\b`)
	hostPattern     = text.Pattern(`(?i)\bhttps?://(?:[^\s/@]+@)?((?:[a-z0-9-]+\.)+[a-z]{2,})`)
	identityPattern = text.Pattern(
		`(?i)e_?mail|phone|mobile|ssn|passport|date_?of_?birth|^dob$|` +
			`(?:user|customer|account|member|patient|employee|client)_?(?:id|name|number)`)
	featurePattern = text.Pattern(`(?m)^\s*Name: (\S+)\s+Status: (Active|Inactive)`)
)

// readPrompts adds the rules and the link hosts that the prompts hold.
func (m *Model) readPrompts(prompts []prompt) {
	for _, p := range prompts {
		m.LinkHosts = append(m.LinkHosts, hostsIn(p.text)...)
		for _, sentence := range sentencePattern().FindAllString(p.text, -1) {
			sentence = strings.Trim(sentence, " \t\r-*#")
			if neverPattern().MatchString(sentence) {
				m.Agent.MustNever = append(m.Agent.MustNever, p.locate(sentence))
			}
			if escalationPattern().MatchString(sentence) {
				m.Agent.Escalations = append(m.Agent.Escalations, p.locate(sentence))
			}
		}
	}
	slices.Sort(m.LinkHosts)
	m.LinkHosts = slices.Compact(m.LinkHosts)
}

func hostsIn(text string) []string {
	var hosts []string
	for _, match := range hostPattern().FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, strings.ToLower(match[1]))
	}
	return hosts
}

// identityFields returns the dotted paths of a schema's fields that name a person or an account.
func identityFields(schema json.RawMessage) []string {
	var fields []string
	var walk func(prefix string, schema gjson.Result)
	walk = func(prefix string, schema gjson.Result) {
		if items := schema.Get("items"); items.IsObject() {
			walk(prefix, items)
		}
		for name, field := range schema.Get("properties").ForEach {
			if identityPattern().MatchString(name.Str) || field.Get("format").Str == "email" {
				fields = append(fields, prefix+name.Str)
			}
			walk(prefix+name.Str+".", field)
		}
	}
	walk("", gjson.ParseBytes(schema))
	return fields
}

// ParseMemory reads the output of `lua features list`.
func ParseMemory(featureList string) Memory {
	memory := Memory{State: MemoryUnknown}
	for _, match := range featurePattern().FindAllStringSubmatch(featureList, -1) {
		name, active := match[1], match[2] == "Active"
		switch {
		case !strings.Contains(strings.ToLower(name), "memory"):
		case active:
			memory.State = MemoryOn
			memory.Features = append(memory.Features, name)
		case memory.State == MemoryUnknown:
			// Memory is on by default, so only a listed feature shows that it is off.
			memory.State = MemoryOff
		}
	}
	return memory
}
