package recipes

import (
	"slices"
	"strconv"
	"strings"
)

// A makefile is what has been read so far.
type makefile struct {
	host *reading
	call MakeCall
	// files holds the lines of each file, which all readings share.
	files map[string][]line

	variables map[string]*definition
	rules     map[string][]*rule
	patterns  []*rule
	// targets holds the explicit targets in order.
	targets []string
	// local holds each target's own assignments.
	local   map[string][]string
	exports []string

	depth int
	// where is the route of the line in hand.
	where []string
}

type definition struct {
	text      string
	expanded  bool
	overrides bool
}

type rule struct {
	targets, prerequisites []string
	// stemOf is the target pattern of a static pattern rule.
	stemOf string
	recipe []line
}

type line struct {
	text, place string
	// statement is the text as make reads it outside a recipe.
	statement string
}

// A condition is the state of one ifeq or ifdef.
type condition struct{ active, taken bool }

func (m *makefile) read(path string) {
	if m.depth > maxNesting {
		return
	}
	if _, known := m.files[path]; !known {
		name, text, _ := m.host.Read(path)
		m.files[path] = logicalLines(name, text)
	}
	m.depth++
	m.parse(m.files[path])
	m.depth--
}

func (m *makefile) parse(lines []line) {
	const bytesPerLine = 32
	m.host.Spend(len(lines) * bytesPerLine)
	var current *rule
	var conditions []condition
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		active := len(conditions) == 0 || conditions[len(conditions)-1].active
		if recipe, ok := strings.CutPrefix(l.text, m.recipePrefix()); ok && current != nil {
			if active {
				current.recipe = append(current.recipe, line{text: recipe, place: l.place})
			}
			continue
		}
		statement := l.statement
		if statement == "" {
			continue
		}
		m.where = []string{l.place}
		keyword, rest := firstWord(statement)
		if keyword == "export" || keyword == "override" {
			if next, after := firstWord(rest); next == "define" {
				keyword, rest = next, after
			}
		}
		switch {
		case isCondition(keyword) || keyword == "else" || keyword == "endif":
			conditions = m.branch(conditions, keyword, rest)
		case keyword == "define":
			var body []string
			for i++; i < len(lines) && strings.TrimSpace(lines[i].statement) != "endef"; i++ {
				body = append(body, lines[i].text)
			}
			if active {
				m.define(strings.TrimRight(rest, " :=?+"), "=", strings.Join(body, "\n"), false)
			}
		case !active:
		case keyword == "include" || keyword == "-include" || keyword == "sinclude":
			for pattern := range strings.FieldsSeq(m.expand(rest)) {
				for _, path := range m.host.Glob(pattern) {
					m.read(path)
				}
			}
		default:
			current = m.statement(statement, l)
		}
	}
}

func (m *makefile) recipePrefix() string {
	if d := m.variables[".RECIPEPREFIX"]; d != nil && d.text != "" {
		return d.text[:1]
	}
	return "\t"
}

// logicalLines keeps each continuation in its line, where a recipe's shell needs it.
func logicalLines(name, text string) []line {
	var lines []line
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for number := 1; text != ""; {
		end := 0
		for {
			n := strings.IndexByte(text[end:], '\n')
			if n < 0 {
				end = len(text)
				break
			}
			if end += n; (end-len(strings.TrimRight(text[:end], `\`)))%2 == 0 {
				break
			}
			end++
		}
		statement := strings.TrimLeft(withoutComment(joinLines(text[:end])), " \t")
		lines = append(lines, line{text[:end], name + ":" + strconv.Itoa(number), statement})
		number += 1 + strings.Count(text[:end], "\n")
		text = text[min(end+1, len(text)):]
	}
	return lines
}

// joinLines turns each continuation, with the blanks around it, into one blank.
func joinLines(text string) string {
	before, after, continued := strings.Cut(text, "\\\n")
	if !continued {
		return text
	}
	parts := []string{strings.TrimRight(before, " \t")}
	for part := range strings.SplitSeq(after, "\\\n") {
		parts = append(parts, strings.Trim(part, " \t"))
	}
	return strings.Join(parts, " ")
}

func withoutComment(text string) string {
	if at := indexOutside(text, "#"); at >= 0 && (at == 0 || text[at-1] != '\\') {
		return text[:at]
	}
	return text
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

// indexOutside finds the first of some characters that is not inside a reference.
func indexOutside(text, characters string) int {
	if at := strings.IndexAny(text, characters); at < 0 || !strings.Contains(text[:at], "$") {
		return at
	}
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(characters, c) >= 0:
			return i
		case c == '(' || c == '{':
			if depth > 0 || i > 0 && text[i-1] == '$' {
				depth++
			}
		case (c == ')' || c == '}') && depth > 0:
			depth--
		}
	}
	return -1
}

func isCondition(keyword string) bool {
	return keyword == "ifeq" || keyword == "ifneq" || keyword == "ifdef" || keyword == "ifndef"
}

func (m *makefile) branch(conditions []condition, keyword, rest string) []condition {
	last := len(conditions) - 1
	switch {
	case isCondition(keyword):
		if last >= 0 && !conditions[last].active {
			return append(conditions, condition{taken: true})
		}
		holds := m.holds(keyword, rest)
		return append(conditions, condition{holds, holds})
	case last < 0:
	case keyword == "endif":
		return conditions[:last]
	default:
		c := &conditions[last]
		c.active = !c.taken && (rest == "" || m.holds(firstWord(rest)))
		c.taken = c.taken || c.active
	}
	return conditions
}

func (m *makefile) holds(keyword, text string) bool {
	var left, right string
	if strings.HasSuffix(keyword, "def") {
		left = m.value(m.expand(text))
	} else if inside, ok := strings.CutPrefix(text, "("); ok {
		args := append(splitArguments(strings.TrimSuffix(inside, ")")), "")
		left, right = m.expand(strings.TrimRight(args[0], " \t")), m.expand(strings.TrimLeft(args[1], " \t"))
	} else {
		left, right = firstWord(text)
		left, right = m.expand(strings.Trim(left, `"'`)), m.expand(strings.Trim(right, `"'`))
	}
	return m.host.equal(left, right, text) == (keyword == "ifeq" || keyword == "ifndef")
}

// statement reads an assignment or a rule, and returns the rule.
func (m *makefile) statement(text string, written line) *rule {
	if m.assign(text, false) {
		return nil
	}
	colon := indexOutside(text, ":")
	if colon < 0 {
		if keyword, names := firstWord(text); keyword == "export" {
			m.export(names)
		} else {
			m.expand(text) // for its $(shell) and $(eval)
		}
		return nil
	}
	r := &rule{targets: strings.Fields(m.expand(strings.TrimSuffix(text[:colon], "&")))}
	rest := strings.TrimPrefix(text[colon+1:], ":")
	if at := indexOutside(rest, ";="); at >= 0 && rest[at] == '=' {
		for _, target := range r.targets {
			m.local[target] = append(m.local[target], strings.TrimLeft(rest, " \t"))
		}
		return nil
	} else if at >= 0 {
		r.recipe = []line{{text: written.text[indexOutside(written.text, ";")+1:], place: written.place}}
		rest = rest[:at]
	}
	if rest = m.expand(rest); strings.Contains(rest, ":") {
		r.stemOf, rest, _ = strings.Cut(rest, ":")
		r.stemOf = strings.TrimSpace(r.stemOf)
	}
	r.prerequisites = strings.Fields(strings.ReplaceAll(rest, "|", " "))
	for _, target := range r.targets {
		if strings.Contains(target, "%") {
			m.patterns = append(m.patterns, r)
		} else {
			m.rules[target], m.targets = append(m.rules[target], r), append(m.targets, target)
		}
	}
	return r
}

func (m *makefile) export(names string) {
	if names == "" {
		names = "*"
	}
	m.exports = append(m.exports, strings.Fields(m.expand(names))...)
}

// assign reads an assignment, if the text is one.
func (m *makefile) assign(text string, overrides bool) bool {
	at := indexOutside(text, ":=")
	if at < 0 {
		return false
	}
	equals := at + len(text[at:]) - len(strings.TrimLeft(text[at:], ":"))
	if !strings.HasPrefix(text[equals:], "=") {
		return false
	}
	names := strings.TrimRight(text[:at], "?+!")
	words := strings.Fields(m.expand(names))
	if len(words) == 0 {
		return true
	}
	name := words[len(words)-1]
	if slices.Contains(words, "export") {
		m.export(name)
	}
	value := strings.TrimLeft(text[equals+1:], " \t") // make keeps the blanks at its end, as before a comment
	m.define(name, text[len(names):equals+1], value, overrides || slices.Contains(words, "override"))
	return true
}

func (m *makefile) define(name, operator, text string, overrides bool) {
	old := m.variables[name]
	d := &definition{text: text, overrides: overrides}
	switch _, inEnv := m.host.Getenv(name); {
	case old != nil && old.overrides && !overrides, operator == "?=" && (old != nil || inEnv):
		return
	case operator == "!=":
		d.text, d.expanded = m.shell(m.expand(text)), true
	case operator == "+=" && old != nil:
		if d.expanded = old.expanded; d.expanded {
			text = m.expand(text)
		}
		d.text = old.text + " " + text
		m.host.Spend(len(d.text))
	case strings.HasPrefix(operator, ":"):
		d.text, d.expanded = m.expand(text), true
	}
	m.variables[name] = d
}
