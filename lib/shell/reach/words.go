package reach

import (
	"hash/maphash"
	"iter"
	"math"
	"strings"

	lists "lua-agent-builder/lib/text"
)

// words holds what the texts say about the names of files, in lower case.
type words struct {
	seed  maphash.Seed
	lines set
	// names holds each word. One that follows a wildcard is an ending, such as ".py".
	names set
	// fresh holds the names that were new in the text in hand.
	fresh []byte
	// starts holds the words that a wildcard or a variable follows, as "test-" in test-$n.
	starts []string
	// opened holds the folders of which any entry may be meant, as in steps/*.
	opened map[string]bool
	// beside holds the words that stand as folders after "cd ..". Other projects lie there, with names such as zstd.
	beside map[string]bool
	// endings pairs a folder with the ending of any file in it that may be meant, as in conf/*.txt.
	endings map[[2]string]bool
	// runnerFiles holds the files that a runner reads, and upward those that it also looks for in the folders above.
	runnerFiles, upward map[string]bool
	// levels is how many folders in a row may be entered unnamed, as by */ or find.
	levels int
	// anyScript is set when a script may be meant with no part of its name, as by "$dir"/*.
	anyScript bool
	// goesUp is set after "cd ..", and goesHome after "cd" or "cd ~": a name may then be one in that folder.
	goesUp, goesHome bool
	// listing is set while the words in hand are files that may be kept or run, as after "for f in".
	listing bool
	// inManifest is set while the text in hand may list the workspaces of a monorepo.
	inManifest bool
	// paths holds those that may leave the folders in reach, until they are followed: each starts
	// with /, ~ or .., or with "$/" if a variable stands before it, as in $dir/../x.
	paths []string
}

func newWords() words {
	return words{
		seed: maphash.MakeSeed(), runnerFiles: map[string]bool{}, opened: map[string]bool{},
		endings: map[[2]string]bool{}, upward: map[string]bool{}, beside: map[string]bool{},
	}
}

func (w *words) has(word string) bool { return w.names.has(maphash.String(w.seed, word)) }

// Words yields the words of a name, as a Place shows them.
func Words(name string) iter.Seq[string] {
	return strings.FieldsFuncSeq(name, func(r rune) bool { return r < 128 && !inName(byte(r)) })
}

// hasName reports whether each word of a file's name was seen.
func (w *words) hasName(name string) bool {
	for word := range Words(name) {
		if !w.has(word) {
			return false
		}
	}
	return true
}

// scan adds a text, and returns the lines and the words of it that are new: generated files
// repeat much. Comments are left out, and a line that goes on after a backslash counts as one.
func (w *words) scan(text string) (lines, names string) {
	var kept strings.Builder
	kept.Grow(len(text) / 2)
	w.fresh = w.fresh[:0]
	from, to := 0, 0
	for part := range strings.Lines(text) {
		to += len(part)
		for from < to && (text[from] == ' ' || text[from] == '\t') {
			from++
		}
		line := text[from:to]
		isComment := strings.HasPrefix(line, "# ") && strings.IndexByte(line[:len(line)-2], '\r') < 0
		if !isComment && to < len(text) && (strings.HasSuffix(line, "\\\n") || strings.HasSuffix(line, "\\\r\n")) {
			continue
		}
		if !isComment && w.lines.add(maphash.String(w.seed, line)) {
			kept.WriteString(line)
			w.addLine(line)
		}
		from = to
	}
	return kept.String(), string(w.fresh)
}

func (w *words) addLine(line string) {
	inFolder := -1 // where the text after the last literal folder starts
	outer := w.listing
	w.listing = false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case inName(c):
			from := i
			for i < len(line) && inName(line[i]) {
				i++
			}
			word := line[from:i]
			w.addCommand(word, lastOf(line[:from]), firstOf(line[i:]))
			if at(line, from-1) == '$' {
				end := 0
				for end < len(word) && (word[end] > '@' || '0' <= word[end] && word[end] <= '9') {
					end++
				}
				w.addName(word[:end])
				word = word[end:]
			} else if after, isFolder := cutSlash(line[i:]); isFolder && word != "." {
				inFolder = len(line) - len(after)
				w.addFolder(word, after)
			}
			if w.addName(word); word == "." && takesHiddenFiles(lastOf(line[:from]), firstOf(line[i:])) {
				w.addLine(".env* .lua")
			}
			w.addStart(word, line, i)
			i--
		case c == '*' && i != inFolder:
			before := lastOf(line[:i])
			w.addStar(line[i-len(before):i+len(firstOf(line[i:]))], len(before))
		case c == '$' && i != inFolder && at(line, i-1) == '/' && endingOf(line[i:]) == "":
			w.anyScript = w.anyScript || isRun(lastOf(line[:i]))
		case c == '/' && startsWord(line[:i]) || c == '~' && at(line, i+1) == '/':
			w.paths = append(w.paths, line[i:i+1]+leadingPath(line[i+1:]))
		case c == '\\' && isOneOf(at(line, i+1), "nrt"): // as in "a\nship", unless it is a path of Windows
			w.addName(strings.TrimSuffix(leadingPath(line[i+2:]), "/"))
		case c == ';' || c == '|' || c == '&':
			w.listing = false
		case c == '(' && at(line, i-1) == '=':
			w.listing = true
		}
	}
	w.listing = outer
}

func (w *words) addName(word string) {
	if word == "" || len(word) > nearby || !w.names.add(maphash.String(w.seed, word)) {
		return
	}
	if lower := strings.ToLower(word); lower != word {
		w.addName(lower)
		return
	}
	w.fresh = append(append(w.fresh, word...), '\n')
	if first, rest, isPath := strings.Cut(word, "/"); isPath {
		w.addName(first)
		w.addName(rest)
	}
	if isOneOf(word[0], "-@+") { // a recipe's prefix, the default of a variable, or an option and its value
		w.addName(word[1:])
		w.addName(word[min(2, len(word)):])
	}
	upward, others := filesOf(strings.TrimSuffix(strings.TrimSuffix(word, ".cmd"), ".exe"))
	if upward == "" && others == "" {
		return
	}
	for name := range strings.FieldsSeq(upward) {
		w.upward[name], w.runnerFiles[name] = true, true
	}
	for name := range strings.FieldsSeq(others) {
		w.runnerFiles[strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])] = true
	}
	w.addLine(others)
}

// addCommand adds what a word says about files where it stands.
func (w *words) addCommand(word, before, after string) {
	if w.goesUp && standsAsFolder(before, after) {
		w.beside[strings.ToLower(word)] = true
	}
	switch word {
	case "HOME":
		w.paths = append(w.paths, "~"+leadingPath(strings.TrimLeft(after, `})"`)))
	case "node_modules", "venv", ".venv": // these are not listed
		w.paths = append(w.paths, word+leadingPath(after))
	case "..":
		w.goesUp = w.goesUp || strings.HasSuffix(before, "cd ") && strings.Trim(leadingPath(after), "/") == ""
		if !strings.HasSuffix(before, "/") {
			w.paths = append(w.paths, word+leadingPath(after))
		} else if !strings.HasSuffix(before, "../") {
			w.paths = append(w.paths, "$/"+word+leadingPath(after))
		}
	case "-m": // a module of Python's
		module := leadingPath(strings.TrimLeft(after, " "))
		w.addName(strings.ReplaceAll(module, ".", "/") + ".py")
	case "clean":
		if strings.HasSuffix(before, "git ") || strings.Contains(before, "git -") { // it may remove these
			w.levels = max(w.levels, 2)
			w.addLine(".env* .lua")
		}
	case "nx":
		if at(after, 0) == ' ' {
			w.levels = math.MaxInt / 2
		}
	case "in":
		w.listing = w.listing || strings.Contains(before, "for ")
	case "wildcard", "cd", "pushd", "-C", "include", "-include", "source", ".", "sh", "bash", "zsh", "xargs":
		w.goesHome = w.goesHome || word == "cd" && startsCommand(before) && namesHome(after)
		w.listing = w.listing || at(after, 0) == ' ' && (word == "-C" || startsCommand(before))
	case "echo", "printf", "cat":
		w.listing = w.listing || startsCommand(before) && isRead(before, after)
	case "find", "fd", "ls", "run-parts":
		if word == "run-parts" || startsCommand(before) && isRead(before, after) {
			w.addLister(word, after)
		}
	}
}

// addLister adds a program that prints or runs the files of a folder.
func (w *words) addLister(program, args string) {
	options := ""
	if program == "ls" && strings.HasPrefix(args, " -") {
		options = leadingPath(args[1:])
	}
	if strings.ContainsAny(options, "liL") { // its lines are no paths
		return
	}
	if w.listing = true; strings.Contains(options, "d") { // it prints only what it is given
		return
	}
	named := lists.ContainsAny(args, "*.", "name ")
	if w.anyScript = w.anyScript || !named; program != "ls" || !named {
		w.levels = max(w.levels, 1)
	}
}

// addStart notes a word that a wildcard or a variable goes on with.
func (w *words) addStart(word, line string, end int) {
	next := at(line, end)
	if next == '"' || next == '\'' {
		next = at(line, end+1)
	}
	switch next {
	case '*', '?', '[':
		if !w.listing && !w.inManifest && !strings.HasPrefix(word, ".") && !isOneOf(at(word, len(word)-1), "-_.") {
			return
		}
	case '$', '%', '{':
		isStart := isOneOf(at(word, len(word)-1), "-_.") || strings.HasPrefix(word, ".")
		if !isStart && at(line, end-len(word)-1) != '/' {
			return
		}
	default:
		return
	}
	start := strings.ToLower(strings.TrimLeft(word, "-@+"))
	if len(start) > 1 && w.names.add(^maphash.String(w.seed, start)) {
		w.starts = append(w.starts, start)
	}
}

// addFolder notes a folder if a wildcard or a variable follows it.
func (w *words) addFolder(name, after string) {
	if inName(at(after, 0)) || name == ".." && (at(after, 0) != '*' || !w.listing) {
		return
	}
	isDeep := strings.HasPrefix(after, "**")
	if isDeep && !w.listing && !w.inManifest { // as in the sources of a task
		return
	}
	if ending := endingOf(after); ending == "" {
		w.opened[strings.ToLower(name)] = true
	} else {
		w.endings[[2]string{strings.ToLower(name), ending}] = true
	}
	if isDeep && mayPickCode(after) {
		w.levels = math.MaxInt / 2
	}
}

// addStar adds a star that is all of a path's element, in a folder that has no literal name.
func (w *words) addStar(line string, i int) {
	before, after := at(line, i-1), at(line, i+1)
	if isOneOf(before, `"'`) && at(line, i-2) == '/' {
		before = '/'
	}
	isWorkspace := w.inManifest && isOneOf(before, `"'/`) && !strings.HasSuffix(line[:i], `": "`) // not a version
	switch {
	case !isOneOf(before, " \t\n(\"'/{,") || inName(after) || isOneOf(after, "}|"):
	case !w.listing && !isWorkspace && !isRun(line[:i]) || !mayPickCode(line[i:]):
	case after == '*':
		w.levels = math.MaxInt / 2
	default:
		w.levels, w.anyScript = w.levels+1, w.anyScript || after != '/' && !isWorkspace
	}
}
