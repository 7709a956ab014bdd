package parse

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// repair rewrites the form that made the parser fail into one that means the
// same to a shell. Line numbers stay as they were.
func repair(script Script, zsh bool) (string, bool) {
	at, message := errorAt(script.Err)
	src := script.Text
	at = min(at, len(src))
	if delimiter, ok := strings.CutPrefix(message, "unclosed here-document "); ok {
		return closeHeredoc(src, at, strings.Trim(delimiter, "`'\""))
	}
	start := strings.LastIndexByte(src[:at], '\n') + 1
	end := len(src)
	if n := strings.IndexByte(src[at:], '\n'); n >= 0 {
		end = at + n
	}
	mend := func(line string, ok bool) (string, bool) { return src[:start] + line + src[end:], ok }
	line, column := src[start:end], at-start
	switch {
	case strings.Contains(message, "negate"):
		return mend(dropNegation(line, column))
	case strings.Contains(message, "heredoc words"):
		return quoteDelimiter(src, start+strings.LastIndex(line[:column], "<<"))
	case strings.Contains(message, "inline variables cannot be arrays"):
		return mend(line[:column]+strings.NewReplacer("[", "_", "]", "_").Replace(firstField(line[column:]))+
			line[column+len(firstField(line[column:])):], strings.Contains(firstField(line[column:]), "["))
	}
	if fixed, ok := mend(quoteSubscript(line, column)); ok {
		return fixed, true
	}
	if zsh {
		if fixed, ok := mend(lengthen(line)); ok {
			return fixed, true
		}
	}
	// Bash takes (( for two subshells when it does not close as arithmetic.
	from := len(src) - len(script.Rest)
	if open := strings.LastIndex(src[from:max(from, min(at+3, len(src)))], "(("); open >= 0 {
		return src[:from+open+1] + " " + src[from+open+1:], true
	}
	return "", false
}

func errorAt(err error) (offset int, message string) {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(parseErr.Pos.Offset()), parseErr.Text
	}
	if langErr, ok := errors.AsType[syntax.LangError](err); ok {
		return int(langErr.Pos.Offset()), langErr.Feature
	}
	return 0, ""
}

func firstField(s string) string {
	if end := strings.IndexAny(s, " \t\n;&|<>)"); end >= 0 {
		return s[:end]
	}
	return s
}

// closeHeredoc ends a heredoc where bash does: at "EOF)" inside a
// substitution, or else at the end of the text.
func closeHeredoc(src string, at int, delimiter string) (string, bool) {
	if n := strings.Index(src[at:], "\n"+delimiter+")"); n >= 0 {
		cut := at + n + 1 + len(delimiter)
		return src[:cut] + "\n" + src[cut:], true
	}
	closing := "\n\n" + delimiter + "\n"
	return src + closing, !strings.HasSuffix(src, closing+closing)
}

// quoteSubscript quotes the key in seen[skill:orders], which the parser reads as arithmetic.
func quoteSubscript(line string, column int) (string, bool) {
	open := strings.LastIndexByte(line[:min(column+1, len(line))], '[')
	key, rest, closed := strings.Cut(line[open+1:], "]")
	assigns := strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "+=")
	named := open > 0 && !strings.ContainsAny(line[open-1:open], " \t;&|([$")
	if open < 0 || !closed || !assigns && !named || key == "" || strings.ContainsAny(key, `"'\`) {
		return "", false
	}
	return line[:open] + `["` + key + `"]` + rest, true
}

// dropNegation removes a pair of the negations in "! ! command".
func dropNegation(line string, column int) (string, bool) {
	first := strings.IndexByte(line[column:], '!')
	if first < 0 {
		return "", false
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(line[column+first+1:], " \t"), "!")
	return line[:column+first] + rest, ok
}

// quoteDelimiter renames the delimiter of <<$X, which a shell takes literally.
// The body stays open to expansion.
func quoteDelimiter(src string, operator int) (string, bool) {
	if operator < 0 {
		return "", false
	}
	written := firstField(strings.TrimLeft(src[operator:], "<- \t"))
	if !strings.Contains(written, "$") {
		return "", false
	}
	head := strings.Replace(src[operator:], written, strings.ReplaceAll(written, "$", "_"), 1)
	bare := strings.Trim(written, `"`)
	return src[:operator] + strings.Replace(head, "\n"+bare, "\n"+strings.ReplaceAll(bare, "$", "_"), 1), true
}
