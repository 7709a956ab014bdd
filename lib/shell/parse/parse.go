// Package parse reads shell text as bash or zsh would. It stands between the
// analysis and mvdan/sh (v3.14.1), which has no limits of its own, rejects some
// text that shells run, and in two places hides a command without an error: it
// continues a comment that ends in a backslash, and takes CR for a blank.
package parse

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// CR stands for a carriage return in a Script's words.
const CR = "\uE001"

// maxRepairs bounds how often one text is mended and parsed again.
const maxRepairs = 32

// A Script is parsed text.
type Script struct {
	// Text is what was parsed, after any repairs. Positions refer to it.
	Text  string
	Stmts []*syntax.Stmt
	// Err says why the statements end early. A shell runs them all the same.
	Err error
	// Rest is the text from the statement that could not be parsed.
	Rest string
}

// Text parses src. expired is polled during long work.
func Text(src string, zsh bool, expired func() bool) Script {
	src = strings.ReplaceAll(strings.ToValidUTF8(src, "\uFFFD"), "\r", CR)
	variants := [2]syntax.LangVariant{syntax.LangBash, syntax.LangZsh}
	if zsh {
		variants[0], variants[1] = variants[1], variants[0]
	}
	script := mended(src, variants[0], expired)
	if script.Err != nil && !IsLimit(script.Err) {
		// Nothing tells a hook for certain which shell will run the text.
		if other := mended(src, variants[1], expired); other.Err == nil {
			return other
		}
	}
	return script
}

func mended(src string, variant syntax.LangVariant, expired func() bool) Script {
	var script Script
	for range maxRepairs {
		script = once(src, variant, expired)
		if IsLimit(script.Err) {
			return script
		}
		fixed, ok := endComments(script)
		if !ok && script.Err != nil {
			fixed, ok = repair(script, variant == syntax.LangZsh)
		}
		if !ok {
			return script
		}
		src = fixed
	}
	return Script{Text: src, Rest: src, Err: errors.Join(script.Err, errors.New("too many irregular forms"))}
}

func once(src string, variant syntax.LangVariant, expired func() bool) Script {
	script := Script{Text: src}
	parser := syntax.NewParser(syntax.Variant(variant))
	for stmt, err := range parser.StmtsSeq(&guard{text: src, expired: expired}) {
		if err != nil {
			if script.Err == nil {
				script.Err = err
			}
			continue // leaving the loop early makes the parser panic
		}
		script.Stmts = append(script.Stmts, stmt)
	}
	if script.Err != nil {
		script.Rest = src
		if n := len(script.Stmts); n > 0 {
			script.Rest = src[min(int(End(script.Stmts[n-1]).Offset()), len(src)):]
		}
	}
	return script
}

// End returns where a statement ends, or where it starts if a parse error left
// it without an end.
func End(stmt *syntax.Stmt) (end syntax.Pos) {
	defer func() {
		if recover() != nil {
			end = stmt.Pos()
		}
	}()
	return stmt.End()
}
