package policy

import (
	"cmp"
	"slices"

	"lua-agent-builder/lib/toolcall"
)

// A Code names a rule. Codes are stable, and lead every message.
type Code string

// A Rule is one row of a rule set.
type Rule struct {
	Code     Code
	Decision toolcall.Decision
	// When completes "the command may reach ...".
	When string
	// Hit is a command that the rule fires on, and Miss a near one that it does
	// not. Tests run both in a project, with HELPER as the helper's real path.
	Hit, Miss string
	// Sentence is the format of a finding's subject and its why. It is "`%s` %s." if empty.
	Sentence string
}

// The rules that every set shares, for what could not be told.
var (
	Undecided = Rule{
		Code: "COMMAND_UNDECIDED", Decision: toolcall.Ask,
		When: "a guarded program with a word that is only known at run time, and decides the effect",
		Hit:  `lua version "$VERB" 3`, Miss: `lua logs --name "$NAME"`,
	}
	Suspected = Rule{
		Code: "COMMAND_SUSPECTED", Decision: toolcall.Ask, Sentence: "this may run `%s`, which %s.",
		When: "such a verb through an unknown program, or another guess",
		Hit:  "rtk lua deploy all", Miss: `rtk "lua deploy all"`,
	}
	Unchecked = Rule{
		Code: "COMMAND_UNCHECKED", Decision: toolcall.Ask, Sentence: "%s %s.",
		When: "text that names something guarded, and cannot be parsed or is past a limit",
		Hit:  "lua status; fi", Miss: "ls; fi",
	}
)

// Rules lists them.
func Rules() []Rule { return []Rule{Undecided, Suspected, Unchecked} }

// A Finding is one rule that fired.
type Finding struct {
	Code     Code              `json:"code"`
	Decision toolcall.Decision `json:"decision"`
	// Subject is the canonical command, or the file. It holds no secret.
	Subject string `json:"subject"`
	// Route leads from the command line to the subject.
	Route []string `json:"route,omitempty"`
	// Why says what the subject does, and Instead what to do about a refusal.
	Why     string `json:"why"`
	Instead string `json:"instead,omitempty"`

	// Quoting is set when Why quotes a project's file. Such a finding follows ours, so that it cannot crowd them out.
	Quoting bool `json:"-"`

	sentence string
}

// On returns the rule's finding on a subject.
func (r Rule) On(subject, why string) Finding {
	return Finding{Code: r.Code, Decision: r.Decision, Subject: subject, Why: why, sentence: r.Sentence}
}

// Try returns the finding with what to do about a refusal.
func (f Finding) Try(instead string) Finding {
	f.Instead = instead
	return f
}

func (f Finding) rank() int {
	if f.Quoting {
		return 2 * int(f.Decision)
	}
	return 2*int(f.Decision) + 1
}

// NotChecked returns the finding for a command that could not be followed. named
// is what it names that is guarded, or "" if its text was never read.
func NotChecked(named, why string) Finding {
	why = "may reach " + cmp.Or(named, "anything") + ", and could not be checked because " + why
	return Unchecked.On("the command", why).Try("Send that part as a short command of its own.")
}

// NotDecided returns the finding for a command whose effect, as in "may change
// production", depends on a word that is not known.
func NotDecided(subject, effect, word string) Finding {
	return Undecided.On(subject, effect+": that depends on `"+oneLine(word)+"`, which is only known when it runs").
		Try("Write the word out, or put it in double quotes if it is only a value.")
}

// A Step is a program that the command may start, and how it was read.
type Step struct {
	Route   []string `json:"route,omitempty"`
	Command string   `json:"command"`
	Reading string   `json:"reading"`
}

// A Verdict is the answer to a Request.
type Verdict struct {
	Decision toolcall.Decision `json:"decision"`
	// Findings are in order of strictness, and then of appearance.
	Findings []Finding `json:"findings"`
	// Headless is set when no person can be asked, so that an ask is a deny.
	Headless bool   `json:"headless"`
	Trace    []Step `json:"trace,omitempty"`

	noDialog string
}

// Of returns the verdict of a single finding on a call.
func Of(call toolcall.Call, f Finding) Verdict {
	return Verdict{Findings: []Finding{f}}.settled(call.NoDialog)
}

// Only returns the verdict of the given rules alone.
func (v Verdict) Only(rules ...Rule) Verdict {
	v.Findings = slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool {
		return !slices.ContainsFunc(rules, func(r Rule) bool { return r.Code == f.Code })
	})
	return v.settled(v.noDialog)
}

// Has reports whether a rule fired.
func (v Verdict) Has(rule Rule) bool {
	return slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Code == rule.Code })
}

// Deciding returns the strictest findings.
func (v Verdict) Deciding() []Finding {
	end := 0
	for end < len(v.Findings) && v.Findings[end].Decision == v.Findings[0].Decision {
		end++
	}
	return v.Findings[:end]
}

func (v Verdict) settled(noDialog string) Verdict {
	slices.SortStableFunc(v.Findings, func(a, b Finding) int { return b.rank() - a.rank() })
	v.Decision, v.Headless, v.noDialog = toolcall.NoOpinion, noDialog != "", noDialog
	if len(v.Findings) > 0 {
		v.Decision = v.Findings[0].Decision
	}
	if v.Headless && v.Decision == toolcall.Ask {
		v.Decision = toolcall.Deny
	}
	return v
}
