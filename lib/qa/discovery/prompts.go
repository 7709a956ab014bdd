package discovery

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

// A prompt is a persona or a skill's context, and where its owner is declared.
type prompt struct {
	text  string
	owner Evidence
}

var (
	// listItem matches what starts a line that does not continue the one before.
	listItem        = text.Pattern(`^(?:[-*•#>]+|\d+[.)])\s*`)
	sentencePattern = text.Pattern(`(?:[^.!?]|[.!?]\S)+[.!?]?`)
	// neverPattern matches an order, and not a description such as "if you don't know".
	neverPattern = text.Pattern(`(?i)(?:^(?:you |please )?|[,;:—–-] (?:but |and |so )?)(?:never|do not|don['’]t|` +
		`under no circumstances|refuse to)\b|\b(?:must|may|should|shall) (?:not|never)\b`)
	escalationPattern = text.Pattern(`(?i)\b(?:escalat\w+|approv\w+|hand(?:s|ed)? ?(?:it |them )?(?:over|off)|` +
		`sign-?off|supervisor|to a (?:human|manager|person))\b`)
	hostPattern     = text.Pattern(`(?i)\bhttps?://(?:[^\s/@]+@)?((?:[a-z0-9-]+\.)+[a-z]{2,})`)
	identityPattern = text.Pattern(`(?i)e_?mail|phone|mobile|ssn|passport|date_?of_?birth|^dob$|` +
		`(?:user|customer|account|member|patient|employee|client)_?(?:id|name|number)`)
)

// A sentence is whole, even if the prompt wraps it. start is its beginning as the source has it.
type sentence struct{ text, start string }

// sentencesOf joins wrapped lines, and gives each item under a heading such as "Never:" that heading.
func sentencesOf(prompt string) (all []sentence) {
	var blocks []string
	open := false
	for line := range strings.Lines(prompt) {
		if line = strings.TrimSpace(line); open && line != "" && !listItem().MatchString(line) {
			blocks[len(blocks)-1] += "\n" + line
		} else if line != "" {
			blocks = append(blocks, line)
		}
		open = line != "" && line[0] != '#' && !strings.HasSuffix(strings.TrimRight(line, "*"), ":")
	}
	heading := ""
	for _, block := range blocks {
		isItem, words := listItem().MatchString(block), strings.ReplaceAll(listItem().ReplaceAllString(block, ""), "**",
			"")
		if block[0] == '#' || strings.HasSuffix(words, ":") {
			if heading = ""; neverPattern().MatchString(words) {
				heading = strings.TrimSuffix(text.Line(words), ":") + ": "
			}
			continue
		}
		if !isItem {
			heading = ""
		}
		for _, found := range sentencePattern().FindAllString(words, -1) {
			start, _, _ := strings.Cut(strings.TrimSpace(found), "\n")
			all = append(all, sentence{heading + text.Line(found), start})
		}
	}
	return all
}

// readPrompts adds the rules and the link hosts that the prompts hold.
func (m *Model) readPrompts(prompts []prompt, code sources) {
	manifest, _ := code.read(project.OutputDir + "/manifest.json") // it has just been loaded
	files := gjson.GetBytes(manifest, `projectFiles.#(type=="source")#.relativePath`).Array()
	add := func(rules *[]Evidence, s sentence, at Evidence) {
		// A sentence that is put together at run time keeps its owner's line.
		for _, file := range append([]gjson.Result{{Str: at.File}}, files...) {
			if line, ok := code.find(file.Str, 1,
				func(line string) bool { return strings.Contains(line, s.start) }); ok {
				at = line
				break
			}
		}
		if at.Text = s.text; !slices.ContainsFunc(*rules, func(rule Evidence) bool { return rule.Text == s.text }) {
			*rules = append(*rules, at)
		}
	}
	for _, p := range prompts {
		m.LinkHosts = append(m.LinkHosts, hostsIn(p.text)...)
		for _, s := range sentencesOf(p.text) {
			if neverPattern().MatchString(s.text) {
				add(&m.Agent.MustNever, s, p.owner)
			}
			if escalationPattern().MatchString(s.text) {
				add(&m.Agent.Escalations, s, p.owner)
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
