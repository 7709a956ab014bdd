package windows

import (
	"slices"
	"strings"
)

// A reader cuts PowerShell text into tokens.
type reader struct {
	text      string
	at, depth int
	// arrays holds the variables that were given a list.
	arrays map[string]bool
}

type tokenKind int

const (
	bare     tokenKind = iota // a word without quotes
	quoted                    // a string
	variable                  // $name alone; text is the name
	group                     // ( ), $( ) or @( )
	block                     // { }
)

type token struct {
	kind tokenKind
	text string
	// shell is the token as a shell word, or a block's statements.
	shell string
	// inner is a group's statements, and list its items if it only lists values.
	inner string
	list  []token
}

type ending int

const (
	endOfStatement ending = iota
	endOfStage
	endOfBlock
)

func (r *reader) skip(prefix string) bool {
	if !strings.HasPrefix(r.text[r.at:], prefix) {
		return false
	}
	r.at += len(prefix)
	return true
}

// until returns the text up to a mark, and moves past the mark.
func (r *reader) until(mark string) string {
	text, _, _ := strings.Cut(r.text[r.at:], mark)
	r.at = min(r.at+len(text)+len(mark), len(r.text))
	return text
}

// tokens reads one statement, or one stage of a pipeline.
func (r *reader) tokens(closer byte) (tokens []token, end ending) {
	for r.at < len(r.text) {
		switch c := r.text[r.at]; {
		case r.skip(" "), r.skip("\t"), r.skip("`\n"):
		case r.skip("<#"):
			r.until("#>")
		case c == '#':
			r.until("\n")
			return tokens, endOfStatement
		case r.skip("&&"), r.skip("||"), r.skip(";"), r.skip("\n"), r.skip("\r"):
			return tokens, endOfStatement
		case r.skip("|"):
			return tokens, endOfStage
		case c == ')' || c == '}':
			if r.at++; closer != 0 {
				return tokens, endOfBlock
			}
		case r.skip("{"), r.skip("@{"):
			tokens = append(tokens, token{kind: block, shell: r.statements('}')})
		case r.skip("("), r.skip("@("):
			tokens = append(tokens, r.group())
		case c == ',' || c == '&' || c == '=' && len(tokens) == 1:
			r.at++
			tokens = append(tokens, token{text: string(c), shell: quote(string(c))})
		case c == '>' || r.skip("2>&1") || strings.HasPrefix(r.text[r.at:], "2>") ||
			strings.HasPrefix(r.text[r.at:], "*>"):
			tokens = append(tokens, r.redirection(c == '>'))
		default:
			tokens = append(tokens, r.word(len(tokens) == 0))
		}
	}
	return tokens, endOfBlock
}

func (r *reader) redirection(ofOutput bool) token {
	operator := "2>"
	if ofOutput {
		operator = ">>"
	} else if strings.HasSuffix(r.text[:r.at], "2>&1") {
		return token{kind: quoted, shell: "2>&1"}
	}
	r.at++
	r.skip(">")
	return token{kind: quoted, shell: operator}
}

func (r *reader) group() token {
	start := r.at
	t := token{kind: group, inner: r.statements(')')}
	t.shell = `"$( ` + t.inner + `)"`
	if source := r.text[start:max(start, r.at-1)]; !strings.ContainsAny(source, "({|;") {
		inner := reader{text: strings.ReplaceAll(source, "\n", " "), arrays: r.arrays}
		items, _ := inner.tokens(0)
		if len(items) > 0 && !slices.ContainsFunc(items,
			func(item token) bool { return item.kind == bare && item.text != "," }) {
			t.list = items
		}
	}
	return t
}

// word reads adjacent bare text, strings and variables as one token.
func (r *reader) word(first bool) token {
	var t token
	var text, shell strings.Builder
	parts := 0
	for ; r.at < len(r.text); parts++ {
		c := r.text[r.at]
		if parts > 0 && (strings.IndexByte(" \t\r\n;|&,(){}>", c) >= 0 || c == '=' && first && t.kind == variable) {
			break
		}
		switch {
		case r.skip("@'"):
			t.kind = quoted
			shell.WriteString(quote(r.until("\n'@")))
		case r.skip(`@"`):
			t.kind = quoted
			shell.WriteString(r.expandable("\n\"@"))
		case r.skip("'"):
			t.kind = quoted
			shell.WriteString(quote(asPath(r.until("'"))))
		case r.skip(`"`):
			t.kind = quoted
			shell.WriteString(r.expandable(`"`))
		case c == '$' || c == '@' && parts == 0 && nameLength(r.text[r.at+1:]) > 0:
			name, expansion := r.variable()
			if shell.WriteString(expansion); parts == 0 {
				t.kind = variable
				text.WriteString(name)
			}
		default:
			if c == '`' && r.at+1 < len(r.text) {
				r.at++
			}
			end := r.at + 1
			for end < len(r.text) && strings.IndexByte(" \t\r\n;|&,(){}>'\"$`", r.text[end]) < 0 {
				end++
			}
			text.WriteString(r.text[r.at:end])
			shell.WriteString(quote(asPath(r.text[r.at:end])))
			r.at = end
		}
	}
	t.text, t.shell = text.String(), shell.String()
	return t
}

func asPath(s string) string { return strings.ReplaceAll(s, `\`, "/") }

// variable reads $name, $env:NAME or $( ), and returns the shell's form of it.
func (r *reader) variable() (name, expansion string) {
	splat := r.text[r.at] == '@'
	if r.at++; r.skip("(") {
		return "", `"$( ` + r.statements(')') + `)"`
	}
	braced := r.skip("{")
	inEnv := len(r.text) > r.at+4 && strings.EqualFold(r.text[r.at:r.at+4], "env:")
	if inEnv {
		r.at += 4
	}
	end := r.at + nameLength(r.text[r.at:])
	name, r.at = strings.ToLower(r.text[r.at:end]), end
	if braced {
		r.until("}")
	}
	switch {
	case !isName(name):
		return "", `"$?"`
	case inEnv:
		return "env:" + name, `"$` + strings.ToUpper(name) + `"`
	case name == "home" || name == "pwd":
		return name, `"$` + strings.ToUpper(name) + `"`
	case name == "psscriptroot":
		return name, `"$(dirname "$0")"`
	case name == "args" && !r.arrays[name]:
		return name, `"$@"`
	case splat || r.arrays[name]:
		return name, `"${` + name + `[@]}"`
	}
	return name, `"$` + name + `"`
}

// expandable reads a string in double quotes.
func (r *reader) expandable(closer string) string {
	var out, literal strings.Builder
	flush := func() {
		out.WriteString(quote(asPath(literal.String())))
		literal.Reset()
	}
	for r.at < len(r.text) && !r.skip(closer) {
		switch c := r.text[r.at]; {
		case r.skip("`n"):
			literal.WriteByte('\n')
		case c == '`' && r.at+1 < len(r.text):
			literal.WriteByte(r.text[r.at+1])
			r.at += 2
		case c == '$':
			flush()
			_, expansion := r.variable()
			out.WriteString(expansion)
		default:
			literal.WriteByte(c)
			r.at++
		}
	}
	flush()
	return out.String()
}
