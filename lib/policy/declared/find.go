package declared

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell"
)

// maxFolders bounds how many folders of one command are searched for a file.
const maxFolders = 2000

// base returns the files that apply wherever the command goes.
func (s *Set) base(j *policy.Judgement) []*settings.File {
	if s.fixed || s.started {
		return s.always
	}
	s.started = true
	s.always = s.above(nil, j.Dir)
	if j.ProjectDir != j.Dir {
		s.always = s.above(s.always, j.ProjectDir)
	}
	if own := settings.OwnPath(j.Environ); own != "" {
		s.always = s.at(s.always, own)
	}
	s.always = slices.Clip(s.always)
	return s.always
}

// filesFor returns the files that apply to a program: those of its own folder too.
func (s *Set) filesFor(j *policy.Judgement, c *shell.Command) []*settings.File {
	dir, _ := c.Dir()
	if other, ok := workingFolder(c.Args); ok {
		dir = host.Under(dir, other)
	}
	if s.fixed || dir == j.Dir {
		return s.base(j)
	}
	files, known := s.byDir[dir]
	if known {
		return files
	}
	if files = s.base(j); len(s.byDir) == maxFolders {
		j.Add(c, policy.NotChecked("a declared rule", "it enters too many folders"))
		return files
	}
	files = s.above(files, dir)
	if target, err := host.Resolve(dir); err == nil && target != dir {
		files = s.above(files, target)
	}
	if s.byDir == nil {
		s.byDir = map[string][]*settings.File{}
	}
	s.byDir[dir] = files
	return files
}

// workingFolder returns the folder that a program is told to work in, as by git -C.
func workingFolder(args []shell.Word) (string, bool) {
	for i, arg := range args[:min(len(args), 4)] {
		if folder, ok := arg.CutPrefix("-chdir="); ok {
			return folder.Literal()
		}
		if (arg.Is("-C") || arg.Is("--prefix") || arg.Is("--cwd")) && i+1 < len(args) {
			return args[i+1].Literal()
		}
	}
	return "", false
}

// above adds the files at or above a folder.
func (s *Set) above(files []*settings.File, dir string) []*settings.File {
	if filepath.IsAbs(dir) {
		for path := range settings.Paths(dir) {
			files = s.at(files, path)
		}
	}
	return files
}

// at adds the file at a path, if there is one. It is read only once.
func (s *Set) at(files []*settings.File, path string) []*settings.File {
	file, known := s.byPath[path]
	if !known {
		if file = settings.Load(path); s.byPath == nil {
			s.byPath = map[string]*settings.File{}
		}
		if s.byPath[path] = file; file != nil {
			s.loaded = append(s.loaded, file)
		}
	}
	if file == nil || slices.Contains(files, file) {
		return files
	}
	return append(files, file)
}

// seen returns every file that has applied to some part of the command so far.
func (s *Set) seen(j *policy.Judgement) []*settings.File {
	if files := s.base(j); s.fixed {
		return files
	}
	return s.loaded
}

// Terms returns the programs that the rules for a folder name, for when the gate has failed.
func Terms(dir string, env host.Env) (terms policy.Terms) {
	add := func(program string) {
		if name := nameOf(shell.Lit(program)); name != "" {
			terms = append(terms, policy.Term{Text: name, Starts: true, Ends: true})
		}
	}
	for _, file := range settings.Find(dir, env) {
		for _, rule := range file.Rules {
			add(rule.Program)
		}
		for _, problem := range file.Problems {
			for _, program := range problem.Programs {
				add(program)
			}
		}
	}
	return terms
}

// Cares looks for the file's name, and for what a rule is about. A single word need
// only name the program. Longer text must also hold the rule's arguments or give the
// program a variable, since many scripts that nobody can follow name git.
func (s *Set) Cares(j *policy.Judgement, source string) string {
	if strings.Contains(source, settings.FileName) {
		return settings.FileName
	}
	files := s.seen(j)
	if len(files) == 0 {
		return ""
	}
	isWord := !strings.ContainsAny(source, " \t\n")
	for name, rest := range wordsOf(source) {
		for _, file := range files {
			for i := range file.Rules {
				if rule := &file.Rules[i]; isProgram(rule.Program, name) && (isWord || mayFit(rule, rest)) {
					return "what a declared rule stops"
				}
			}
			for _, problem := range file.Problems {
				if !file.Unreadable && concerns(file, problem, name) {
					return "what a declared rule may stop"
				}
			}
		}
	}
	return ""
}

// mayFit reports whether the text after a program's name may give it a rule's arguments.
func mayFit(rule *settings.Rule, rest string) bool {
	const reach = 1000
	rest = rest[:min(len(rest), reach)]
	if len(rule.Args) == 0 || strings.HasPrefix(strings.TrimLeft(rest, " \t\"\\"), "$") {
		return true
	}
	line, _, _ := strings.Cut(strings.NewReplacer("\\\n", " ", "\\\r\n", " ", ",\n", " ").Replace(rest), "\n")
	_, after, found := strings.Cut(line, rule.Args[0])
	for _, arg := range rule.Args[1:] {
		found = found && (strings.Contains(after, arg) || strings.Contains(after, "$"))
	}
	return found
}

// wordsOf yields each word of text as the name of a program, with the text after it.
func wordsOf(source string) func(func(name, rest string) bool) {
	const separators = " \t\r\n;&|()<>{}[]'\"`=,:"
	return func(yield func(string, string) bool) {
		for source != "" {
			end := strings.IndexAny(source, separators)
			if end < 0 {
				end = len(source)
			}
			if end > 0 && !yield(nameOf(shell.Lit(strings.TrimRight(source[:end], `\`))), source[end:]) {
				return
			}
			source = source[min(end+1, len(source)):]
		}
	}
}
