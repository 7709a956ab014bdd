package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lua-agent-builder/lib/shell/parse"
)

// holeInCode stands for an unknown stretch in text that is parsed again.
const holeInCode = "\uE000"

// A source is a text whose statements are being followed.
type source struct {
	text string
	// name is the file that it came from, if any, and path is where that is.
	name string
	path Word
	// origin is what its unknown stretches were made from.
	origin string
	// withCR is set when its carriage returns were left in.
	withCR bool
}

func (s *source) of(node syntax.Node) string {
	from, to := int(node.Pos().Offset()), int(node.End().Offset())
	if from > to || to > len(s.text) {
		return ""
	}
	return s.text[from:to]
}

func (w *walker) position() string {
	if w.source == nil || w.source.name == "" || w.line == 0 {
		return ""
	}
	return w.source.name + ":" + strconv.Itoa(int(w.line))
}

// code follows text as statements of the shell in hand. name is its file, if any.
func (w *walker) code(text Word, name string) status {
	w.descend()
	defer w.ascend()
	if len(text.text) > MaxText {
		w.gap("it is larger than 4 MB", text.text)
		return unsure
	}
	saved := w.scope
	defer func() { w.scope = saved }()
	w.via("")
	src := source{name: name, origin: text.origin}
	if w.source != nil {
		src.path = w.source.path
	}
	raw := strings.TrimPrefix(text.Text(holeInCode), "\uFEFF")
	clean := strings.ReplaceAll(raw, "\r\n", "\n")
	if len(clean) < len(raw) && (strings.Contains(raw, "\\\r\n") || len(raw)-len(clean) < strings.Count(raw, "\n")) {
		// The author meant CRLF as a line's end, but a shell takes the CR for
		// text, and so may see other commands.
		src.withCR = true
		w.guess(func() { w.parsed(raw, src) })
		src.withCR = false
	}
	return w.parsed(clean, src)
}

func (w *walker) parsed(text string, src source) status {
	w.spend(len(text))
	script := parse.Text(text, w.dialect == Zsh, w.expired)
	src.text = script.Text
	w.source = &src
	w.alone = w.depth == 1 && script.Err == nil && len(script.Stmts) == 1
	result := w.list(script.Stmts)
	if script.Err == nil || src.withCR || w.halt == exiting {
		return result
	}
	w.line = 0
	if parse.IsLimit(script.Err) {
		w.gap(script.Err.Error(), script.Text)
		return unsure
	}
	w.gap("it is not valid shell syntax", script.Text)
	w.salvage(script.Rest)
	return unsure
}

// salvage follows the lines after a syntax error one by one, as guesses. The
// shell may well accept what the parser did not, and a line such as
// "npm run deploy" does not show that it matters.
func (w *walker) salvage(rest string) {
	const maxLines = 2000
	pieces := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("\n;&|(){}", r) })
	w.guess(func() {
		for _, piece := range pieces[:min(len(pieces), maxLines)] {
			piece = strings.TrimSpace(piece)
			for _, keyword := range [...]string{"if ", "then ", "else ", "elif ", "do ", "while ", "until "} {
				piece = strings.TrimPrefix(piece, keyword)
			}
			if script := parse.Text(piece, false, w.expired); script.Err == nil {
				w.source = &source{text: script.Text}
				w.list(script.Stmts)
				w.halt = running
			}
		}
	})
}

// guess follows what may not be what runs, and keeps none of its changes.
func (w *walker) guess(follow func()) {
	w.maybe(func() status {
		return w.apart(func() status {
			w.guessed = true
			follow()
			return unsure
		})
	})
}

// eval follows text that may be partly unknown, and what that part was made from.
func (w *walker) eval(text Word, name string) status {
	if text.origin != "" {
		w.guess(func() { w.code(text.Origin(), name) })
	}
	return w.code(text, name)
}

// runTraps follows the traps that were set since a mark, with the values that
// the shell has at its end.
func (w *walker) runTraps(mark int) {
	traps := w.traps[mark:]
	w.traps = w.traps[:mark:mark]
	for _, trap := range traps {
		w.halt = running
		w.followTrap(trap)
	}
	w.traps = w.traps[:mark]
}

func (w *walker) followTrap(trap Word) {
	w.enter("trap", []Word{trap}, func([]Word) {
		w.maybe(func() status {
			saved := w.scope
			defer func() { w.scope = saved }()
			w.viaText("trap")
			if w.top == nil {
				w.top = &Top{Args: Lits("trap"), Nested: true}
			}
			return w.eval(trap, "")
		})
	})
}
