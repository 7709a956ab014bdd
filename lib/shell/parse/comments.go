package parse

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// endComments blanks each backslash that ends a comment. The tree does not keep
// every comment, so one is known as a # that starts a word and is in no literal.
func endComments(script Script) (string, bool) {
	if !mayContinueComment(script.Text) {
		return "", false
	}
	literal := make([]bool, len(script.Text))
	for _, stmt := range script.Stmts {
		Walk(stmt, func(node syntax.Node) bool {
			switch node.(type) {
			case *syntax.Lit, *syntax.SglQuoted:
				for i := int(node.Pos().Offset()); i < min(int(node.End().Offset()), len(literal)); i++ {
					literal[i] = true
				}
			}
			return true
		})
	}
	text, changed, inComment := []byte(script.Text), false, false
	for i, c := range text {
		switch {
		case c == '#' && !literal[i] && (i == 0 || strings.IndexByte(" \t\n;&|()", text[i-1]) >= 0):
			inComment = true
		case c == '\n' && inComment:
			if inComment = false; text[i-1] == '\\' {
				text[i-1], changed = ' ', true
			}
		}
	}
	return string(text), changed
}

// mayContinueComment reports whether a line holds a # and ends in a backslash.
func mayContinueComment(src string) bool {
	for {
		before, after, found := strings.Cut(src, "\\\n")
		if !found {
			return false
		}
		if strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "#") {
			return true
		}
		src = after
	}
}
