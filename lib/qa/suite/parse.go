package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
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
	if err := newMistakes(name, p.mistakes); err != nil {
		return Suite{}, err
	}
	return s, nil
}

// newMistakes returns nil if there are none.
func newMistakes(file string, list []Mistake) error {
	if len(list) == 0 {
		return nil
	}
	seen := map[Mistake]bool{} // each case of an entry repeats the entry's mistakes
	list = slices.DeleteFunc(list, func(m Mistake) bool {
		defer func() { seen[m] = true }()
		return seen[m]
	})
	slices.SortStableFunc(list, func(a, b Mistake) int { return cmp.Compare(a.Line, b.Line) })
	return &Mistakes{file, list}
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
