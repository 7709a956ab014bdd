package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/text"
)

const (
	maxFile   = 4 << 20
	maxRepeat = 100
	// maxShown bounds the mistakes in one message.
	maxShown = 20
)

// A Mistake is something wrong at one line of a suite.
type Mistake struct {
	Line    int
	Problem string
}

// Mistakes is the error of a suite that cannot be run.
type Mistakes struct {
	File string
	List []Mistake
}

func (m *Mistakes) Error() string {
	var lines []string
	for _, mistake := range m.List[:min(len(m.List), maxShown)] {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", m.File, mistake.Line, mistake.Problem))
	}
	if more := len(m.List) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Parse reads a suite. What is wrong in it is a [*Mistakes], which calls the file name.
func Parse(name string, file io.Reader) (Suite, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return Suite{}, err
	}
	if len(data) > maxFile {
		return Suite{}, fmt.Errorf("%s is larger than %d MB: split it into several suites", name, maxFile>>20)
	}
	var p parser
	var s Suite
	if root := p.document(data); root != nil && p.version(root) {
		s = p.suite(root)
	}
	if len(p.mistakes) > 0 {
		slices.SortStableFunc(p.mistakes, func(a, b Mistake) int { return cmp.Compare(a.Line, b.Line) })
		return Suite{}, &Mistakes{name, slices.Compact(p.mistakes)}
	}
	return s, nil
}

var (
	syntaxPrefix     = text.Pattern(`^(?:yaml: )?(?:line \d+: )?`)
	questionInBraces = text.Pattern(`(?:\[|[{,] *\w+: )[^"',]*\?`)
	colonInText      = text.Pattern(`^(?:- )?\w+: [^"'{\[]*: `)
)

// document returns the file's one document, if it can be read.
func (p *parser) document(data []byte) *yaml.Node {
	switch all, err := documents(data); {
	case err != nil:
		p.mistakes = append(p.mistakes, syntaxMistake(data, err))
	case len(all) == 0:
		p.mistakes = append(p.mistakes, Mistake{1, "the file is empty: a suite starts with `version: 1`"})
	case len(all) > 1:
		p.fail(all[1], "a second document starts here, and a suite is one: remove the `---`")
	case p.bounded(all[0]):
		return all[0].Content[0]
	}
	return nil
}

// documents returns the documents that are not empty.
func documents(data []byte) (all []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		if !isNull(document.Content[0]) {
			all = append(all, document)
		}
	}
}

// syntaxMistake adds to the parser's words the causes that are hard to see in an editor.
func syntaxMistake(data []byte, err error) Mistake {
	lines := slices.Collect(bytes.Lines(data))
	m := Mistake{brokenLine(lines), "this is not valid YAML: " + syntaxPrefix().ReplaceAllString(err.Error(), "")}
	switch line := bytes.TrimLeft(lines[m.Line-1], " "); {
	case !utf8.Valid(line):
		m.Problem += " (save the file as UTF-8)"
	case bytes.HasPrefix(line, []byte("\t")):
		m.Problem += " (indent with spaces, not tabs)"
	case bytes.HasPrefix(line, []byte("```")):
		m.Problem += " (remove the Markdown fence)"
	case bytes.ContainsRune(slices.Concat(lines[:m.Line]...), '\u00a0'):
		m.Problem += " (the file has a no-break space: type a plain one)"
	case questionInBraces().Match(line):
		m.Problem += " (inside { } or [ ], put quotes around a text that has a question mark)"
	case colonInText().Match(line):
		m.Problem += " (put quotes around a text that has a colon)"
	}
	return m
}

// brokenLine returns the line of a syntax error: the first at which the file,
// cut off there, fails as the whole does. The parser's own number is that of
// the enclosing block, is often one too low, and is missing from some errors.
func brokenLine(lines [][]byte) int {
	failure := func(n int) string {
		// The blanks keep a bad byte at the cut from reading as an unfinished character.
		_, err := documents(append(slices.Concat(lines[:n]...), "    "...))
		return fmt.Sprint(err)
	}
	whole := failure(len(lines))
	return 1 + sort.Search(len(lines), func(i int) bool { return failure(i+1) == whole })
}

// version is checked alone, so that nothing is quoted from a file that is no suite.
func (p *parser) version(root *yaml.Node) bool {
	for key, value := range pairs(root) {
		if !strings.EqualFold(key.Value, "version") {
			continue
		}
		version, _ := strconv.ParseFloat(value.Value, 64)
		switch {
		case version > formatVersion:
			p.fail(value, "this release reads suites of version %d, and this one is newer: update the plugin",
				formatVersion)
		case version != formatVersion:
			p.fail(value, "the version must be %d", formatVersion)
		}
		return version == formatVersion
	}
	p.fail(root, "a suite starts with `version: %d`", formatVersion)
	return false
}

func (p *parser) suite(root *yaml.Node) (s Suite) {
	p.object(root, "a suite", fields{
		"version":       func(*yaml.Node) {},
		"conversations": listOf(p, &s.Conversations, p.conversation),
		"tools":         listOf(p, &s.Tools, p.tool),
		"workflows":     listOf(p, &s.Workflows, p.workflow),
	})
	if len(s.Conversations)+len(s.Tools)+len(s.Workflows) == 0 && len(p.mistakes) == 0 {
		p.fail(root, "the suite has nothing to run: add conversations, tools or workflows")
	}
	return s
}

// entry reads the keys that all entries share, and those of one kind.
func (p *parser) entry(n *yaml.Node, what string, h *Head, own fields, required ...string) {
	all := fields{
		"name": p.text(&h.Name), "label": p.text(&h.Label),
		"repeat": p.number(&h.Repeat, 1, maxRepeat), "pass": p.number(&h.Pass, 1, maxRepeat),
	}
	maps.Copy(all, own)
	seen := p.object(n, what, all, append(required, "name")...)
	h.Line, h.Repeat = n.Line, max(h.Repeat, 1)
	if h.Pass = cmp.Or(h.Pass, h.Repeat); h.Pass > h.Repeat {
		p.fail(seen["pass"], "%d runs must pass, but repeat allows only %d", h.Pass, h.Repeat)
	}
	h.Label = p.unique(what, cmp.Or(h.Label, h.Name))
}

// unique numbers a label that is taken, since one tool often has several tests.
func (p *parser) unique(kind, label string) string {
	if p.labels == nil {
		p.labels = map[[2]string]int{}
	}
	key := [2]string{kind, label}
	if p.labels[key]++; p.labels[key] > 1 {
		return p.unique(kind, fmt.Sprintf("%s #%d", label, p.labels[key]))
	}
	return label
}

// expect reads the assertions on text, and those of one kind of entry.
func (p *parser) expect(t *Text, own fields) reader {
	all := fields{
		"contains": p.texts(&t.Contains), "absent": p.texts(&t.Absent),
		"matches": p.patterns(&t.Matches), "notMatches": p.patterns(&t.NotMatches),
	}
	maps.Copy(all, own)
	return func(n *yaml.Node) { p.object(n, "expect", all) }
}

func (p *parser) conversation(n *yaml.Node) (c Conversation) {
	p.entry(n, "a conversation", &c.Head, fields{"turns": func(turns *yaml.Node) {
		if isNull(turns) || turns.Kind == yaml.SequenceNode && len(turns.Content) == 0 {
			p.fail(turns, "a conversation needs at least one turn")
		}
		listOf(p, &c.Turns, p.turn)(turns)
	}}, "turns")
	return c
}

func (p *parser) turn(n *yaml.Node) (t Turn) {
	p.object(n, "a turn", fields{
		"say": p.text(&t.Say),
		"expect": p.expect(&t.Text, fields{
			"calls": p.names(&t.Calls), "neverCalls": p.names(&t.NeverCalls), "toolsSucceed": p.flag(&t.ToolsSucceed),
			"within": p.duration(&t.Within), "allowSecret": p.flag(&t.AllowSecret),
		}),
	}, "say")
	return t
}

func (p *parser) tool(n *yaml.Node) (t Tool) {
	p.entry(n, "a tool test", &t.Head, fields{
		"input":  p.input(&t.Input),
		"expect": p.expect(&t.Text, fields{"rejects": p.flag(&t.Rejects)}),
	})
	return t
}

func (p *parser) workflow(n *yaml.Node) (w Workflow) {
	p.entry(n, "a workflow test", &w.Head, fields{
		"input": p.input(&w.Input), "approve": p.names(&w.Approve), "deny": p.names(&w.Deny),
		"stepOutputs": p.values(&w.StepOutputs), "signals": p.values(&w.Signals),
		"expect": p.expect(&w.Text, fields{"reaches": p.names(&w.Reaches), "avoids": p.names(&w.Avoids),
			"exitCode": p.number(&w.ExitCode, 0, 255)}),
	})
	return w
}
