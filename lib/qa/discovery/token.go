package discovery

import (
	"regexp"
	"strings"

	"lua-agent-builder/lib/text"
)

// A token is a word, a sign or the inside of a string in TypeScript source.
// Comments and regular expressions yield none.
type token struct {
	text   string
	line   int
	quoted bool
	// depth counts the brackets around the token. A bracket is outside itself.
	depth int
}

func (t token) is(text string) bool { return !t.quoted && t.text == text }

func (t token) isWord() bool { return !t.quoted && wordPattern().MatchString(t.text) }

var (
	blankPattern  = text.Pattern(`^(?:[\s\x{FEFF}]+|//.*|/\*(?s:.*?)(?:\*/|$))`)
	wordPattern   = text.Pattern(`^[\pL\d_$]+`)
	stringPattern = text.Pattern(`^(?:'(?:[^'\\\n]|\\(?s:.))*'|"(?:[^"\\\n]|\\(?s:.))*")`)
	regexpPattern = text.Pattern(`^/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`)
)

// tokenize never fails: the text has compiled, and what it misreads costs only
// the precision of an estimate.
func tokenize(text string) []token {
	var tokens []token
	var open []byte // the brackets that are open; a backtick for a template's ${
	line := 1
	for text != "" {
		size := 1
		emit := func(text string, quoted bool) {
			tokens = append(tokens, token{text, line, quoted, len(open)})
		}
		matches := func(pattern *regexp.Regexp) bool {
			match := pattern.FindString(text)
			size = max(len(match), 1)
			return match != ""
		}
		switch c := text[0]; {
		case matches(blankPattern()), c == '/' && valueMayFollow(tokens) && matches(regexpPattern()):
		case matches(wordPattern()):
			emit(text[:size], false)
		case matches(stringPattern()):
			emit(text[1:size-1], true)
		case c == '`', c == '}' && len(open) > 0 && open[len(open)-1] == '`':
			if c == '}' {
				open = open[:len(open)-1]
			}
			literal, end := templatePart(text[1:])
			emit(literal, true)
			if end == "${" {
				open = append(open, '`')
			}
			size = 1 + len(literal) + len(end)
		case c == '(', c == '[', c == '{':
			emit(text[:1], false)
			open = append(open, c)
		case c == ')', c == ']', c == '}':
			open = open[:max(len(open)-1, 0)]
			emit(text[:1], false)
		default:
			emit(text[:1], false)
		}
		line += strings.Count(text[:size], "\n")
		text = text[size:]
	}
	return tokens
}

// templatePart returns a template's text up to its end or its next
// substitution, and the sign that stops it.
func templatePart(text string) (literal, end string) {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '`':
			return text[:i], "`"
		case strings.HasPrefix(text[i:], "${"):
			return text[:i], "${"
		}
	}
	return text, ""
}

// valueMayFollow tells the slash that opens a regular expression from a division.
func valueMayFollow(before []token) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return last.is("return") || !last.quoted && !last.isWord() && !last.is(")") && !last.is("]")
}
