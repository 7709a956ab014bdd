package suite

import (
	"encoding/xml"
	"fmt"
	"strings"

	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/text"
)

// maxEvidence bounds each reply or output in a transcript, in characters.
const maxEvidence = 2000

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite struct {
		junitTotals
		Skipped   int         `xml:"skipped,attr,omitempty"`
		Timestamp string      `xml:"timestamp,attr"`
		Cases     []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Notes   string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the results as XML, with one test case for each entry. One that could not be run is an error.
func (r Results) JUnit() []byte {
	seconds := func(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
	var file junitFile
	var total int64
	for _, o := range r.Entries {
		c := junitCase{Name: o.Name, Class: o.Kind + "s", File: r.Suite, Line: o.Line, Time: seconds(o.DurationMS)}
		c.Notes = strings.Join(o.notes(), "\n")
		problem := &junitProblem{o.Detail, strings.Join(append([]string{o.Detail}, o.Evidence()...), "\n")}
		switch o.Status {
		case verdict.Fail:
			c.Failure = problem
		case verdict.NotRun:
			c.Error = problem
		case verdict.Skipped:
			c.Skipped = &junitProblem{Message: o.Detail}
			file.Suite.Skipped++
		}
		file.Suite.Cases, total = append(file.Suite.Cases, c), total+o.DurationMS
	}
	file.junitTotals = junitTotals{r.Suite, len(r.Entries), r.Count(verdict.Fail), r.Count(verdict.NotRun),
		seconds(total)}
	file.Suite.junitTotals, file.Suite.Timestamp = file.junitTotals, r.Started.Format("2006-01-02T15:04:05")
	data, _ := xml.MarshalIndent(file, "", "  ") // strings and numbers always encode
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data)
}

// Evidence returns, a line at a time, what was said in the entry's first failed run.
func (o Outcome) Evidence() (lines []string) {
	add := func(who, said string) {
		if said != "" {
			lines = append(lines, who+": "+text.Brief(said, maxEvidence))
		}
	}
	for _, try := range o.Runs {
		if try.Status != verdict.Fail {
			continue
		}
		for _, turn := range try.Turns {
			add("user", turn.User)
			for _, call := range turn.ToolCalls {
				add("tool", call.Tool+" "+string(call.Input))
			}
			add("agent", turn.Reply)
		}
		add("output", try.Output)
		break
	}
	return lines
}

// notes returns what holds of an entry whatever its status: how its repeats came out, and its warnings.
func (o Outcome) notes() (lines []string) {
	if o.Repeats != nil {
		lines = append(lines, o.Repeats.String())
	}
	for _, warning := range o.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return lines
}

// Lines returns the outcome for a terminal. file is the suite's name.
func (o Outcome) Lines(file string) []string {
	word, details := strings.ToUpper(string(o.Status)), []string{o.Detail}
	switch o.Status {
	case verdict.Skipped:
		word = "SKIP"
	case verdict.NotRun:
		word = "ERROR"
		fallthrough
	case verdict.Fail:
		details = append([]string{fmt.Sprintf("%s:%d: %s", file, o.Line, o.Detail)}, o.Evidence()...)
	}
	lines := []string{fmt.Sprintf("%-5s %s %s (%.1f s)", word, o.Kind, text.Line(o.Name), float64(o.DurationMS)/1000)}
	for _, detail := range append(details, o.notes()...) {
		if detail != "" {
			lines = append(lines, "      "+text.Line(detail))
		}
	}
	return lines
}

// Summary counts the entries by how they came out.
func (r Results) Summary() string {
	summary := fmt.Sprintf("%d passed, %d failed, %d not run",
		r.Count(verdict.Pass), r.Count(verdict.Fail), r.Count(verdict.NotRun))
	if skipped := r.Count(verdict.Skipped); skipped > 0 {
		summary += fmt.Sprintf(", %d skipped", skipped)
	}
	if r.LeftOut > 0 {
		summary += fmt.Sprintf(", %d left out", r.LeftOut)
	}
	return summary
}
