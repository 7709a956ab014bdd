// Package dotenv reads a .env file the way lua-cli does (dotenv 17.4).
//
// The two must agree on whether a file holds a key, and Go's dotenv libraries
// do not: they reject a whole file for one odd line, and expand $NAME. Here, as
// in lua-cli, a line that is no assignment is skipped and nothing is expanded.
package dotenv

import (
	"strings"
	"unicode"
)

// Parse returns the variables of a file. The last assignment to a name wins.
func Parse(text string) map[string]string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	variables := map[string]string{}
	for text = skipSpace(text); text != ""; text = skipSpace(text) {
		if name, rest, ok := assignment(text); ok {
			variables[name], text = value(rest)
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	return variables
}

// assignment takes `NAME=` or `NAME: `, with or without `export`, off the text.
func assignment(text string) (name, rest string, ok bool) {
	if after, exported := strings.CutPrefix(text, "export"); exported && skipSpace(after) != after {
		if name, rest, ok = nameAndSign(skipSpace(after)); ok {
			return name, rest, true
		}
	}
	return nameAndSign(text)
}

func nameAndSign(text string) (name, rest string, ok bool) {
	rest = strings.TrimLeftFunc(text, isNameRune)
	name = text[:len(text)-len(rest)]
	if after, found := strings.CutPrefix(rest, ":"); found && skipSpace(after) != after {
		return name, strings.TrimPrefix(after, "\n"), name != ""
	}
	rest, found := strings.CutPrefix(skipSpace(rest), "=")
	return name, rest, found && name != ""
}

// value takes a value off the text. What remains of its last line is a comment.
func value(text string) (v, rest string) {
	start := skipSpace(text)
	end := quotedLength(start)
	if end == 0 {
		start = text
		if end = strings.IndexAny(text, "#\n"); end < 0 {
			end = len(text)
		}
	}
	return unquote(strings.TrimFunc(start[:end], isSpace)), start[end:]
}

// quotedLength measures the quoted value that starts the text, or returns 0. It
// may span lines, and closes at the last quote that ends a line, up to and
// including the first quote that has no backslash before it.
func quotedLength(text string) int {
	if text == "" || !isQuote(text[0]) {
		return 0
	}
	length := 0
	for i := 1; i < len(text); i++ {
		if text[i] != text[0] {
			continue
		}
		after := strings.TrimLeftFunc(text[i+1:], func(r rune) bool { return r != '\n' && isSpace(r) })
		if after == "" || after[0] == '\n' || after[0] == '#' {
			length = i + 1
		}
		if text[i-1] != '\\' {
			break
		}
	}
	return length
}

func unquote(v string) string {
	if v == "" || !isQuote(v[0]) {
		return v
	}
	quote := v[0]
	if len(v) > 1 && v[len(v)-1] == quote {
		v = v[1 : len(v)-1]
	}
	if quote == '"' {
		v = strings.ReplaceAll(strings.ReplaceAll(v, `\n`, "\n"), `\r`, "\r")
	}
	return v
}

func skipSpace(text string) string { return strings.TrimLeftFunc(text, isSpace) }

// isSpace counts the byte order mark as space, as JavaScript does.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func isQuote(b byte) bool { return b == '"' || b == '\'' || b == '`' }

func isNameRune(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || r == '_' || r == '.' || r == '-'
}
