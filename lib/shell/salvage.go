package shell

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// salvageWhole stands for the following of a text: what it may assign is
// forgotten, and its lines and its arguments are tried.
func (w *walker) salvageWhole(file, text string) {
	defer w.unbounded()()
	w.forgetAssigned(text)
	w.store.work = 0
	inputs := w.salvageInputs(text)
	result, repeats := w.salvaged[inputs]
	w.guess(func() {
		w.via(file)
		params := w.store.get(paramsKey)
		for _, v := range params {
			at := slices.IndexFunc(v.words, func(word Word) bool { return w.mayLeadOn(word.text) })
			if at >= 0 && w.top != nil { // it may run them
				w.speculate(v.words[at:], func() { w.startAny(Unquoted(Join(v.words[at:], " "))) })
			}
		}
		if repeats && !w.disk.changedSince(result.writes, result.looked) || slices.Contains(w.salvaging, text) {
			return
		}
		w.store.set(paramsKey, array([]Word{anyWords(w.store.summary(params).first())}))
		result = w.salvageAnew(text)
	})
	if result.looked != nil && !slices.Contains(w.salvaging, text) {
		result.writes = len(w.disk.writes)
		w.salvaged[inputs] = result
	}
	if w.disk.looked != nil {
		maps.Copy(w.disk.looked, result.looked)
	}
	for _, c := range result.commands { // whoever sourced the text may run them
		w.store.set(c.key, w.store.union(w.store.get(c.key), c.values)...)
	}
	if result.output != nil {
		w.print(func() Word { return w.madeFromLines(result.output) })
	}
}

// salvaged is what came of a salvage. It stands for another with the same inputs, until one of its files is written.
type salvaged struct {
	commands []change
	output   *sink
	looked   map[string]bool
	// writes is how many writes it has taken into account.
	writes int
}

func (w *walker) salvageAnew(text string) salvaged {
	outer := w.disk.looked
	defer func() { w.disk.looked = outer }()
	w.disk.looked, w.salvaging = map[string]bool{}, append(w.salvaging, text)
	if w.stdout != nil {
		w.stdout = w.newSink()
	}
	commands := w.salvage(text)
	w.salvaging = w.salvaging[:len(w.salvaging)-1]
	return salvaged{commands: commands, output: w.stdout, looked: w.disk.looked}
}

// salvageInputs returns what a salvage depends on, beside the files: the text, the folder, whether anything
// reads its output and, unless the script is only a guess, its arguments and the known variables that it names.
func (w *walker) salvageInputs(text string) string {
	inputs := []string{text, w.store.get(dirKey)[0].first().text, strconv.FormatBool(w.stdout != nil)}
	if w.speculations > 0 || len(w.salvaging) > 0 {
		return strings.Join(inputs, "\x01")
	}
	env := w.env().Set
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if env[name].Known() && strings.Contains(text, name) {
			inputs = append(inputs, name, env[name].text)
		}
	}
	return strings.Join(append(inputs, w.store.summary(w.store.get(paramsKey)).first().origin), "\x01")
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
// It returns the variables that were given such text, each as one unknown value.
func (w *walker) salvage(text string) (commands []change) {
	defer w.unbounded()()
	s := salvager{walker: w, leading: map[string]bool{}, tried: map[[2]string]bool{}, printing: map[*function]bool{}}
	s.text, s.folders, s.held = text, folderVariables(text), map[*script]bool{}
	w.guess(func() {
		w.via("")
		w.alone = false
		for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
			if w.step(); isComment(line) || s.try(line) {
				continue
			}
			for piece := range strings.FieldsFuncSeq(line, isSeparator) {
				for keyword := range strings.FieldsSeq("{ if then else elif do while until {") {
					piece = strings.TrimPrefix(strings.TrimLeft(piece, " \t"), keyword+" ")
				}
				if !s.tryLoopHead(piece) && !s.try(piece) && s.parse(piece).Err != nil {
					s.try(strings.NewReplacer(`"`, " ", "'", " ", "{ ", " ", " }", " ").Replace(piece))
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(s.leading)) {
			if k := variable(name); s.leading[name] {
				commands = append(commands, change{k, []value{w.store.summary(w.store.get(k))}})
			}
		}
	})
	return commands
}

// folderVariables returns the names that follow cd in a text.
func folderVariables(text string) map[string]bool {
	names := map[string]bool{}
	for after := range strings.SplitSeq(text, "cd ") {
		if name, ok := strings.CutPrefix(strings.TrimPrefix(after, `"`), "$"); ok {
			name = strings.TrimPrefix(name, "{")
			names[name[:len(name)-len(strings.TrimLeftFunc(name, isNameRune))]] = true
		}
	}
	return names
}

func isSeparator(r rune) bool {
	return r == ';' || r == '&' || r == '|' || r == '(' || r == ')' || r == '`'
}

type salvager struct {
	*walker
	// leading holds the variables that were given text which may lead on.
	leading map[string]bool
	tried   map[[2]string]bool
	text    string
	// folders holds the variables that the text gives to cd.
	folders map[string]bool
	// held holds the answers of holds.
	held map[*script]bool
	// printing holds the answers of mayPrint.
	printing map[*function]bool
}

// try follows some text if it may lead on. It fails if that is no whole command.
func (s salvager) try(text string) (whole bool) {
	const maxLength = 64 << 10
	visit := [2]string{text, s.store.get(dirKey)[0].first().text}
	if whole, seen := s.tried[visit]; seen || len(text) > maxLength {
		return whole
	}
	s.tried[visit] = true
	leads, reassigns := s.mayLead(text)
	if !leads {
		return true
	}
	script := s.parse(text)
	if s.tried[visit] = script.Err == nil; script.Err != nil {
		return false
	}
	mark := s.store.mark()
	whole = s.follow(script, func() { s.list(script.Stmts) })
	if reassigns { // the earlier line may be the one that runs
		s.store.weaken(mark)
	}
	return whole
}

// tryLoopHead gives the variable of a for loop each of its items, and reports whether the text is such a head.
func (s salvager) tryLoopHead(text string) bool {
	if !strings.HasPrefix(text, "for ") {
		return false
	}
	if leads, _ := s.mayLead(text); !leads {
		return true
	}
	script := s.parse(text + "; do :; done")
	if script.Err != nil {
		return false
	}
	if loop, ok := script.Stmts[0].Cmd.(*syntax.ForClause); ok {
		if iter, ok := loop.Loop.(*syntax.WordIter); ok {
			s.leading[iter.Name.Value] = true
		}
		s.follow(script, func() { s.skimLoop(loop) })
	}
	return true
}

// follow runs a part of a script on a small budget, and reports whether that was enough.
func (s salvager) follow(script *script, run func()) (whole bool) {
	s.separately(share{allowed: maxTextSteps}, func() {
		s.source, s.store.most = &source{script: script}, skimValues
		whole = s.briefly(run)
		s.halt = running
	})
	return whole
}

// isLoaded reports whether a word names a function of another file.
func (s salvager) isLoaded(word string) bool {
	return slices.ContainsFunc(s.store.get(key{functionKey, word}), func(v value) bool {
		return v.function != nil && v.function.source.name != "" && !s.holds(v.function.source.script)
	})
}

// mayPrint reports whether a word names a function that may print what leads on.
func (s salvager) mayPrint(word string) bool {
	return slices.ContainsFunc(s.store.get(key{functionKey, word}), func(v value) bool {
		if _, asked := s.printing[v.function]; !asked && v.function != nil {
			s.printing[v.function] = false // it may call itself
			body := v.function.source.of(v.function.body)
			leads, _ := s.mayLead(body)
			s.printing[v.function] = leads
		}
		return s.printing[v.function]
	})
}

// holds reports whether a file is part of the text, as when a script reads itself to print its help.
func (s salvager) holds(file *script) bool {
	held, known := s.held[file]
	if !known {
		held = strings.Contains(s.text, strings.TrimSpace(file.Text))
		s.held[file] = held
	}
	return held
}

// mayLead reports whether some text may lead on, and whether it replaces a variable's value that may.
func (s salvager) mayLead(text string) (leads, reassigns bool) {
	s.store.work += len(text) / parsedPerStep
	leads, assigned := s.Observer.Cares(text), ""
	isHeard := strings.ContainsAny(text, "`|") || strings.Contains(text, "$(")
	endsWord := func(r rune) bool { return r <= ' ' || isSeparator(r) || r == '"' || r == '\'' }
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if name, value, ok := strings.Cut(word, "="); ok {
			assigned, word, reassigns = name, value, reassigns || s.leading[name] || s.folders[name]
			leads = leads || s.folders[name] && !strings.ContainsAny(text, "$`")
		}
		name, _, _ := strings.Cut(strings.Trim(word, "${}"), ":-")
		name, _, _ = strings.Cut(name, "[")
		_, fallback, _ := strings.Cut(strings.TrimRight(word, "}"), "-")
		if word == "cd" || s.leading[name] || s.mayLeadOn(word) || s.isLoaded(word) || isHeard && s.mayPrint(word) ||
			strings.HasPrefix(word, "${") && s.mayLeadOn(fallback) {
			leads, s.leading[assigned] = true, assigned != ""
		}
	}
	return leads, reassigns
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
