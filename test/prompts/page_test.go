package prompts

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"

	"lua-agent-builder/test/need"
)

// A page is a prompt or a page of the manual.
type page struct {
	Name         string `yaml:"name"`
	Description  string `yaml:"description"`
	ArgumentHint string `yaml:"argument-hint"`
	AllowedTools string `yaml:"allowed-tools"`
	Tools        string `yaml:"tools"`
	Model        string `yaml:"model"`
	UserOnly     bool   `yaml:"disable-model-invocation"`
	UserInvoked  bool   `yaml:"user-invocable"`

	path, body string
}

func slashCommands(t *testing.T) []page { return pages(t, "commands/*.md") }
func subagents(t *testing.T) []page     { return pages(t, "agents/*.md") }
func prompts(t *testing.T) []page       { return append(slashCommands(t), subagents(t)...) }
func knowledge(t *testing.T) []page     { return pages(t, "skills/*/*.md") }
func manual(t *testing.T) []page {
	return slices.Concat(pages(t, "docs/*.md"), pages(t, "*.md"), knowledge(t))
}

func pages(t *testing.T, pattern string) (found []page) {
	t.Helper()
	root := need.Checkout(t)
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p := page{path: filepath.ToSlash(path[len(root)+1:]), body: string(data)}
		if rest, has := strings.CutPrefix(p.body, "---\n"); has {
			var front string
			front, p.body, _ = strings.Cut(rest, "\n---\n")
			decoder := yaml.NewDecoder(strings.NewReader(front))
			decoder.KnownFields(true) // the client ignores a misspelt key
			if err := decoder.Decode(&p); err != nil {
				t.Fatalf("%s: %v", p.path, err)
			}
		}
		found = append(found, p)
	}
	return found
}

// list splits a front-matter list of tools.
func list(field string) []string {
	return slices.DeleteFunc(regexp.MustCompile(`,\s*`).Split(field, -1), func(item string) bool { return item == "" })
}

// A snippet is a code span, or one line of a shell block.
type snippet struct {
	Code string
	// Sentence is the one around a span, or the paragraph before a block.
	Sentence string
	Block    bool
}

var sentenceEnd = regexp.MustCompile(`[.?!]\**\s+`)

func (p page) snippets() (found []snippet) {
	source := []byte(p.body)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.CodeSpan:
			found = append(found, snippet{Code: plain(n, nil, source), Sentence: sentenceAround(n, source)})
		case *ast.FencedCodeBlock:
			for _, line := range shellLines(n, source) {
				found = append(found, snippet{line, plain(n.PreviousSibling(), nil, source), true})
			}
		}
		return ast.WalkContinue, nil
	})
	return found
}

// shellLines returns the commands of a block. In a transcript, those are the
// lines after a "$ ".
func shellLines(block *ast.FencedCodeBlock, source []byte) (lines []string) {
	code := string(bytes.ReplaceAll(block.Lines().Value(source), []byte("\\\n"), nil))
	transcript := strings.HasPrefix(code, "$ ")
	if !transcript && !slices.Contains([]string{"", "sh", "bash", "shell"}, string(block.Language(source))) {
		return nil
	}
	for line := range strings.Lines(code) {
		if command, typed := strings.CutPrefix(line, "$ "); typed == transcript {
			lines = append(lines, strings.TrimSpace(command))
		}
	}
	return lines
}

const mark = "\x00"

func sentenceAround(span ast.Node, source []byte) string {
	parent := span
	for parent.Type() == ast.TypeInline {
		parent = parent.Parent()
	}
	sentences := sentenceEnd.Split(plain(parent, span, source), -1)
	i := slices.IndexFunc(sentences, func(s string) bool { return strings.Contains(s, mark) })
	return strings.Replace(sentences[i], mark, "…", 1)
}

// plain returns a node's text on one line, with mark in place of the node marked.
func plain(n, marked ast.Node, source []byte) string {
	if n == nil {
		return ""
	}
	if n == marked {
		return mark
	}
	var out strings.Builder
	if leaf, is := n.(*ast.Text); is {
		out.WriteString(strings.ReplaceAll(string(leaf.Value(source)), "\n", " "))
		if leaf.SoftLineBreak() {
			out.WriteByte(' ')
		}
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		out.WriteString(plain(child, marked, source))
	}
	return out.String()
}

func TestSnippets(t *testing.T) {
	p := page{body: "Run `lua a\nb`. Never run **`lua c`** here.\n\n| x |\n|---|\n| `lua d\\|e` |\n\n" +
		"Send:\n\n```sh\nlua f \\\n--g\n```\n\n```console\n$ lua h\nlua is output\n```\n\n```json\nlua i\n```\n"}
	want := []snippet{
		{Code: "lua a b", Sentence: "Run …"},
		{Code: "lua c", Sentence: "Never run … here."},
		{Code: "lua d|e", Sentence: "…"},
		{Code: "lua f --g", Sentence: "Send:", Block: true},
		{Code: "lua h", Block: true},
	}
	if diff := cmp.Diff(want, p.snippets()); diff != "" {
		t.Errorf("snippets (-want +got):\n%s", diff)
	}
}
