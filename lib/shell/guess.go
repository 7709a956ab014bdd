package shell

import (
	"maps"
	"slices"
	"strings"
)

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

// speculate follows a guess at what unknown text may be. Such guesses lead to
// more of their kind, so each is made once, only two may nest, and each is brief.
// It reports whether the guess was cut short.
func (w *walker) speculate(words []Word, follow func()) (cut bool) {
	const maxNesting = 2
	if w.speculations < maxNesting && w.isNew("?", words) {
		w.guess(func() {
			w.speculations++
			cut = !w.briefly(follow)
		})
	}
	return cut
}

// briefly follows a guess, with all that it starts, and reports whether its steps
// were enough. They are few once guesses that led to no new file have cost much.
func (w *walker) briefly(follow func()) bool {
	if w.guessing.steps > 0 {
		follow()
		return true
	}
	steps, own, files := w.stepsTaken, w.ownSteps, w.filesRead
	if w.guessing = (attempt{steps: exactSteps, from: steps, files: files}); w.guessedSteps > exactSteps {
		w.guessing.steps /= 8
	}
	defer func() {
		if w.guessing, w.ownSteps = (attempt{}), own; w.filesRead == files {
			w.guessedSteps += w.stepsTaken - steps
		}
	}()
	return w.catching(endsGuess, follow) == nil
}

// guessThrough follows a file. In a guess the file has steps of its own: if they are
// not enough, instead stands for it from then on, and the guess goes on after it.
func (w *walker) guessThrough(file string, follow, instead func()) {
	outer, from := w.guessing, w.stepsTaken
	if outer.steps == 0 {
		follow()
		return
	}
	defer func() { w.guessing = outer }()
	w.guessing.from, w.guessing.files = from, w.filesRead
	if w.tooCostly[file] || w.catching(endsGuess, follow) != nil {
		w.tooCostly[file], w.guessing = true, attempt{}
		instead()
		outer.from += w.stepsTaken - from
	}
}

// isNew reports whether this is the first time that something is done with these words in this folder.
func (w *walker) isNew(name string, words []Word) bool {
	parts := []string{name, w.store.get(dirKey)[0].first().text}
	for _, word := range words {
		parts = append(parts, word.text, word.origin)
	}
	key := strings.Join(parts, "\x01")
	w.store.work += len(key) / bytesPerStep
	return w.isFirst(key)
}

// isFirst reports whether this is the first time that it is given a name, other than in work that a limit cut short.
func (w *walker) isFirst(name string) bool {
	if w.named[name] {
		return false
	}
	w.named[name], w.namedInOrder = true, append(w.namedInOrder, name)
	return true
}

// repeatsGuess reports whether a guess has led to the same run of a program before, in the same environment.
func (w *walker) repeatsGuess(name string, args []Word) bool {
	if !w.guessed || w.stdin != nil || w.captured {
		return false
	}
	env := w.env().Set
	args = slices.Clip(args)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		args = append(args, Lit(name), Word{text: env[name].text})
	}
	return !w.isNew(name, args)
}

// guessCode follows the text that unknown code was made from.
func (w *walker) guessCode(origin Word, src source) {
	if w.speculate([]Word{origin}, func() { w.code(origin, src) }) {
		w.speculations++
		w.salvage(origin.Text(holeInCode))
		w.speculations--
	}
	w.forgetAssigned(origin.text)
}

// guessProgram follows what a program that is not known may be: a line of the
// text that its name was made from, or a script that its path fits.
func (w *walker) guessProgram(args []Word) {
	try := func(command []Word) {
		command = slices.Concat(command, args[1:])
		w.speculate(command, func() { w.startAny(command) })
	}
	if !w.isNew("$", args) {
		return
	}
	if origin := args[0].Origin(); ProgramName(args[0]) == "" {
		seen := map[string]bool{}
		for _, line := range origin.Split("\n") {
			if seen[line.text] {
				continue
			}
			seen[line.text] = true
			if w.step(); w.mayLeadOn(line.text) {
				try(Unquoted(line))
			}
		}
	}
	for _, candidate := range w.candidates(args[0], shellEndings) {
		try([]Word{candidate})
	}
}

// mayLeadOn reports whether a line is worth a guess: it matters, or its first word may start a program that does.
func (w *walker) mayLeadOn(line string) bool {
	leads, known := w.leads[line]
	if !known {
		program, _, _ := strings.Cut(strings.TrimLeft(line, " \t\"'"), " ")
		program = strings.TrimRight(program, `"'`)
		leads = !isComment(line) && (w.startsCommand(program) || w.Observer.Cares(line) || w.namesScript(program))
		w.leads[line] = leads
	}
	return leads
}

// namesScript reports whether a word is the path of a script, as far as the word and the folder are known.
func (w *walker) namesScript(path string) bool {
	dir, _ := w.store.get(lastDirKey)[0].first().Literal()
	_, tail, _ := strings.Cut(path[strings.LastIndexAny(path, "$"+hole)+1:], "/") // as in $ROOT/scripts/release
	isScript := func(path string) bool { return w.isScript(under(dir, path), shellEndings) }
	return strings.Contains(path, "/") && (isScript(path) || isScript(tail))
}
