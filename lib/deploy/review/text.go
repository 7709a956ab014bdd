package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/text"
)

const (
	// maxRows bounds a list for people. The JSON has every row.
	maxRows = 40
	// longestValue is how much of a description is shown, and longestLine how much of a line in the dialog.
	longestValue, longestLine = 200, 160
)

// A Section is a title and its lines.
type Section struct {
	Title string
	Rows  []string
	// IsDiff marks the lines of a unified diff.
	IsDiff bool
}

// NewSection returns a section with one line for each item, whatever that holds.
func NewSection[T any](title string, items []T) Section {
	s := Section{Title: title}
	for _, item := range items {
		s.Rows = append(s.Rows, text.Line(fmt.Sprint(item)))
	}
	return s
}

func (s Section) abridged() Section {
	if more := len(s.Rows) - maxRows; more > 1 {
		s.Rows = append(s.Rows[:maxRows], fmt.Sprintf("and %d more, which --json lists", more))
	}
	return s
}

// Sections returns the whole review.
func (r Review) Sections() []Section {
	persona := Section{Title: "Persona", IsDiff: true}
	for line := range strings.Lines(text.Printable(r.Persona)) {
		persona.Rows = append(persona.Rows, strings.TrimSuffix(line, "\n"))
	}
	return []Section{
		NewSection("Commits", r.Commits).abridged(), NewSection("Commits that it undoes", r.Undone).abridged(),
		NewSection("Files", r.Files).abridged(), NewSection("Differences", r.Differences), persona,
		NewSection("Tools that may write", r.Writes), NewSection("Not known", r.Unknown),
	}
}

// Plain writes sections for a terminal.
func Plain(sections ...Section) string {
	var page strings.Builder
	for _, s := range sections {
		if len(s.Rows) > 0 {
			fmt.Fprintf(&page, "\n%s:\n  %s\n", s.Title, strings.Join(s.Rows, "\n  "))
		}
	}
	return page.String()
}

// Markdown writes sections for a pull request. The rows are other people's text,
// so they go in a fence that none of them can close, where nothing renders or pings.
func Markdown(sections ...Section) string {
	var page strings.Builder
	for _, s := range sections {
		rows, fence, language := strings.Join(s.Rows, "\n"), "```", "text"
		for strings.Contains(rows, fence) {
			fence += fence
		}
		if s.IsDiff {
			language = "diff"
		}
		if len(s.Rows) > 0 {
			fmt.Fprintf(&page, "\n### %s\n\n%s%s\n%s\n%s\n", s.Title, fence, language, rows, fence)
		}
	}
	return page.String()
}

// NotAllKnown stands in a gist for all that could not be compared.
const NotAllKnown = "not all of the code could be compared"

// Gist returns the review in at most so many lines, with what matters most first.
func (r Review) Gist(most int) []string {
	var lines []string
	add := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+": "+strings.Join(items, ", "))
		}
	}
	var writes []string
	for _, w := range r.Writes {
		writes = append(writes, w.Tool)
	}
	add("tools added", r.names(func(d Difference) bool { return d.Kind == project.Tool && d.What == "added" }))
	add("tools removed", r.names(func(d Difference) bool { return d.Kind == project.Tool && d.What == "removed" }))
	add("may write", writes)
	if r.Persona != "" {
		added, removed := strings.Count(r.Persona, "\n+"), strings.Count(r.Persona, "\n-")
		lines = append(lines, fmt.Sprintf("persona: %s added, %d removed", text.Count(added, "line"), removed))
	}
	if len(r.Undone) > 0 {
		lines = append(lines, "undoes "+summary(r.Undone))
	}
	if len(r.Commits) > 0 {
		lines = append(lines, summary(r.Commits))
	}
	for _, what := range []string{"schedule", "input", "description", "instructions", "code", "settings"} {
		add(what+" changed", r.names(func(d Difference) bool { return d.What == what }))
	}
	more := "and more, which `lua-builder deploy diff` shows"
	if len(r.Unknown) > 0 { // no cut may hide this
		lines, more = append(lines, NotAllKnown), more+"; "+NotAllKnown
	}
	if len(lines) > most && most > 0 {
		lines = append(lines[:most-1], more)
	}
	for i, line := range lines {
		lines[i] = text.Brief(line, longestLine)
	}
	return lines[:min(len(lines), max(most, 0))]
}

// names lists what has a difference of some sort. What was added is named only as that.
func (r Review) names(matches func(Difference) bool) (names []string) {
	for _, d := range r.Differences {
		isNew := func(other Difference) bool {
			return other.What == "added" && other.Kind == d.Kind && other.Name == d.Name
		}
		if matches(d) && (d.What == "added" || !slices.ContainsFunc(r.Differences, isNew)) {
			names = append(names, d.Name)
		}
	}
	return slices.Compact(names)
}

func summary(commits []Commit) string {
	subjects := make([]string, len(commits))
	for i, c := range commits {
		subjects[i] = c.Subject
	}
	return text.Count(len(commits), "commit") + ": " + strings.Join(subjects, "; ")
}

func (c Commit) String() string { return c.Hash + " " + text.Clip(c.Subject, longestValue) }

func (w Write) String() string {
	if w.Effect == discovery.EffectUnknown {
		return strings.TrimSuffix(w.Tool+" could not be seen into: "+w.Evidence, ": ")
	}
	return w.Tool + ": " + w.Evidence
}

func (d Difference) String() string {
	lead := strings.TrimSpace(fmt.Sprintf("%s %s: %s %s", d.Kind, d.Name, d.What, d.Field))
	from, to := fromFirstDifference(d.From, d.To)
	switch d.What {
	case "code", "settings":
		return lead + " changed"
	case "added", "removed":
		return strings.TrimSuffix(lead+" ("+text.Clip(cmp.Or(to, from), longestValue)+")", " ()")
	}
	return lead + ": " + cmp.Or(text.Clip(from, longestValue), "none") + " → " +
		cmp.Or(text.Clip(to, longestValue), "none")
}

// fromFirstDifference drops most of a long start that two texts share, so that clipping leaves the change in view.
func fromFirstDifference(a, b string) (string, string) {
	const context = 40
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < longestValue/2 {
		return a, b
	}
	start := len(text.Cut(a, shared-context))
	return "…" + a[start:], "…" + b[start:]
}
