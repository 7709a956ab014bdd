package shell

import (
	"path"
	"slices"
	"strings"
)

// salvageWhole stands for the following of a text: what it may assign is
// forgotten, and its lines and its arguments are tried.
func (w *walker) salvageWhole(file, text string) {
	defer w.unbounded()()
	w.forgetAssigned(text)
	w.store.work = 0
	w.guess(func() {
		w.via(file)
		params := w.store.get(paramsKey)
		for _, v := range params {
			at := slices.IndexFunc(v.words, func(word Word) bool { return w.mayLeadOn(word.text) })
			if at >= 0 && w.top != nil { // it may run them
				w.speculate(v.words[at:], func() { w.startAny(Unquoted(Join(v.words[at:], " "))) })
			}
		}
		w.store.set(paramsKey, array([]Word{anyWords(w.store.summary(params).first())}))
		if w.isNew("salvage", []Word{{text: text}}) {
			w.salvage(text)
		}
	})
}

// unbounded leaves only the limits of the whole analysis in force, until the function that it returns is called.
func (w *walker) unbounded() (end func()) {
	outer, steps := w.share, w.stepsTaken
	w.attempt.steps, w.ownSteps, w.bytesMade = 0, -maxSteps, 0
	return func() {
		w.share, w.store.work = outer, 0
		w.attempt.from += w.stepsTaken - steps
	}
}

// salvage tries, by itself and as a guess, each line of shell text that may lead
// to what matters. It is the last resort for text that cannot be followed as a
// whole, where a line such as "npm run deploy" does not show that it matters.
func (w *walker) salvage(text string) {
	defer w.unbounded()()
	s := salvager{walker: w, leading: map[string]bool{}, tried: map[[2]string]bool{}}
	w.guess(func() {
		w.via("")
		w.alone, w.stdout = false, nil
		for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
			if w.step(); isComment(line) || s.try(line) {
				continue
			}
			for piece := range strings.FieldsFuncSeq(line, isSeparator) {
				for keyword := range strings.FieldsSeq("{ if then else elif do while until {") {
					piece = strings.TrimPrefix(strings.TrimLeft(piece, " \t"), keyword+" ")
				}
				if !s.try(piece) {
					s.try(strings.NewReplacer(`"`, " ", "'", " ", "{ ", " ", " }", " ").Replace(piece))
				}
			}
		}
	})
}

func isSeparator(r rune) bool {
	return r == ';' || r == '&' || r == '|' || r == '(' || r == ')' || r == '`'
}

type salvager struct {
	*walker
	// leading holds the variables that were given text which may lead on.
	leading map[string]bool
	tried   map[[2]string]bool
}

// try follows some text if it may lead on. It fails if that is no whole command.
func (s salvager) try(text string) (whole bool) {
	const maxLength = 64 << 10
	visit := [2]string{text, s.store.get(dirKey)[0].first().text}
	if whole, seen := s.tried[visit]; seen || len(text) > maxLength {
		return whole
	}
	if s.tried[visit] = true; !s.mayLead(text) {
		return true
	}
	script := s.parse(text)
	if s.tried[visit] = script.Err == nil; script.Err != nil {
		return false
	}
	s.separately(share{allowed: maxTextSteps}, func() {
		s.source, s.store.most = &source{script: script}, skimValues
		whole = s.briefly(func() { s.list(script.Stmts) })
		s.halt = running
	})
	return whole
}

func (s salvager) mayLead(text string) bool {
	leads, assigned := s.Observer.Cares(text), ""
	endsWord := func(r rune) bool { return r <= ' ' || isSeparator(r) || r == '"' || r == '\'' }
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if name, value, ok := strings.Cut(word, "="); ok {
			assigned, word = name, value
		}
		name, _, _ := strings.Cut(strings.Trim(word, "${}"), ":-")
		_, fallback, _ := strings.Cut(strings.TrimRight(word, "}"), "-")
		if word == "cd" || s.leading[name] || s.mayLeadOn(word) || strings.HasPrefix(word, "${") &&
			s.mayLeadOn(fallback) {
			leads, s.leading[assigned] = true, assigned != ""
		}
	}
	return leads
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}

// search looks for commands in text of any language, and follows each as a
// guess. A command starts at a word that matters, a runner's name or a script's path.
func (w *walker) search(text string) {
	const maxWords = 32
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if isComment(line) || seen[line] {
			continue
		}
		seen[line] = true
		endsCommand := func(r rune) bool { return isSeparator(r) || r == '{' || r == '}' }
		for piece := range strings.FieldsFuncSeq(line, endsCommand) {
			words := strings.FieldsFunc(piece, func(r rune) bool {
				return r <= ' ' || strings.ContainsRune(`"',[]`, r)
			})
			for i, word := range words {
				if word = strings.TrimLeft(word, "@-+"); w.startsCommand(word) {
					args := slices.Concat(Lits(word), Lits(words[i+1:min(len(words), i+maxWords)]...))
					w.speculate(args, func() { w.startAny(args) })
				}
			}
		}
	}
}

func (w *walker) startsCommand(word string) bool {
	if strings.HasPrefix(word, "./") || strings.HasSuffix(word, ".sh") || w.Observer.Cares(word) {
		return true
	}
	if strings.ContainsAny(word, "$=:,") || len(word) > 32 {
		return false
	}
	role := w.program(path.Base(word)).Role
	return role == Wrapper || role == Interpreter
}

// forgetAssigned adds an unknown value to each variable that some text may have set.
func (w *walker) forgetAssigned(text string) {
	assigned := w.assignedIn(text)
	for k, values := range w.store.values {
		isSet := slices.ContainsFunc(values, func(v value) bool { return v.state != inherited })
		if isSet && (k.kind == variableKey && assigned[k.name] || k == dirKey && assigned["PWD"]) {
			w.store.set(k, w.widened(values)...)
		}
	}
}

// assignedIn returns the names that stand before an equals sign in a text, and PWD if it changes folder.
func (w *walker) assignedIn(text string) map[string]bool {
	if w.assigned[text] == nil {
		names := map[string]bool{"PWD": strings.Contains(text, "cd ")}
		for before := range strings.SplitSeq(text[:max(0, strings.LastIndexByte(text, '='))], "=") {
			names[before[len(strings.TrimRightFunc(before, isNameRune)):]] = true
		}
		w.assigned[text] = names
	}
	return w.assigned[text]
}
