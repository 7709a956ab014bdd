package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// MaxShown is how many findings a reason gives with their routes.
const MaxShown = 8

// maxMessage bounds a message, and maxFindingsText the part that leaves room for its last lines.
const maxMessage, maxFindingsText = 8000, 7000

// Reason returns the text for the model on a deny, or for the dialog on an ask.
func (v Verdict) Reason() string {
	if v.Decision == toolcall.NoOpinion {
		return ""
	}
	var lines, advice []string
	deciding, size := v.Deciding(), 0
	for i, f := range deciding {
		// A Yes covers every finding, so a dialog goes on. A project's own rules could fill it.
		if i >= MaxShown && (v.Decision != toolcall.Ask || f.Quoting) {
			continue
		}
		line := fmt.Sprintf(string(f.Code)+": "+cmp.Or(f.sentence, "`%s` %s."), oneLine(f.Subject), oneLine(f.Why))
		if len(f.Route) > 0 && i < MaxShown && size < maxFindingsText/2 {
			line += "\nRoute: " + Route(f.Route, f.Subject)
		}
		if size += len(line) + 1; size > maxFindingsText && i > 0 {
			break
		}
		lines = append(lines, line)
		if f.Instead != "" && !slices.Contains(advice, f.Instead) && v.Decision == toolcall.Deny {
			advice = append(advice, f.Instead)
		}
	}
	if more := len(deciding) - len(lines); more > 0 && v.Decision == toolcall.Ask {
		lines = append(lines,
			fmt.Sprintf("And %d more, which a Yes also lets run: `lua-builder explain` lists them.", more))
	} else if more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more: `lua-builder explain` lists them.", more))
	}
	if v.Decision != deciding[0].Decision && !slices.Contains(advice, v.noDialog) {
		advice = append(advice, v.noDialog)
	}
	return Message(strings.Join(slices.Concat(lines, advice), "\n"))
}

// Cleaned returns the verdict with all text from the command passed through
// redact, and made safe to print. It is no longer fit for anything but showing.
func (v Verdict) Cleaned(redact func(string) string) Verdict {
	clean := func(s string) string { return text.Printable(oneLine(redact(s))) }
	cleanAll := func(route []string) (steps []string) {
		for _, step := range route {
			steps = append(steps, clean(step))
		}
		return steps
	}
	v.Findings, v.Trace = append([]Finding{}, v.Findings...), slices.Clone(v.Trace)
	for i, f := range v.Findings {
		f.Subject, f.Route, f.Why = clean(f.Subject), cleanAll(f.Route), clean(f.Why)
		f.Instead = Message(redact(f.Instead))
		v.Findings[i] = f
	}
	for i, step := range v.Trace {
		v.Trace[i] = Step{cleanAll(step.Route), clean(step.Command), clean(step.Reading)}
	}
	return v
}

// Route shows the way to a subject, as "npm run ship -> release.sh:12 -> lua deploy all".
func Route(steps []string, subject string) string {
	const keep = 6
	if len(steps) > 2*keep {
		steps = slices.Concat(steps[:keep], []string{"…"}, steps[len(steps)-keep:])
	}
	parts := make([]string, 0, len(steps)+1)
	for _, step := range append(slices.Clip(steps), subject) {
		parts = append(parts, oneLine(step))
	}
	return strings.Join(parts, " -> ")
}

// oneLine bounds text from the command, so that it cannot pose as a line of ours.
func oneLine(s string) string { return strings.ReplaceAll(text.Clip(s, 300), "\n", " ") }

// Message bounds text for a dialog or for the model, and makes it safe to print.
func Message(s string) string { return text.Printable(text.Clip(s, maxMessage)) }
