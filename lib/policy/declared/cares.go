package declared

import (
	"iter"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell"
)

// Terms returns the programs that the rules for a folder name, for when the gate has failed.
func Terms(dir string, env host.Env) (terms policy.Terms) {
	add := func(program string) {
		if name := nameIn(program); name != "" {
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
// only name the program. Longer text must also hold the rule's arguments, or give the
// program a variable, since many scripts that nobody can follow name git. The arguments
// must be on the program's line, unless the program is put in a variable.
func (s *Set) Cares(j *policy.Judgement, source string) string {
	if strings.Contains(source, settings.FileName) {
		return settings.FileName
	}
	sources := s.seen(j)
	if len(sources) == 0 {
		return ""
	}
	isWord := !strings.ContainsAny(source, " \t\n")
	// Each rule's arguments are searched for once, so that the cost stays linear.
	searched := map[*settings.Rule]bool{}
	for start, end := range wordsOf(source) {
		name := nameOf(shell.Lit(strings.TrimRight(source[start:end], `\`)))
		isAssigned := strings.HasSuffix(strings.TrimRight(source[max(start-4, 0):start], " \"'"), "=")
		if defaulted, ok := strings.CutPrefix(name, "-"); ok { // ${TF:-terraform}
			name, isAssigned = defaulted, true
		}
		mayStart := func(head settings.Head) bool {
			return head.Program == name && (isWord || isAssigned || mayFit([]string{head.First}, source[end:]))
		}
		for _, found := range sources {
			if found.Plain && !slices.ContainsFunc(found.Heads, mayStart) {
				continue // this is asked of every command line, so most must not cost a parse
			}
			file := found.File()
			for i := range file.Rules {
				rule := &file.Rules[i]
				if !isProgram(rule.Program, name) {
					continue
				}
				args := splitAtBlanks(rule.Args)
				anywhere := isAssigned && !searched[rule] && holdsAll(source, args)
				if isWord || anywhere || mayFit(args, source[end:]) {
					return "what a declared rule stops"
				}
				searched[rule] = searched[rule] || isAssigned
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
func mayFit(args []string, rest string) bool {
	const reach = 1000
	rest = strings.ReplaceAll(rest[:min(len(rest), reach)], "\r", "")
	if len(args) == 0 || strings.HasPrefix(strings.TrimLeft(rest, " \t\"\\"), "$") {
		return true
	}
	line, _, _ := strings.Cut(strings.ReplaceAll(strings.ReplaceAll(rest, "\\\n", " "), ",\n", " "), "\n")
	_, after, found := strings.Cut(line, args[0])
	for _, arg := range args[1:] {
		found = found && (strings.Contains(after, arg) || strings.Contains(after, "$"))
	}
	return found
}

func holdsAll(source string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(source, word) })
}

// wordsOf yields where each word of text starts and ends.
func wordsOf(source string) iter.Seq2[int, int] {
	const separators = " \t\r\n;&|()<>{}[]'\"`=,:"
	return func(yield func(int, int) bool) {
		for start, end := 0, 0; end <= len(source); end++ {
			if end < len(source) && strings.IndexByte(separators, source[end]) < 0 {
				continue
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}
