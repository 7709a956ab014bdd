package recipes

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// expand replaces each reference in text.
func (m *makefile) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if m.depth > maxNesting {
		return Unknown
	}
	m.depth++
	defer func() { m.depth-- }()
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if out.WriteString(before); !found || after == "" {
			m.host.Spend(out.Len())
			return out.String()
		}
		switch after[0] {
		case '$':
			out.WriteByte('$')
			text = after[1:]
		case '(', '{':
			end := closer(after)
			out.WriteString(m.reference(after[1:end]))
			text = after[min(end+1, len(after)):]
		default:
			out.WriteString(m.value(after[:1]))
			text = after[1:]
		}
		m.host.Spend(0)
	}
}

// closer returns the index of the bracket that closes the text's first.
func closer(text string) int {
	opening, closing := text[0], byte(')')
	if opening == '{' {
		closing = '}'
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func splitArguments(text string) []string {
	var args []string
	for {
		comma := indexOutside(text, ",")
		if comma < 0 {
			return append(args, text)
		}
		args, text = append(args, text[:comma]), text[comma+1:]
	}
}

func (m *makefile) value(name string) string {
	if d := m.variables[name]; d != nil {
		if d.expanded {
			m.host.Spend(len(d.text))
			return d.text
		}
		return m.expand(d.text)
	}
	if value, ok := m.host.Getenv(name); ok {
		return value
	}
	if _, err := strconv.Atoi(name); err == nil {
		return "" // an argument that $(call) was not given
	}
	return Unknown
}

func (m *makefile) reference(text string) string {
	if name, rest := firstWord(text); rest != "" && !strings.ContainsAny(name, "$:") {
		return m.function(name, rest)
	}
	name, substitution, _ := strings.Cut(m.expand(text), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return m.value(name)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return eachWord(m.value(name), func(word string) string { return substituted(from, to, word) })
}

// shell follows $(shell), which runs even on a dry run.
func (m *makefile) shell(code string) string {
	output := m.host.Output(Step{Code: code, Route: m.where})
	for _, finder := range [...]string{"which ", "command -v "} {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(code), finder); ok {
			name, _ := firstWord(rest)
			return name
		}
	}
	return strings.ReplaceAll(output, "\n", " ")
}

// with expands text while some variables have other values.
func (m *makefile) with(values map[string]string, text string) string {
	saved := map[string]*definition{}
	for name, value := range values {
		saved[name], m.variables[name] = m.variables[name], &definition{text: value, expanded: true}
	}
	text = m.expand(text)
	maps.Copy(m.variables, saved)
	return text
}

func (m *makefile) function(name, text string) string {
	args := append(splitArguments(text), "", "")
	switch name {
	case "shell":
		return m.shell(m.expand(text))
	case "eval":
		m.depth++
		m.parse(logicalLines("$(eval)", m.expand(text)))
		m.depth--
		return ""
	case "info", "warning", "error":
		m.expand(text)
		return ""
	case "if":
		condition := strings.TrimSpace(m.expand(args[0]))
		if condition == "" || condition == Unknown && !m.host.decide(args[0]) {
			return m.expand(args[2])
		}
		return m.expand(args[1])
	case "or":
		for _, arg := range args {
			if value := strings.TrimSpace(m.expand(arg)); value != "" && (value != Unknown || m.host.decide(arg)) {
				return value
			}
		}
		return ""
	case "foreach":
		return eachWord(m.expand(args[1]), func(word string) string {
			return m.with(map[string]string{strings.TrimSpace(args[0]): word},
				strings.Join(args[2:max(2, len(args)-2)], ","))
		})
	case "call":
		values := map[string]string{}
		for i, arg := range args {
			values[strconv.Itoa(i)] = m.expand(arg)
		}
		return m.with(values, "$("+strings.TrimSpace(values["0"])+")")
	}
	for i, arg := range args {
		args[i] = m.expand(arg)
	}
	return m.textFunction(name, args)
}

func (m *makefile) textFunction(name string, args []string) string {
	switch name {
	case "strip", "sort", "abspath", "realpath":
		return strings.Join(strings.Fields(args[0]), " ")
	case "subst":
		m.host.Spend(strings.Count(args[2], args[0]) * len(args[1]))
		return strings.ReplaceAll(args[2], args[0], args[1])
	case "patsubst":
		return m.eachWord(args[2], args[1], func(word string) string { return substituted(args[0], args[1], word) })
	case "addprefix":
		return m.eachWord(args[1], args[0], func(word string) string { return args[0] + word })
	case "addsuffix":
		return m.eachWord(args[1], args[0], func(word string) string { return word + args[0] })
	case "notdir":
		return eachWord(args[0], path.Base)
	case "dir":
		return eachWord(args[0], func(word string) string { return path.Dir(word) + "/" })
	case "firstword":
		first, _ := firstWord(args[0])
		return first
	case "wildcard":
		return eachWord(args[0], func(pattern string) string { return strings.Join(m.host.Glob(pattern), " ") })
	case "filter", "filter-out":
		return m.eachWord(args[1], args[0], func(word string) string {
			fits := slices.ContainsFunc(strings.Fields(args[0]),
				func(pattern string) bool { _, ok := stem(pattern, word); return ok })
			if strings.Contains(word+args[0], Unknown) {
				return Unknown
			} else if fits != (name == "filter") {
				return ""
			}
			return word
		})
	}
	return Unknown
}

// eachWord is the function of that name, for a change that takes in other text.
func (m *makefile) eachWord(list, other string, change func(string) string) string {
	m.host.Spend((strings.Count(list, " ") + 1) * len(other))
	return eachWord(list, change)
}

func eachWord(list string, change func(string) string) string {
	var words []string
	for word := range strings.FieldsSeq(list) {
		if word = change(word); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// stem returns the part of a word that a pattern's % stands for.
func stem(pattern, word string) (string, bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	if !isPattern {
		return "", pattern == word
	}
	rest, ok := strings.CutPrefix(word, prefix)
	middle, fits := strings.CutSuffix(rest, suffix)
	return middle, ok && fits
}

func substituted(from, to, word string) string {
	if middle, ok := stem(from, word); ok {
		return strings.Replace(to, "%", middle, 1)
	}
	return word
}
