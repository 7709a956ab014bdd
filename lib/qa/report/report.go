// Package report writes the results of a QA run for programs and for people.
//
// Nearly all of the text is an agent's or a model's. It is redacted once, as a
// whole, before any form is made of it, and each form escapes it in its own way.
// The page has no script and loads nothing, which its own policy enforces.
package report

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/text"

	texttemplate "text/template"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

//go:embed templates
var templates embed.FS

// Files holds the paths of a report.
type Files struct {
	Results  string `json:"results"`
	Markdown string `json:"markdown"`
	HTML     string `json:"html"`
}

// Write aggregates a run and saves its report. It returns the results as they were saved: redacted.
func Write(run *store.Run, environ host.Env) (*verdict.Results, Files, error) {
	results, err := Results(run, environ)
	if err != nil {
		return nil, Files{}, err
	}
	documents, err := render(results)
	if err != nil {
		return nil, Files{}, err
	}
	data := store.FileIn[*verdict.Results](run, "report/results.json")
	errs := []error{data.Save(results)}
	for name, document := range documents {
		errs = append(errs, run.Blob("report/"+name).Write(document))
	}
	return results, Files{data.Path, run.Blob("report/report.md").Path,
		run.Blob("report/report.html").Path}, errors.Join(errs...)
}

// Results aggregates a run and redacts all of it, since graders and planners write their files directly.
func Results(run *store.Run, environ host.Env) (*verdict.Results, error) {
	results, err := verdict.Aggregate(run)
	if err != nil {
		return nil, err
	}
	return probe.Redacted(environ, run.Project, results)
}

// render returns the page, the Markdown and the diagrams that the Markdown links to, by file name.
func render(results *verdict.Results) (map[string][]byte, error) {
	v := newView(results)
	html := template.Must(template.New("").Funcs(functions()).ParseFS(templates, "*/*.html", "*/*.css", "*/*.txt"))
	md := texttemplate.Must(texttemplate.New("").Funcs(functions()).ParseFS(templates, "*/*.md", "*/*.txt"))
	var page, markdown bytes.Buffer
	err := errors.Join(html.ExecuteTemplate(&page, "report.html", v), md.ExecuteTemplate(&markdown, "report.md", v))
	documents := map[string][]byte{"report.html": page.Bytes(), "report.md": markdown.Bytes()}
	for _, d := range v.Diagrams {
		documents[d.File] = []byte(d.SVG)
	}
	return documents, err
}

// maxExcerpt bounds a tool's input or output on a page. results.json has all of it.
const maxExcerpt = 400

func functions() template.FuncMap {
	return template.FuncMap{
		"md":      func(value any) string { return markdownText(fmt.Sprint(value)) }, // templates pass named strings
		"join":    func(list []string) string { return strings.Join(list, ", ") },
		"excerpt": excerpt,
		"json":    func(raw json.RawMessage) string { return excerpt(string(pretty.Ugly(raw))) },
		"seconds": seconds,
		"when":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"word":    statusWord,
		"sign":    statusSign,
		"svg":     func(d discovery.Diagram) template.HTML { return template.HTML(d.SVG) }, // diagram escapes its text
	}
}

func seconds(ms int64) string { return fmt.Sprintf("%.1f s", float64(ms)/1000) }

func excerpt(s string) string { return text.Clip(s, maxExcerpt) }

func statusWord(s verdict.Status) string { return strings.ReplaceAll(string(s), "-", " ") }

// statusSign tells the statuses apart on a printer without colour.
func statusSign(s verdict.Status) string {
	return cmp.Or(map[verdict.Status]string{
		verdict.Pass: "✓", verdict.Fail: "✗", verdict.Partial: "◐", verdict.Void: "∅",
		verdict.Ungraded: "?", verdict.Inconclusive: "?",
	}[s], "–")
}

// markdownText makes text inert in a paragraph, a list item or a table's cell.
// It escapes only what could take effect, so that the source stays readable.
func markdownText(text string) string {
	runes := []rune(strings.TrimSpace(text))
	wordAt := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	numeric := true // so far it could number a list
	for i, r := range runes {
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case r == '\r':
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			out.WriteByte(' ')
		case strings.ContainsRune("\\`*[]<>|&~#$@", r),
			r == '_' && (!wordAt(i-1) || !wordAt(i+1)),
			numeric && strings.ContainsRune("-+=.)", r) && !wordAt(i+1),
			r == ':' && i+1 < len(runes) && runes[i+1] == '/', // a bare URL becomes a link
			r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www"):
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteRune(r)
		}
		numeric = numeric && unicode.IsDigit(r)
	}
	return out.String()
}
