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
	*script
	// name is the file that it came from, if any, and path is where that is.
	name string
	path Word
	// origin is what its unknown stretches were made from.
	origin string
	// separate is set when it has a budget of its own.
	separate bool
	// onDisk is set when it is a file that was there before.
	onDisk bool
	// asSaved is set when its carriage returns and byte order mark were left in.
	asSaved bool
}

// A script is parsed text.
type script struct {
	parse.Script
	// skimmed is set once it was too much work to follow exactly, and skimming while it is being skimmed.
	skimmed, skimming bool
	// costlyRuns counts how often it was too much work as a whole.
	costlyRuns int
	// matters is what the observer said of it, if it was asked.
	matters status
}

type scriptKey struct {
	text    string
	dialect Dialect
}

func (s *source) of(node syntax.Node) string {
	from, to := int(node.Pos().Offset()), int(node.End().Offset())
	if from > to || to > len(s.Text) {
		return ""
	}
	return s.Text[from:to]
}

func (w *walker) position() string {
	if w.source == nil || w.source.name == "" || w.line == 0 {
		return ""
	}
	return w.source.name + ":" + strconv.Itoa(int(w.line))
}

const byteOrderMark = "\uFEFF"

// code follows text as statements of the shell in hand.
func (w *walker) code(text Word, src source) status {
	w.descend()
	defer w.ascend()
	if len(text.text) > MaxText {
		w.gap("it is larger than 4 MB", text.text)
		w.salvageWhole(src.name, text.Text(holeInCode))
		return unsure
	}
	saved := w.scope
	defer func() { w.scope = saved }()
	w.via("")
	if src.origin = text.origin; w.source != nil {
		src.path = w.source.path
	}
	raw := text.Text(holeInCode)
	clean := strings.ReplaceAll(strings.TrimPrefix(raw, byteOrderMark), "\r\n", "\n")
	if len(clean) == len(raw) {
		return w.parsed(clean, src)
	}
	// The author meant neither CR nor the mark, but most shells take both for
	// text, and so may see other commands and other values.
	start := w.scope
	return w.either(func() status { return w.parsed(clean, src) }, func() status {
		w.scope, w.guessed, src.asSaved = start, true, true
		return w.parsed(raw, src)
	})
}

func (w *walker) parse(text string) *script {
	k := scriptKey{text, w.dialect}
	if w.scripts[k] == nil {
		const stepsPerParse = 8
		w.store.work += stepsPerParse
		w.scripts[k] = &script{Script: parse.Text(text, w.dialect == Zsh, w.expired)}
	}
	return w.scripts[k]
}

func (w *walker) parsed(text string, src source) status {
	if !src.separate {
		w.spend(len(text))
	}
	if !w.isWorthParsing(text, src) {
		w.printUnknown()
		return unsure
	}
	script := w.parse(text)
	src.script, w.source = script, &src
	w.alone = w.depth == 1 && script.Err == nil && len(script.Stmts) == 1 && !src.asSaved
	result := unsure
	if !src.separate {
		result = w.list(script.Stmts)
	} else {
		w.untilQuiet(func() {
			w.guessThrough(text, func() {
				w.onBudgetOf(&src, func() { result = w.topLevel(script) })
			}, func() { w.salvageWhole(src.name, text) })
		})
	}
	if script.Err == nil || src.asSaved || w.halt == exiting {
		return result
	}
	if w.line = 0; parse.IsLimit(script.Err) {
		w.gap(script.Err.Error(), script.Text)
	} else {
		w.gap("it is not valid shell syntax", script.Text)
	}
	w.salvageWhole(src.name, script.Rest) // the shell may well accept what the parser did not
	return unsure
}

// onBudgetOf follows some of a source's statements on its own budget.
func (w *walker) onBudgetOf(src *source, follow func()) {
	if reached := w.separately(share{allowed: maxTextSteps, size: len(src.Text), owner: src}, follow); reached != nil {
		w.report(reached, src.Text)
		w.salvageWhole(src.name, src.Text)
	}
}

// eval follows text that may be partly unknown, and what that part was made from.
func (w *walker) eval(text Word, src source) status {
	if text.origin != "" {
		w.guessCode(text.Origin(), src)
	}
	return w.code(text, src)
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
			return w.eval(trap, source{})
		})
	})
}
