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
	var files []*settings.File
	for _, seen := range s.seen(j) {
		files = append(files, seen.File())
	}
	if len(files) == 0 {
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
		for _, file := range files {
			for i := range file.Rules {
				rule := &file.Rules[i]
				if !isProgram(rule.Program, name) {
					continue
				}
				anywhere := isAssigned && !searched[rule] && holdsAll(source, rule.Args)
				if isWord || anywhere || mayFit(rule, source[end:]) {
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
func mayFit(rule *settings.Rule, rest string) bool {
	const reach = 1000
	rest = strings.ReplaceAll(rest[:min(len(rest), reach)], "\r", "")
	if len(rule.Args) == 0 || strings.HasPrefix(strings.TrimLeft(rest, " \t\"\\"), "$") {
		return true
	}
	line, _, _ := strings.Cut(strings.ReplaceAll(strings.ReplaceAll(rest, "\\\n", " "), ",\n", " "), "\n")
	_, after, found := strings.Cut(line, rule.Args[0])
	for _, arg := range rule.Args[1:] {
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
