// Package report writes the results of a QA run for programs and for people.
//
// Nearly all of the text is an agent's or a model's. It is redacted once, as a
// whole, before any form is made of it, and each form escapes it in its own way.
// The page has no script and loads nothing, which its own policy enforces.
package report

import (
	"bytes"
	"embed"
	"errors"
	htmltemplate "html/template"
	"maps"
	"slices"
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
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		errs = append(errs, run.Blob("report/"+name).Write(documents[name]))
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
	var page, markdown bytes.Buffer
	err := errors.Join(
		htmltemplate.Must(htmltemplate.New("").Funcs(functions()).ParseFS(templates, "templates/*.html",
			"templates/*.css")).ExecuteTemplate(&page, "report.html", v),
		texttemplate.Must(texttemplate.New("").Funcs(functions()).ParseFS(templates, "templates/*.md")).ExecuteTemplate(
			&markdown, "report.md", v))
	documents := map[string][]byte{"report.html": page.Bytes(), "report.md": markdown.Bytes()}
	for _, d := range v.Diagrams {
		documents[d.File] = []byte(d.SVG)
	}
	return documents, err
}
