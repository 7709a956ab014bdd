// Package spawns finds the commands that a program in another language starts
// with literal text.
//
// It does not parse the language. It cuts the text into tokens, so that strings
// and comments are never taken for code, and finds the calls that start a
// process. Their arguments are worked out from strings, lists, and the names
// bound to them anywhere in the file: by assignment, by a loop, or as the
// parameters of a function. Every such call is taken to run. Anything else in
// an argument is unknown text.
package spawns

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	lists "lua-agent-builder/lib/text"
)

// A Language is a family of syntax.
type Language int

// The languages. PHP is read as Perl.
const (
	JavaScript Language = iota
	Python
	Perl
	Ruby
	Lua
	Awk
)

// A Spawn is one start of a process: of Args, or else of a shell that runs Code.
type Spawn struct {
	Args       []shell.Word
	Code       shell.Word
	Dir, Input shell.Word
	Line       int
}

// A Program is what a source text was found to do.
type Program struct {
	Spawns []Spawn
	Files  []shell.FileUse

	scanner *scanner
}

// A vocabulary lists a language's functions that matter.
type vocabulary struct {
	// modules, if any, must be mentioned for a spawner's name to count: "exec"
	// and "run" mean many things.
	modules, spawners string
	readers, writers  string
}

func vocabularyOf(language Language) vocabulary {
	switch language {
	case JavaScript:
		return vocabulary{
			modules: "child_process execa shelljs zx cross-spawn Bun Deno bun",
			spawners: "exec execSync execFile execFileSync spawn spawnSync fork execa execaSync execaCommand " +
				"execaCommandSync Command $",
			readers: "readFile readFileSync createReadStream readTextFile",
			writers: "writeFile writeFileSync appendFile appendFileSync createWriteStream rmSync unlinkSync",
		}
	case Python:
		return vocabulary{
			modules: "os subprocess pexpect pty asyncio",
			spawners: "system popen run call check_call check_output Popen getoutput getstatusoutput spawn " +
				"execl execlp execv execvp execvpe create_subprocess_shell create_subprocess_exec",
			readers: "open read_text read_bytes dotenv_values", writers: "remove unlink write_text",
		}
	case Perl:
		return vocabulary{spawners: "system exec shell_exec passthru popen proc_open",
			readers: "open file_get_contents readfile"}
	case Ruby:
		return vocabulary{spawners: "system exec spawn popen capture2 capture2e capture3 popen3 sh",
			readers: "open read readlines"}
	case Lua:
		return vocabulary{spawners: "execute popen", readers: "open lines"}
	}
	return vocabulary{spawners: "system"}
}

func listed(list, name string) bool { return lists.Listed(list, name) }

// Scan reads a program that is given args. A NUL in the source is an unknown
// stretch. spend counts the work against the caller's limits.
func Scan(language Language, source string, args []shell.Word, spend func(bytes int)) Program {
	spend(len(source))
	s := &scanner{language: language, source: source, args: args, spend: spend, vocabulary: vocabularyOf(language)}
	s.tokens = tokenize(language, source, spend)
	s.bind()
	program := Program{scanner: s}
	spawns := s.modules == "" || slices.ContainsFunc(s.tokens, func(t token) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(t.text, "node:"), "/")
		return len(name) < 20 && listed(s.modules, name)
	}) || strings.HasPrefix(source, "#!/usr/bin/env zx")
	for i, t := range s.tokens {
		switch {
		case t.kind == command:
			program.add(i, Spawn{}, s.evaluate(span{i, i + 1}))
		case t.text == "|" && t.kind == symbol && language == Awk:
			program.awkPipe(i)
		case t.kind != name || s.definitions[i]:
		case spawns && s.isSpawner(i):
			program.call(i)
		case listed(s.readers, t.text) || listed(s.writers, t.text):
			program.open(i)
		case listed("copyFile copyFileSync cpSync renameSync", t.text),
			s.is(i-2, "shutil") && listed("copy copy2 copyfile move", t.text):
			program.copy(i)
		}
	}
	return program
}

// Strings returns the text that the program may print or write to a file.
func (p Program) Strings() []shell.Word {
	var texts []shell.Word
	s := p.scanner
	for i, t := range s.tokens {
		var values []value
		switch {
		case t.kind != name:
		case listed("print printf log puts write write_text say", t.text):
			values = s.printed(i)
		case listed(s.writers, t.text):
			if args := s.arguments(i); len(args) > 1 {
				values = s.evaluate(args[1])
			}
		}
		for _, v := range values {
			texts = append(texts, v.text())
		}
	}
	return texts
}

func (s *scanner) printed(i int) []value {
	printed := []value{{}}
	for n, arg := range s.arguments(i) {
		if n > 0 {
			printed = s.product(printed, one(shell.Lit(" ")), concat)
		}
		printed = s.product(printed, s.evaluate(arg), concat)
	}
	return printed
}

func (s *scanner) isSpawner(i int) bool {
	if i > 1 && s.is(i-1, ".") && (s.tokens[i-2].kind == pattern || s.patterns[s.tokens[i-2].text]) {
		return false // a regular expression's exec
	}
	return listed(s.spawners, s.tokens[i].text) || s.aliases[s.tokens[i].text]
}

// add notes a spawn for each value that its command may have.
func (p *Program) add(i int, spawn Spawn, commands []value) {
	s := p.scanner
	s.line += strings.Count(s.source[s.counted:max(s.counted, s.tokens[i].at)], "\n")
	s.counted = max(s.counted, s.tokens[i].at)
	spawn.Line = s.line + 1
	for _, v := range commands {
		if spawn.Args, spawn.Code = v.words, v.text(); !v.list || len(v.words) > 0 &&
			strings.Contains(v.words[0].Prefix(), " ") && !strings.Contains(v.words[0].Prefix(), `\`) {
			spawn.Args = nil
		}
		p.Spawns = append(p.Spawns, spawn)
	}
}

// call notes what a spawner's call starts.
func (p *Program) call(i int) {
	s := p.scanner
	var spawn Spawn
	var commands []value
	positional := 0
	for _, arg := range s.arguments(i) {
		if s.setting(arg, &spawn) {
			continue
		}
		values := s.evaluate(arg)
		if positional++; positional == 1 {
			commands = values
			continue
		}
		if s.language == JavaScript && !values[0].list && !strings.Contains(s.tokens[i].text, "File") &&
			!strings.HasPrefix(s.tokens[i].text, "spawn") ||
			s.tokens[i].text == "popen" || positional > 2 && s.language == JavaScript {
			break // options, a callback or a mode
		}
		commands = s.product(commands, values, extend)
	}
	for n, v := range commands {
		switch callee := s.tokens[i].text; {
		case callee == "fork":
			commands[n] = extend(value{words: shell.Lits("node")}, v)
		case s.language == Python && strings.HasPrefix(callee, "exec") && len(v.words) > 1:
			commands[n].words = slices.Delete(slices.Clone(v.words), 1, 2) // argv[0]
		}
	}
	p.add(i, spawn, commands)
}

// setting reads an argument such as cwd="x" or {cwd: "x"}, if it is one.
func (s *scanner) setting(arg span, spawn *Spawn) bool {
	settings := []span{arg}
	switch {
	case s.is(arg.from, "{"):
		settings = s.split(span{arg.from + 1, s.tokens[arg.from].mate}, ",")
	case arg.to-arg.from == 1 && s.objects[s.tokens[arg.from].text]:
		return true
	case !s.is(arg.from+1, "=") || s.tokens[arg.from].text == "args":
		return s.is(arg.from, "**")
	}
	for _, setting := range settings {
		value := span{min(setting.from+2, setting.to), setting.to}
		if value.from == value.to {
			value = setting // the short form {cwd}
		}
		if s.is(setting.from, "cwd") {
			spawn.Dir = only(s.evaluate(value))
		} else if s.is(setting.from, "input") {
			spawn.Input = only(s.evaluate(value))
		}
	}
	return true
}

// awkPipe notes `"COMMAND" | getline` and `print TEXT | "COMMAND"`.
func (p *Program) awkPipe(i int) {
	s := p.scanner
	from := i
	for from > 0 && !s.endsStatement(from-1) && !s.is(from-1, "(") && !s.is(from-1, "{") {
		if from--; s.is(from, ")") {
			from = s.tokens[from].mate
		}
	}
	if s.is(i+1, "getline") {
		p.add(i, Spawn{}, s.evaluate(span{from, i}))
		return
	}
	for at := from; at < i; at++ {
		if s.is(at, "print") || s.is(at, "printf") {
			for _, input := range s.printed(at) {
				p.add(i, Spawn{Input: input.text()}, s.evaluate(s.expression(i+1)))
			}
		}
	}
}

// open notes a file that is opened. Perl's open may start a command instead.
func (p *Program) open(i int) {
	s := p.scanner
	args := s.arguments(i)
	if s.language == Perl && s.is(i, "open") && len(args) > 1 {
		mode := only(s.evaluate(args[1]))
		if strings.Contains(mode.Text(""), "|") {
			command := s.evaluate(args[len(args)-1])
			for n, v := range command {
				command[n] = value{words: []shell.Word{v.text().Edit(func(t string) string {
					return strings.Trim(t, "| ")
				})}}
			}
			p.add(i, Spawn{}, command)
			return
		}
		args = args[len(args)-1:]
	}
	if s.is(i-1, ".") && listed("read_text read_bytes write_text", s.tokens[i].text) {
		args = []span{s.receiver(i)}
	}
	if len(args) == 0 {
		return
	}
	name, mode := s.tokens[i].text, ""
	if len(args) > 1 && name == "open" {
		mode = only(s.evaluate(args[1])).Text("")
	}
	kinds := []shell.UseKind{shell.Reads}
	if listed("writeFile writeFileSync write_text", name) || strings.Contains(mode, "w") {
		kinds = []shell.UseKind{shell.Writes, shell.Replaces}
	} else if listed(s.writers, name) || strings.ContainsAny(mode, "ax") {
		kinds = []shell.UseKind{shell.Writes}
	}
	for _, path := range s.evaluate(args[0]) {
		for _, kind := range kinds {
			p.Files = append(p.Files, shell.FileUse{Path: path.text(), Kind: kind})
		}
	}
}

// copy notes the file that a copy or a move replaces.
func (p *Program) copy(i int) {
	if args := p.scanner.arguments(i); len(args) > 1 {
		for _, path := range p.scanner.evaluate(args[1]) {
			p.Files = append(p.Files, shell.FileUse{Path: path.text(), Kind: shell.Writes},
				shell.FileUse{Path: path.text(), Kind: shell.Replaces})
		}
	}
}
