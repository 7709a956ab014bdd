package spawns

import (
	"strings"

	"lua-agent-builder/lib/shell"
)

type tokenKind uint8

const (
	symbol  tokenKind = iota
	name              // a name, a keyword or a number
	text              // a string
	command           // a string that is run, as in backquotes
	pattern           // a regular expression
)

type token struct {
	kind tokenKind
	// expands is set for a string that may hold expressions.
	expands bool
	// text is a string's content as written, or else the token itself.
	text string
	at   int
	// mate is the index of the bracket that pairs with this one.
	mate int
}

type tokenizer struct {
	language Language
	source   string
	at       int
	tokens   []token
	open     []int
}

func tokenize(language Language, source string, spend func(int)) []token {
	t := tokenizer{language: language, source: source}
	for t.at < len(source) {
		const tokenSize = 48
		spend(tokenSize)
		t.next()
	}
	for _, i := range t.open {
		t.tokens[i].mate = len(t.tokens)
	}
	return t.tokens
}

func (t *tokenizer) emit(kind tokenKind, content string, expands bool, length int) {
	t.tokens = append(t.tokens, token{kind: kind, text: content, expands: expands, at: t.at, mate: len(t.tokens)})
	t.at += length
}

func (t *tokenizer) skipPast(mark string) {
	before, _, _ := strings.Cut(t.source[t.at:], mark)
	t.at = min(t.at+len(before)+len(mark), len(t.source))
}

func (t *tokenizer) next() {
	rest := t.source[t.at:]
	c := rest[0]
	has := func(prefix string) bool { return strings.HasPrefix(rest, prefix) }
	switch {
	case c == ' ' || c == '\t' || c == '\r':
		t.at += len(rest) - len(strings.TrimLeft(rest, " \t\r"))
	case has("\\\n"):
		t.at += 2
	case t.language == JavaScript && has("/*"):
		t.skipPast("*/")
	case t.language == Lua && has("--[["):
		t.skipPast("]]")
	case t.startsComment(rest):
		line, _, _ := strings.Cut(rest, "\n")
		t.at += len(line)
	case t.language == Lua && has("[["):
		content, _, _ := strings.Cut(rest[2:], "]]")
		t.emit(text, content, false, min(len(content)+4, len(rest)))
	case c == '"' || c == '\'' || c == '`':
		t.quoted(0, c != '\'' && (t.language == Perl || t.language == Ruby) || c == '`')
	case c == '/' && t.expectsValue():
		if _, length, ok := delimited(rest, "/", false); ok {
			t.emit(pattern, "", false, length)
		} else {
			t.emit(symbol, "/", false, 1)
		}
	case isNameByte(c) || c == '@' && t.language == Perl || has("%x") || has("%w"):
		t.word(rest)
	default:
		t.symbol(rest)
	}
}

func (t *tokenizer) startsComment(rest string) bool {
	switch t.language {
	case JavaScript:
		return strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "#!")
	case Lua:
		return strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "#!")
	}
	return rest[0] == '#' && (t.at == 0 || t.source[t.at-1] != '$')
}

// expectsValue reports whether a slash here starts a regular expression.
func (t *tokenizer) expectsValue() bool {
	if t.language == Python || t.language == Lua {
		return false
	}
	if len(t.tokens) == 0 {
		return true
	}
	last := t.tokens[len(t.tokens)-1]
	return last.kind == symbol && last.text != ")" && last.text != "]" || last.kind == name &&
		listed("return if unless split grep and or", last.text)
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (t *tokenizer) word(rest string) {
	end := 1
	for end < len(rest) && isNameByte(rest[end]) {
		end++
	}
	word, after := rest[:end], rest[end:]
	switch {
	case after == "":
	case t.language == Python && (after[0] == '"' || after[0] == '\'') &&
		listed("f r b u rb br rf fr", strings.ToLower(word)):
		t.quoted(end, strings.ContainsAny(word, "fF"))
		return
	case (t.language == Perl && listed("q qq qw qx m qr s tr y", word) || t.language == Ruby && word[0] == '%') &&
		strings.IndexByte("({[/|!", after[0]) >= 0:
		t.operator(word, after)
		return
	}
	t.emit(name, word, false, end)
}

// operator reads a quote-like operator, such as qx(...) or s/a/b/.
func (t *tokenizer) operator(word, after string) {
	closer := after[:1]
	if at := strings.Index("({[", closer); at >= 0 {
		closer = ")}]"[at : at+1]
	}
	content, length, _ := delimited(after, closer, true)
	switch word {
	case "qx", "%x":
		t.emit(command, content, true, len(word)+length)
	case "q", "qq":
		t.emit(text, content, word == "qq", len(word)+length)
	case "qw", "%w":
		t.symbol("[")
		for item := range strings.FieldsSeq(content) {
			t.emit(text, item, false, 0)
			t.emit(symbol, ",", false, 0)
		}
		t.symbol("]")
		t.at += len(word) + length - 2
	case "s", "tr", "y":
		if closer == after[:1] {
			_, second, _ := delimited(after[length-1:], closer, true)
			length += second - 1
		}
		fallthrough
	default:
		t.emit(pattern, "", false, len(word)+length)
	}
}

// quoted reads a string that starts after a prefix of the given length.
func (t *tokenizer) quoted(prefix int, expands bool) {
	rest := t.source[t.at+prefix:]
	quote, kind := rest[:1], text
	if triple := strings.Repeat(quote, 3); t.language == Python && strings.HasPrefix(rest, triple) {
		quote = triple
	}
	if quote == "`" && t.language != JavaScript {
		kind = command
	}
	content, length, _ := delimited(rest, quote, len(quote) == 3 || quote == "`" || t.language == Perl ||
		t.language == Ruby)
	t.emit(kind, content, expands, prefix+length)
}

// delimited returns the text between an opening mark and a closer of the same
// length. One that is not closed ends with its line, or with the source.
func delimited(source, closer string, multiline bool) (content string, length int, closed bool) {
	for i := len(closer); i < len(source); i++ {
		switch {
		case source[i] == '\\':
			i++
		case strings.HasPrefix(source[i:], closer):
			return source[len(closer):i], i + len(closer), true
		case source[i] == '\n' && !multiline:
			return source[len(closer):i], i, false
		}
	}
	return source[len(closer):], len(source), false
}

func (t *tokenizer) symbol(rest string) {
	length := 1
	for _, long := range [...]string{"...", "===", "!==", "=>", "==", "!=", "<=", ">=", "+=", ".=", "||", "&&", "??",
		"**", "..", "=~", "->"} {
		if strings.HasPrefix(rest, long) {
			length = len(long)
			break
		}
	}
	last := len(t.open) - 1
	if rest[0] == '\n' && last >= 0 && t.tokens[t.open[last]].text != "{" {
		t.at++ // inside brackets a line's end is a blank
		return
	}
	t.emit(symbol, rest[:length], false, length)
	switch here := len(t.tokens) - 1; {
	case strings.IndexByte("([{", rest[0]) >= 0:
		t.open = append(t.open, here)
	case strings.IndexByte(")]}", rest[0]) >= 0 && last >= 0:
		t.tokens[here].mate, t.tokens[t.open[last]].mate = t.open[last], here
		t.open = t.open[:last]
	}
}

// interpolate returns the values of a string, with its expressions worked out.
func (s *scanner) interpolate(t token) []value {
	values, rest := []value{{}}, t.text
	for {
		before, expression, after, found := "", "", "", false
		if t.expands {
			before, expression, after, found = s.cutExpression(rest)
		}
		if !found {
			return s.product(values, one(literal(rest)), concat)
		}
		values = s.product(values, one(literal(before)), concat)
		inner := one(shell.Unknown(""))
		expression, quotes := strings.CutSuffix(expression, "!r")
		if tokens := tokenize(s.language, expression, s.spend); len(tokens) > 0 {
			from := len(s.tokens)
			for _, t := range tokens {
				t.mate += from
				s.tokens = append(s.tokens, t)
			}
			inner = s.evaluate(span{from, len(s.tokens)})
			s.tokens = s.tokens[:from]
		}
		if quotes {
			inner = s.quoted(inner)
		}
		values, rest = s.product(values, inner, concat), after
	}
}

func (s *scanner) cutExpression(content string) (before, expression, after string, found bool) {
	opener := "{"
	switch s.language {
	case JavaScript:
		opener = "${"
	case Ruby:
		opener = "#{"
	case Perl:
		at := strings.IndexAny(content, "$@")
		if at < 0 {
			return "", "", "", false
		}
		end := at + 1
		for end < len(content) && (isNameByte(content[end]) || strings.IndexByte("{}[]", content[end]) >= 0) {
			end++
		}
		return content[:at], content[at:end], content[end:], true
	}
	before, after, found = strings.Cut(content, opener)
	expression, after, _ = strings.Cut(after, "}")
	return before, expression, after, found
}

func literal(written string) shell.Word {
	return shell.Marked(shell.Unescape(strings.NewReplacer("\\\\", "\\\\", "\\\n", "", "\\`", "`", `\$`,
		"$").Replace(written)), "\x00")
}
