package discovery

import "slices"

// A sourceFile is one module of the project, cut into its top-level statements.
type sourceFile struct {
	path, text string
	tokens     []token
	// declared maps a top-level name, and "default", to its statements.
	declared map[string][]span
	// imported maps a local name to where it comes from.
	imported map[string]origin
	// reexported lists the modules of `export * from`.
	reexported []string
}

// An origin is a name exported by a module. The name "*" is the whole module.
type origin struct{ module, name string }

// A span is a run of a file's tokens.
type span struct {
	file       *sourceFile
	start, end int
}

func (s span) tokens() []token { return s.file.tokens[s.start:s.end] }

func parseSource(path, text string) *sourceFile {
	f := &sourceFile{path: path, text: text, tokens: tokenize(text), declared: map[string][]span{},
		imported: map[string]origin{}}
	start := 0
	for i := 1; i <= len(f.tokens); i++ {
		if i == len(f.tokens) || startsStatement(f.tokens[i-1], f.tokens[i]) {
			f.addStatement(span{f, start, i})
			start = i
		}
	}
	return f
}

var declarationWords = []string{"export", "import", "default", "abstract", "async", "const", "let", "var", "function",
	"class", "enum", "interface", "type"}

func isDeclarationWord(t token) bool { return !t.quoted && slices.Contains(declarationWords, t.text) }

func startsStatement(previous, t token) bool {
	return t.depth == 0 && (previous.is(";") || isDeclarationWord(t) && t.line > previous.line && !previous.is("="))
}

func (f *sourceFile) addStatement(s span) {
	tokens := s.tokens()
	if tokens[0].is("import") || tokens[0].is("export") && len(tokens) > 1 && (tokens[1].is("{") || tokens[1].is("*")) {
		f.addImports(tokens[1:])
		return
	}
	head := slices.IndexFunc(tokens, func(t token) bool { return !isDeclarationWord(t) })
	if head <= 0 {
		return
	}
	if slices.ContainsFunc(tokens[:head], func(t token) bool { return t.is("default") }) {
		f.declared["default"] = append(f.declared["default"], s)
	}
	if tokens[head-1].is("default") {
		return
	}
	// One name, or those of a destructuring pattern.
	for _, t := range tokens[head:] {
		if t.isWord() {
			f.declared[t.text] = append(f.declared[t.text], s)
		}
		if t.depth == 0 && !t.is("{") && !t.is("[") && !t.is("*") {
			break
		}
	}
}

// addImports reads the clause of an import, or of an export of other names.
// With no module named, those are the file's own.
func (f *sourceFile) addImports(clause []token) {
	module := ""
	if i := slices.IndexFunc(clause, func(t token) bool { return t.quoted }); i >= 0 {
		module, clause = clause[i].text, clause[:max(i-1, 0)]
	}
	if len(clause) == 0 || clause[0].is("type") {
		return
	}
	for i := 0; i < len(clause); i++ {
		t := clause[i]
		local, name := t.text, t.text
		switch {
		case i+2 < len(clause) && clause[i+1].is("as"):
			local = clause[i+2].text
			i += 2
		case t.is("*"):
			f.reexported = append(f.reexported, module)
			continue
		case !t.isWord():
			continue
		case t.depth == 0:
			name = "default"
		}
		if module != "" || local != name {
			f.imported[local] = origin{module, name}
		}
	}
}

func (f *sourceFile) whole() span { return span{f, 0, len(f.tokens)} }

// declaring returns the object or class whose `name` is the given one, and that
// line. Where the name is computed, the whole file stands for it.
func (f *sourceFile) declaring(name string) (span, int) {
	for i, t := range f.tokens {
		if t.quoted && t.text == name && t.depth > 0 && f.isNameField(i) {
			start := i
			for f.tokens[start].depth >= t.depth {
				start--
			}
			block := span{f, start, f.closing(start)}
			// A class also inherits: take its head, back to the keyword.
			for j := start - 1; j >= 0 && f.tokens[j].depth == 0 && !f.tokens[j].is(";") && !f.tokens[j].is("}"); j-- {
				if f.tokens[j].is("extends") {
					block.start = j
				}
			}
			return block, t.line
		}
	}
	return f.whole(), 1
}

// isNameField reports whether the token is the value in `name: x`, `name = x` or `name: string = x`.
func (f *sourceFile) isNameField(value int) bool {
	return value >= 2 && f.tokens[value-2].is("name") ||
		value >= 4 && f.tokens[value-4].is("name") && f.tokens[value-1].is("=")
}

// closing returns the index after the bracket that closes the one at open.
func (f *sourceFile) closing(open int) int {
	for i := open + 1; i < len(f.tokens); i++ {
		if f.tokens[i].depth <= f.tokens[open].depth {
			return i + 1
		}
	}
	return len(f.tokens)
}

// methods cuts a class into its methods, by name, and the rest. Any other
// statement is all rest.
func (s span) methods() (methods map[string][]span, rest []span) {
	f, tokens := s.file, s.tokens()
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.depth == 0 && t.is("class") }) {
		return nil, []span{s}
	}
	methods = map[string][]span{}
	from := s.start
	for i := s.start + 1; i+1 < s.end; i++ {
		t, previous := f.tokens[i], f.tokens[i-1]
		isMethod := t.depth == 1 && t.isWord() && f.tokens[i+1].is("(") && !t.is("constructor") &&
			(previous.isWord() && !previous.is("new") || previous.is("{") || previous.is("}") || previous.is(";"))
		if !isMethod {
			continue
		}
		end := f.closing(i + 1)
		for end < s.end &&
			(!f.tokens[end].is("{") || slices.ContainsFunc([]string{":", "<", "|", "&"}, f.tokens[end-1].is)) {
			end++ // past the return type
		}
		if end == s.end {
			break
		}
		end = f.closing(end)
		rest = append(rest, span{f, from, i})
		methods[t.text] = append(methods[t.text], span{f, i + 1, end})
		from, i = end, end-1
	}
	return methods, append(rest, span{f, from, s.end})
}
