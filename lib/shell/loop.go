package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// rounds is how often a loop's body is followed before what it still changes
// is taken as unknown.
const rounds = 2

// loop follows a loop round by round, and skims it if that is too much work. Loops inside it share its budget.
func (w *walker) loop(loop syntax.Command, follow func()) {
	switch w.loops++; {
	case w.skim != nil:
		w.skimLoop(loop)
	case w.attempt.inLoop:
		follow()
	case !w.exactly(w.exactSteps(w.source.script)/3+len(w.source.of(loop))/2, func() {
		w.attempt.inLoop = true
		follow()
	}):
		w.skimming(func() { w.skimLoop(loop) })
	}
}

// items returns the words of a for loop.
func (w *walker) items(iter *syntax.WordIter) []Word {
	if iter.InPos.IsValid() {
		return w.fields(iter.Items)
	}
	return w.params()
}

func (w *walker) whileLoop(loop *syntax.WhileClause) {
	goOn := statusOf(!loop.Until)
	w.landing(func() {
		// While the condition is certain, as in a loop over known arguments,
		// each round is followed exactly.
		for range MaxValues {
			mark := w.store.mark()
			result := w.list(loop.Cond)
			if result == goOn.not() || w.halt != running {
				w.endRound()
				return
			}
			if result == unsure {
				break
			}
			if w.list(loop.Do); !w.endRound() {
				return
			}
			if len(w.store.grownSince(mark)) == 0 {
				return
			}
			if w.jump != noJump {
				w.list(loop.Cond)
				break
			}
		}
		w.repeat(func() {
			if w.list(loop.Do); w.halt == continuing {
				w.halt = running
			}
			w.list(loop.Cond)
		})
	})
}

// endRound settles a round's break or continue, and reports whether the loop goes on.
func (w *walker) endRound() bool {
	how := w.halt
	if how <= breaking {
		w.halt = running
	}
	return how <= continuing
}

// repeat follows a body that runs any number of times, until it changes nothing more.
func (w *walker) repeat(body func()) {
	for round := 0; round <= 2*rounds; round++ {
		mark := w.store.mark()
		w.maybe(func() status {
			w.landing(body)
			return unsure
		})
		grown := w.store.grownSince(mark)
		if len(grown) == 0 {
			return
		}
		if round < rounds {
			continue
		}
		for _, k := range grown {
			if k.kind == variableKey || k == paramsKey || k == dirKey {
				w.store.set(k, w.widened(w.store.get(k))...)
			}
		}
	}
}

// widened adds an unknown value, unless there is one.
func (w *walker) widened(values []value) []value {
	for _, v := range values {
		if len(v.words) == 1 && v.first().text == hole {
			return values
		}
	}
	return w.store.union(values, []value{w.store.summary(values)})
}

func (w *walker) forLoop(loop *syntax.ForClause) {
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		w.arithmetic(loop.Loop)
		w.landing(func() { w.repeat(func() { w.list(loop.Do) }) })
		return
	}
	items := w.items(iter)
	exact := !loop.Select && !slices.ContainsFunc(items, Word.Splits)
	name := iter.Name.Value
	if w.loops == 1 {
		w.grant(len(items) * stepsPerItem)
	}
	w.landing(func() {
		if !exact {
			w.repeat(func() {
				w.assignAny(name, items)
				w.list(loop.Do)
			})
			return
		}
		for _, item := range items {
			w.assign(name, scalar(item))
			if w.landing(func() { w.list(loop.Do) }); !w.endRound() {
				break
			}
		}
	})
}

// assignAny gives a variable any one of the words.
func (w *walker) assignAny(name string, words []Word) {
	values := make([]value, len(words))
	for i, word := range words {
		word.splits = false
		values[i] = scalar(word)
	}
	if len(values) > w.store.most {
		values = []value{scalar(common(words))}
	}
	if len(values) > 0 {
		w.assign(name, values...)
	}
}

// common returns one word that stands for any of many, and keeps the ending
// that they share: each of spec/*.lua is still a Lua file.
func common(words []Word) Word {
	suffix := words[0].Suffix()
	for _, word := range words[1:] {
		for text := word.Suffix(); len(text) < len(suffix) || text[len(text)-len(suffix):] != suffix; {
			suffix = suffix[1:]
		}
	}
	return Concat(MadeFrom(Join(words, "\n")), Lit(suffix))
}
