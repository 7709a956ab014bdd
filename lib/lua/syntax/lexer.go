package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lua-agent-builder/lib/lua/number"
)

// A token's kind is its own text for a keyword or a symbol, or else one of these.
const (
	kindName   = "<name>"
	kindNumber = "<number>"
	kindString = "<string>"
	kindEnd    = "<eof>"
)

type token struct {
	kind   string
	text   string // as written
	value  string // of a string
	number float64
	line   int
}

// A lexer is a position in a source whose lines all end in "\n". A copy of it
// serves to look ahead.
type lexer struct {
	rest string
	line int
}

// fail abandons the parse. Parse turns the panic into its error.
func fail(line int, format string, args ...any) {
	panic(&Error{line, fmt.Sprintf(format, args...)})
}

// unsupported rejects what another language, or another Lua, would accept.
func unsupported(line int, what, instead string) {
	fail(line, "%s is not part of this dialect (%s): %s", what, Dialect, instead)
}

func (l *lexer) take(n int) string {
	text := l.rest[:n]
	l.rest = l.rest[n:]
	l.line += strings.Count(text, "\n")
	return text
}

func (l *lexer) takeWhile(accept func(byte) bool) string {
	n := 0
	for n < len(l.rest) && accept(l.rest[n]) {
		n++
	}
	return l.take(n)
}

func (l *lexer) skip(prefix string) bool {
	found := strings.HasPrefix(l.rest, prefix)
	if found {
		l.take(len(prefix))
	}
	return found
}

func isSpace(c byte) bool { return strings.IndexByte(number.Space, c) >= 0 }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isWord(c byte) bool {
	return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= utf8.RuneSelf
}

func (l *lexer) next() token {
	for l.takeWhile(isSpace); l.skip("--"); l.takeWhile(isSpace) {
		if _, long := l.longBracket("comment"); !long {
			l.takeWhile(func(c byte) bool { return c != '\n' })
		}
	}
	start, t := l.rest, token{line: l.line}
	switch {
	case start == "":
		return token{kind: kindEnd, text: kindEnd, line: l.line}
	case isDigit(start[0]), len(start) > 1 && start[0] == '.' && isDigit(start[1]):
		t.kind, t.number = kindNumber, l.numeral()
	case isWord(start[0]):
		t.kind = wordKind(l.word())
	case start[0] == '"', start[0] == '\'':
		t.kind, t.value = kindString, l.quoted()
	default:
		if value, long := l.longBracket("string"); long {
			t.kind, t.value = kindString, value
		} else {
			t.kind = l.symbol()
		}
	}
	t.text = start[:len(start)-len(l.rest)]
	return t
}

// word takes a name in any alphabet. LuaJIT takes every byte beyond ASCII for a
// letter, so that “a”, or a name beside a no-break space, is an unset variable.
func (l *lexer) word() string {
	word := l.takeWhile(isWord)
	for _, r := range word {
		if r >= utf8.RuneSelf && r != utf8.RuneError && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) {
			unsupported(l.line, fmt.Sprintf("%#U outside a string", r), "type plain quotes, spaces and operators")
		}
	}
	return word
}

// wordKind leaves out goto, which stays a legal name as in LuaJIT.
func wordKind(word string) string {
	switch word {
	case "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
		return word
	}
	return kindName
}

func (l *lexer) symbol() string {
	for _, symbol := range [...]string{"...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::", "!=", "&&", "||"} {
		if l.skip(symbol) {
			return symbol
		}
	}
	return l.take(1)
}

func (l *lexer) numeral() float64 {
	exponent, previous := byte('e'), byte(0)
	if len(l.rest) > 1 && l.rest[1]|0x20 == 'x' {
		exponent = 'p'
	}
	text := l.takeWhile(func(c byte) bool {
		signed := (c == '+' || c == '-') && previous|0x20 == exponent
		previous = c
		return isWord(c) || c == '.' || signed
	})
	n, ok := number.Parse(text)
	lower := strings.ToLower(text)
	if digits, binary := strings.CutPrefix(lower, "0b"); binary {
		n, ok = number.ParseBase(digits, 2)
	}
	switch {
	case !ok && (strings.HasSuffix(lower, "ll") || strings.HasSuffix(lower, "i")):
		unsupported(l.line, "the FFI literal "+text, "every number is a 64-bit float")
	case !ok:
		fail(l.line, "malformed number near '%s'", text)
	}
	return n
}

// longBracket reads [[text]] or [=[text]=], if that is what follows.
func (l *lexer) longBracket(what string) (string, bool) {
	inner, opened := strings.CutPrefix(l.rest, "[")
	level := len(inner) - len(strings.TrimLeft(inner, "="))
	if !opened || !strings.HasPrefix(inner[level:], "[") {
		return "", false
	}
	text, _, closed := strings.Cut(inner[level+1:], "]"+inner[:level]+"]")
	if !closed {
		fail(l.line, "unfinished long %s near '<eof>'", what)
	}
	l.take(len(text) + 2*(level+2))
	return strings.TrimPrefix(text, "\n"), true
}

func (l *lexer) quoted() string {
	quote := l.take(1)
	var value []byte
	for {
		value = append(value, l.takeWhile(func(c byte) bool { return c != quote[0] && c != '\\' && c != '\n' })...)
		switch {
		case l.skip(quote):
			return string(value)
		case len(l.rest) > 1 && l.skip(`\`):
			value = l.escape(value)
		default:
			fail(l.line, "unfinished string near '%s%.40s'", quote, value)
		}
	}
}

// escape appends the meaning of what follows a backslash.
func (l *lexer) escape(value []byte) []byte {
	start := l.rest
	if i := strings.IndexByte("abfnrtv\\\"'\n", start[0]); i >= 0 {
		l.take(1)
		return append(value, "\a\b\f\n\r\t\v\\\"'\n"[i])
	}
	switch {
	case l.skip("z"):
		l.takeWhile(isSpace)
		return value
	case len(start) > 2 && l.skip("x"):
		if n, err := strconv.ParseUint(l.take(2), 16, 8); err == nil {
			return append(value, byte(n))
		}
	case l.skip("u{"):
		n, err := strconv.ParseUint(l.takeWhile(isWord), 16, 31)
		if err == nil && l.skip("}") && utf8.ValidRune(rune(n)) {
			return utf8.AppendRune(value, rune(n))
		}
	case isDigit(start[0]):
		digits := 0
		code := l.takeWhile(func(c byte) bool { digits++; return digits <= 3 && isDigit(c) })
		if n, err := strconv.ParseUint(code, 10, 8); err == nil {
			return append(value, byte(n))
		}
	default:
		unsupported(l.line, fmt.Sprintf(`the escape sequence '\%.1s'`, start),
			`patterns escape with %, and a backslash is '\\'`)
	}
	fail(l.line, `invalid escape sequence near '\%s'`, start[:len(start)-len(l.rest)])
	return nil
}
