package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/text"
)

// The keys of each object. The schema lists the same.
var (
	fileKeys    = [...]string{"$schema", "version", "rules", "release"}
	ruleKeys    = [...]string{"name", "program", "args", "unless", "decision", "why", "hit", "miss"}
	releaseKeys = [...]string{"suites"}
)

// Parse reads a file's content. Comments and trailing commas are accepted, and
// keys and decisions in any letter case.
func Parse(path string, data []byte) *File {
	p := parser{file: &File{Path: path}, line: 1}
	if !gjson.ValidBytes(data) {
		written := string(data)
		data = pretty.Spec(data) // it blanks them out, so every offset stays
		if problem, damaged := syntaxProblem(data); damaged {
			// The damage may have made a comment of rules, or a comment may stand between a key and its value.
			problem.Programs = programsIn(string(data) + "\n" + written)
			p.file.Problems = []Problem{problem}
			return p.file
		}
	}
	p.source = string(data)
	p.whole(gjson.Parse(p.source))
	return p.file
}

func syntaxProblem(data []byte) (Problem, bool) {
	syntax, damaged := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if !damaged {
		return Problem{}, false
	}
	source := string(data)
	before := strings.TrimRight(source[:max(syntax.Offset-1, 0)], " \t\r\n")
	if int(syntax.Offset) < len(source) {
		before = source[:syntax.Offset-1]
	}
	message := "this is not valid JSON: " + syntax.Error()
	switch wrong, size := utf8.DecodeRuneInString(source[max(syntax.Offset-1, 0):]); {
	case strings.Contains(source, "\x00"):
		message = "this is not UTF-8 text: save the file as UTF-8"
	case size > 1: // the library would show its first byte
		message = fmt.Sprintf("this is not valid JSON: type a plain quote or space in place of %q", wrong)
	}
	return Problem{Line: 1 + strings.Count(before, "\n"), Message: message}, true
}

// A parser walks valid JSON, and notes the line of each rule and problem.
type parser struct {
	file   *File
	source string
	// line is the number of the line that holds offset.
	offset, line int
	// faults counts the problems, of which the file lists only the first.
	faults int
	// newer is set once the file is known to be of a later format.
	newer *Problem
}

func (p *parser) lineOf(value gjson.Result) int {
	if value.Index < p.offset {
		p.offset, p.line = 0, 1
	}
	p.line += strings.Count(p.source[p.offset:value.Index], "\n")
	p.offset = value.Index
	return p.line
}

func (p *parser) wrong(value gjson.Result, format string, args ...any) {
	const maxProblems = 100
	if len(p.file.Problems) < maxProblems {
		p.file.Problems = append(p.file.Problems, Problem{Line: p.lineOf(value), Message: fmt.Sprintf(format, args...)})
	}
	p.faults++
}

// lose notes that the rules in a value were not read, because of the last problem.
func (p *parser) lose(value gjson.Result) {
	last := &p.file.Problems[len(p.file.Problems)-1]
	last.Programs = append(last.Programs, programsIn(value.Raw)...)
}

func (p *parser) whole(root gjson.Result) {
	p.object(root, "the file", fileKeys[:], func(key string, value gjson.Result) {
		switch key {
		case "version":
			p.version(value)
		case "rules":
			p.rules(value)
		case "release":
			p.object(value, `"release"`, releaseKeys[:], func(key string, value gjson.Result) {
				p.file.Suites = p.list(key, value)
			})
		}
	})
	if p.newer != nil { // its rules may mean something else, and its other problems are not known to be any
		p.newer.Programs = programsIn(root.Raw)
		*p.file = File{Path: p.file.Path, Problems: []Problem{*p.newer}}
	}
}

func (p *parser) version(value gjson.Result) {
	switch {
	case value.Float() > version:
		const format = "the file has version %d, and this release reads version %d: update the plugin"
		p.newer = &Problem{Line: p.lineOf(value), Message: fmt.Sprintf(format, value.Int(), version)}
	case value.Type != gjson.Number || value.Num != version:
		p.wrong(value, `"version" must be the number %d`, version)
	}
}

func (p *parser) rules(list gjson.Result) {
	if !list.IsArray() {
		p.wrong(list, `"rules" must be a list, in [ ]`)
		p.lose(list)
		return
	}
	for _, value := range list.ForEach {
		faults := p.faults
		if rule := p.rule(value); p.faults == faults {
			p.file.Rules = append(p.file.Rules, rule)
		} else {
			p.lose(value)
		}
	}
}

func (p *parser) rule(object gjson.Result) Rule {
	rule, decision, faults := Rule{Line: p.lineOf(object)}, gjson.Result{}, p.faults
	p.object(object, "a rule", ruleKeys[:], func(key string, value gjson.Result) {
		switch key {
		case "name":
			rule.Name = p.text(key, value)
		case "program":
			rule.Program = strings.TrimFunc(p.text(key, value), isInvisible)
			if strings.ContainsAny(rule.Program, " \t*?|,") {
				p.wrong(value, `"program" must be the name of one program, with no pattern: its arguments go in "args"`)
			}
		case "args":
			rule.Args = p.list(key, value)
		case "unless":
			rule.Unless = p.list(key, value)
		case "decision":
			decision = value
		case "why":
			rule.Why = p.text(key, value)
		case "hit":
			rule.Hit = p.list(key, value)
		case "miss":
			rule.Miss = p.list(key, value)
		}
	})
	if rule.Name == "" {
		rule.Name = rule.Program
	}
	switch rule.Deny = strings.EqualFold(decision.Str, "deny"); {
	case decision.Exists() && !rule.Deny && !strings.EqualFold(decision.Str, "ask"):
		p.wrong(decision, `"decision" must be "ask" or "deny": a rule can only tighten`)
	case p.faults > faults: // a key that is missing is likely the one that was misspelt
	case rule.Program == "":
		p.wrong(object, `the rule has no "program"`)
	case !decision.Exists():
		p.wrong(object, `the rule has no "decision", which is "ask" or "deny"`)
	case len(rule.Args) > 0 && rule.Args[0] == rule.Program:
		p.wrong(object, `"args" must start after the program's name`)
	case slices.ContainsFunc(rule.Args, startsWithDash):
		p.wrong(object, `an option in "args" starts with a typographic dash: type - or --`)
	}
	return rule
}

func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

// startsWithDash reports whether a word starts with what a word processor makes of - or --.
func startsWithDash(word string) bool {
	return strings.HasPrefix(word, "–") || strings.HasPrefix(word, "—")
}

// object calls field for each of the known keys that an object has.
func (p *parser) object(object gjson.Result, what string, known []string, field func(string, gjson.Result)) {
	if !object.IsObject() {
		p.wrong(object, "%s must be an object, in { }", what)
		p.lose(object)
		return
	}
	var seen uint
	for key, value := range object.ForEach {
		at := slices.Index(known, key.Str)
		if at < 0 {
			at = slices.Index(known, strings.ToLower(key.Str))
		}
		if at < 0 {
			p.unknownKey(key, what, known)
			if value.Type == gjson.JSON && strings.Contains(value.Raw, "{") {
				p.lose(value)
			}
			continue
		}
		if seen&(1<<at) != 0 {
			p.wrong(key, "%s has %q twice", what, known[at])
		}
		seen |= 1 << at
		field(known[at], value)
	}
}

func (p *parser) unknownKey(key gjson.Result, what string, known []string) {
	advice := "its keys are " + strings.Join(known, ", ")
	if nearest, ok := text.Nearest(key.Str, known); ok {
		advice = fmt.Sprintf("write %q", nearest)
	}
	p.wrong(key, "%s has the unknown key %q: %s", what, text.Brief(key.Str, 24), advice)
}

func (p *parser) text(key string, value gjson.Result) string {
	if value.Type != gjson.String {
		p.wrong(value, "%q must be text, in double quotes", key)
	}
	return value.Str
}

func (p *parser) list(key string, list gjson.Result) []string {
	if !list.IsArray() {
		p.wrong(list, `%q must be a list, such as ["one", "two"]`, key)
		return nil
	}
	var words []string
	for _, item := range list.ForEach {
		if item.Type != gjson.String || item.Str == "" {
			p.wrong(item, "each entry of %q must be text, in double quotes, and not empty", key)
		}
		words = append(words, item.Str)
	}
	return words
}
