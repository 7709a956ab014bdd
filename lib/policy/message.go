package policy

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lua-agent-builder/lib/hook"
)

const headlessAdvice = "No person is here to say yes (LUA_PLUGIN_HEADLESS). Stage the change, and report what is left for a person to run."

// Reason returns the text for the model on a deny, or for the dialog on an ask.
func (v Verdict) Reason() string {
	const maxShown = 8
	if v.Decision == hook.NoOpinion {
		return ""
	}
	var lines, advice []string
	more := 0
	for _, f := range v.Findings {
		switch {
		case f.Decision != v.Findings[0].Decision:
		case len(lines) == maxShown:
			more++
		default:
			lines = append(lines, f.sentence())
			if f.Instead != "" && !slices.Contains(advice, f.Instead) && (f.Decision == hook.Deny || v.Headless) {
				advice = append(advice, f.Instead)
			}
		}
	}
	if more > 0 {
		lines = append(lines, "And "+strconv.Itoa(more)+" more: `lua-builder explain` lists them.")
	}
	if v.Decision != v.Findings[0].Decision {
		advice = append(advice, headlessAdvice)
	}
	return Printable(strings.Join(slices.Concat(lines, advice), "\n"))
}

// Cleaned returns the verdict with all text from the command passed through
// redact, and made safe to print. It is no longer fit for anything but showing.
func (v Verdict) Cleaned(redact func(string) string) Verdict {
	clean := func(text string) string { return Printable(oneLine(redact(text))) }
	cleanAll := func(route []string) (steps []string) {
		for _, step := range route {
			steps = append(steps, clean(step))
		}
		return steps
	}
	findings, trace := []Finding{}, slices.Clone(v.Trace)
	for _, f := range v.Findings {
		findings = append(findings, Finding{f.Code, f.Decision, clean(f.Subject), cleanAll(f.Route), clean(f.Why), Printable(redact(f.Instead))})
	}
	for i, step := range trace {
		trace[i] = Step{cleanAll(step.Route), clean(step.Command), clean(step.Reading)}
	}
	v.Findings, v.Trace = findings, trace
	return v
}

func (f Finding) sentence() string {
	subject := f.Subject
	if f.Code != CommandUnchecked && f.Code != GateFailed {
		subject = shown(subject)
	}
	sentence := string(f.Code) + ": " + subject + " " + oneLine(f.Why) + "."
	switch f.Code {
	case DeployBare:
		sentence += " That needs a person's yes."
	case CommandSuspected:
		sentence = string(f.Code) + ": this may run " + subject + ", which " + oneLine(f.Why) + "."
	}
	if len(f.Route) > 0 {
		sentence += "\nRoute: " + Route(f.Route, f.Subject)
	}
	return sentence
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

func shown(text string) string { return "`" + oneLine(text) + "`" }

// oneLine bounds text from the command, so that it cannot pose as a line of ours.
func oneLine(text string) string {
	const maxRunes = 300
	runes := 0
	for i := range text {
		if runes++; runes > maxRunes {
			text = text[:i] + "…"
			break
		}
	}
	return strings.ReplaceAll(text, "\n", " ")
}

// Printable bounds a message, and replaces what a terminal would act on.
func Printable(text string) string {
	const maxBytes = 8000
	if len(text) > maxBytes {
		text = text[:maxBytes] + "…"
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || 0x2028 <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069) {
			return '\uFFFD'
		}
		return r
	}, text)
}
