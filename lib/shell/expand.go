package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lua-agent-builder/lib/shell/parse"
)

// fields expands the words of a command into its arguments.
func (w *walker) fields(words []*syntax.Word) []Word {
	b := builder{w: w, out: make([]Word, 0, len(words))}
	for _, word := range words {
		w.step()
		if lit := plain(word); lit != "" {
			b.out = append(b.out, Word{text: lit})
			continue
		}
		b.written = word
		variants, ok := expandBraces(word)
		if !ok {
			w.word(word)
			w.gap("it expands to too many words", w.source.of(word))
			b.out = append(b.out, UnknownWords(w.source.of(word)))
		}
		for _, parts := range variants {
			b.parts(parts, false)
			b.endField()
		}
	}
	return b.out
}

// plain returns the text of a word that needs no expansion.
func plain(word *syntax.Word) string {
	if len(word.Parts) != 1 {
		return ""
	}
	lit, ok := word.Parts[0].(*syntax.Lit)
	if !ok {
		return ""
	}
	for i := range len(lit.Value) {
		switch lit.Value[i] {
		case '\\', '*', '?', '[', '{', '~', '(', holeInCode[0]:
			return ""
		}
	}
	return lit.Value
}

// word expands a word where the shell neither splits nor globs, as in an assignment.
func (w *walker) word(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	b := builder{w: w, whole: true, written: word}
	b.parts(word.Parts, false)
	return b.one()
}

// pattern expands a word into a pattern, in which what was quoted is escaped.
func (w *walker) pattern(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	b := builder{w: w, whole: true}
	b.parts(word.Parts, false)
	return Word{text: b.glob()}
}

// A builder turns the parts of words into fields.
type builder struct {
	w *walker
	// whole turns off splitting and globbing.
	whole   bool
	written *syntax.Word
	out     []Word

	// The field in hand. started tells an empty field from none.
	pieces  []piece
	started bool
	splits  bool
	origins []string
}

type piece struct {
	text   string
	quoted bool
}

func (b *builder) parts(parts []syntax.WordPart, quoted bool) {
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok && i == 0 && !quoted && strings.HasPrefix(lit.Value, "~") {
			b.tilde(lit.Value)
		} else {
			b.part(part, quoted)
		}
	}
}

func (b *builder) part(part syntax.WordPart, quoted bool) {
	w := b.w
	switch part := part.(type) {
	case *syntax.Lit:
		if quoted {
			b.source(unescape(part.Value, "$`\\\""), true)
		} else {
			b.unquoted(part.Value)
		}
	case *syntax.SglQuoted:
		if part.Dollar {
			text, _, _ := strings.Cut(Unescape(part.Value), "\x00")
			b.source(text, true)
		} else {
			b.source(part.Value, true)
		}
	case *syntax.DblQuoted:
		b.started = b.started || len(part.Parts) == 0
		b.parts(part.Parts, true)
	case *syntax.ParamExp:
		b.parameter(part, quoted)
	case *syntax.CmdSubst:
		out := w.newSink()
		w.substitution(part.Stmts, out)
		b.value(w.lineEnds(out.text()).Edit(func(s string) string { return strings.TrimRight(s, "\n") }), quoted)
	case *syntax.ProcSubst:
		b.value(w.processSubstitution(part), true)
	case *syntax.ArithmExp:
		if n, ok := w.calculate(part.X); ok {
			b.add(strconv.Itoa(n), true)
		} else {
			b.value(unknownText(), true)
		}
	case *syntax.ExtGlob:
		if strings.ContainsAny(part.Pattern.Value, "$`") { // the parser keeps it as text
			w.gap("a pattern holds an expansion", part.Pattern.Value)
		}
		b.value(MadeFrom(Lit(strings.ReplaceAll(part.Pattern.Value, "|", "\n"))), false)
	default:
		b.value(unknownText(), false)
	}
}

func (b *builder) tilde(text string) {
	user, _, _ := strings.Cut(text[1:], "/")
	home := unknownText()
	switch user {
	case "", b.w.Getenv("USER"):
		home = b.w.lookup("HOME").first()
	case "+":
		home = b.w.lookup("PWD").first()
	}
	b.value(home, true)
	b.unquoted(text[1+len(user):])
}

// unquoted adds literal text in which a backslash quotes the next character.
func (b *builder) unquoted(text string) {
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			b.source(text, false)
			return
		}
		b.source(before, false)
		n := 1
		if after[0] == holeInCode[0] && len(after) >= len(holeInCode) {
			n = len(holeInCode)
		}
		if after[0] != '\n' {
			b.source(after[:n], true)
		}
		text = after[n:]
	}
}

// unescape drops the backslash before each of the given characters.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			if text[i+1] == '\n' {
				i++
				continue
			}
			if strings.IndexByte(escapable, text[i+1]) >= 0 {
				i++
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// source adds text from the script, where marks stand for what parsing could not carry.
func (b *builder) source(text string, quoted bool) {
	if strings.IndexByte(text, holeInCode[0]) >= 0 {
		if strings.Contains(text, holeInCode) {
			b.splits = b.splits || !quoted
			b.remember(b.w.source.origin)
		}
		text = strings.ReplaceAll(strings.ReplaceAll(text, holeInCode, hole), parse.CR, "\r")
	}
	b.add(text, quoted)
}

func (b *builder) add(text string, quoted bool) {
	b.started = b.started || quoted || text != ""
	if text != "" {
		b.w.spend(len(text))
		b.pieces = append(b.pieces, piece{text, quoted})
	}
}

func (b *builder) remember(origin string) {
	if origin != "" && (len(b.origins) == 0 || b.origins[len(b.origins)-1] != origin) {
		b.origins = append(b.origins, origin)
	}
}

// value adds the result of an expansion, which is split unless it is quoted.
func (b *builder) value(word Word, quoted bool) {
	if quoted || b.whole {
		b.splits = b.splits || word.splits
		b.remember(word.origin)
		b.add(word.text, quoted)
		return
	}
	separators := " \t\n"
	if ifs := b.w.pick(variable("IFS")); ifs.state == assigned && ifs.first().Known() {
		separators = ifs.first().text
	}
	for text := word.text; text != ""; {
		b.w.step()
		end := strings.IndexAny(text, separators)
		if end < 0 {
			end = len(text)
		}
		if strings.Contains(text[:end], hole) {
			b.splits = true
			b.remember(word.origin)
		}
		if b.add(text[:end], false); end == len(text) {
			return
		}
		b.endField()
		text = text[end+1:]
	}
}

// values adds the elements of "$@" or of an array, each a field of its own.
func (b *builder) values(words []Word, quoted bool) {
	for i, word := range words {
		b.w.step()
		if i > 0 && b.whole {
			b.add(" ", true)
		} else if i > 0 {
			b.endField()
		}
		b.value(word, quoted)
	}
}

// one returns the field in hand.
func (b *builder) one() Word {
	var word Word
	if len(b.pieces) == 1 {
		word.text = b.pieces[0].text
	} else {
		var text strings.Builder
		for _, p := range b.pieces {
			text.WriteString(p.text)
		}
		word.text = text.String()
	}
	if !word.Known() {
		word.splits, word.origin = b.splits && !b.whole, strings.Join(b.origins, "\n")
		if len(b.origins) > 1 {
			b.w.spend(len(word.origin))
		}
		if b.written != nil {
			word.source = strings.ReplaceAll(b.w.source.of(b.written), holeInCode, "…")
		}
	}
	return word
}

// glob returns the field in hand as a pattern.
func (b *builder) glob() string {
	var pattern strings.Builder
	for _, p := range b.pieces {
		for i := range len(p.text) {
			if p.quoted && strings.IndexByte(`*?[]\`, p.text[i]) >= 0 {
				pattern.WriteByte('\\')
			}
			pattern.WriteByte(p.text[i])
		}
	}
	return pattern.String()
}

func (b *builder) endField() {
	if b.started {
		word, globs := b.one(), false
		for _, p := range b.pieces {
			globs = globs || !p.quoted && isGlob(p.text)
		}
		if globs {
			b.out = append(b.out, b.w.glob(b.glob(), word)...)
		} else {
			b.out = append(b.out, word)
		}
	}
	b.pieces, b.origins, b.started, b.splits = b.pieces[:0], nil, false, false
}
