package bridge

import (
	"fmt"
	"math"
	"sort"
	"strings"

	"lua-agent-builder/lib/text"
)

// A Status says how a task ended.
type Status string

// The statuses.
const (
	Succeeded Status = "success"
	Failed    Status = "failed"
	// Invalid is a request that was refused before anything ran.
	Invalid Status = "invalid"
)

// Unlimited stands for no limit.
const Unlimited = -1

// A Budget is the most bytes and lines of something.
type Budget struct {
	Bytes int `json:"bytes"`
	Lines int `json:"lines"`
}

func (b Budget) allows(text string) bool {
	return (b.Bytes == Unlimited || len(text) <= b.Bytes) &&
		(b.Lines == Unlimited || strings.Count(text, "\n") <= b.Lines)
}

// Limits are the caller and the bounds that a task ran under.
type Limits struct {
	Kind, Name string
	// Result bounds the report itself, and FileRead one read of a file.
	Result, FileRead       Budget
	TimeoutMS, MemoryBytes int
}

// A Report is the outcome of a task.
type Report struct {
	Status Status
	Task   string
	Limits Limits
	Result
}

// Markdown returns the report within its client's budget. If it is too long,
// its longest parts are cut to one length, so that none crowds out another.
func (r Report) Markdown() string {
	budget := r.Limits.Result
	if whole := r.render(math.MaxInt); budget.allows(whole) {
		return whole
	}
	tooLong := sort.Search(budget.Bytes, func(length int) bool { return !budget.allows(r.render(length)) })
	return r.render(max(tooLong-1, 0))
}

// A page is a report being written, with the length that its parts are cut to.
type page struct {
	strings.Builder
	length int
}

func (r Report) render(length int) string {
	p := &page{length: length}
	switch r.Status {
	case Invalid:
		p.WriteString("# Runtime Input Error\n\n## Status\nFAILED\n\n## Error\n")
		p.block("text", r.Error)
		return p.String()
	case Failed:
		fmt.Fprintf(p, "# Runtime Execution Error\n\n## Task\n%s\n\n## Status\nFAILED\n\n## Error\n", line(r.Task))
		p.block("text", r.Error)
		p.printed(r.Printed)
	case Succeeded:
		fmt.Fprintf(p, "# Runtime Execution Result\n\n## Task\n%s\n\n## Status\nSUCCESS\n", line(r.Task))
		p.printed(r.Printed)
		p.values(r.Values, r.Omitted)
	}
	if len(r.Notes) > 0 {
		p.WriteString("\n## Notes\n- " + strings.Join(r.Notes, "\n- ") + "\n")
	}
	p.context(r.Limits)
	return p.String()
}

func (p *page) printed(output Text) {
	if output.Text != "" {
		p.WriteString("\n## Printed Output\n")
		p.block("text", Text{Text: strings.TrimSuffix(output.Text, "\n"), Cut: output.Cut})
	}
}

func (p *page) values(values []Value, omitted int) {
	p.WriteString("\n## Returned Values\n")
	if len(values) == 0 {
		values = []Value{{Type: "nil", Text: Text{Text: "null"}}}
	}
	shown := min(len(values), 1+p.length/4) // a long list of values is cut too
	for i, value := range values[:shown] {
		language := "json"
		if value.Type == "string" {
			language = "text"
		}
		if i > 0 {
			p.WriteString("\n")
		}
		fmt.Fprintf(p, "%d. %s\n", i+1, value.Type)
		p.block(language, value.Text)
	}
	if omitted += len(values) - shown; omitted > 0 {
		fmt.Fprintf(p, "\n[truncated: %d more values are not shown. Return fewer, or one table.]\n", omitted)
	}
}

// block writes a text in a fence that is longer than any run of backticks in it.
func (p *page) block(language string, content Text) {
	content = content.Head(p.length)
	longest, run := 2, 0
	for _, b := range []byte(content.Text) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	fmt.Fprintf(p, "%s%s\n%s\n%s\n", fence, language, content.Text, fence)
	if content.Cut {
		fmt.Fprintf(p, "[truncated: only the first %d bytes are shown. Filter or summarize in the script.]\n",
			len(content.Text))
	}
}

func (p *page) context(c Limits) {
	p.WriteString("\n## Current Client Context\n")
	fmt.Fprintf(p, "- client_kind: %s\n- client_name: %s\n", line(c.Kind), line(c.Name))
	limit := func(name string, n int) {
		if n == Unlimited {
			fmt.Fprintf(p, "- %s: unlimited (%d)\n", name, n)
		} else {
			fmt.Fprintf(p, "- %s: %d\n", name, n)
		}
	}
	limit("tool_result_bytes_limit", c.Result.Bytes)
	limit("tool_result_line_limit", c.Result.Lines)
	limit("file_read_bytes_limit", c.FileRead.Bytes)
	limit("file_read_line_limit", c.FileRead.Lines)
	limit("memory_bytes_limit", c.MemoryBytes)
	limit("timeout_ms", c.TimeoutMS)
}

// line makes a caller's text one short line that cannot start a heading, a fence
// or any other block.
func line(label string) string {
	label = text.Brief(label, 200)
	switch {
	case label == "":
		return "(not provided)"
	case strings.ContainsAny(label[:1], "#`~<>=-+*_["):
		return `\` + label
	}
	return label
}
