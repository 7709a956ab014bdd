// Package helper is the rule set for lua-builder, the plugin's own program. It
// runs unprompted, so a call must be certain to be it, and must change nothing
// that needs a person's yes.
package helper

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/reach"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// Name is the program's.
const Name = "lua-builder"

// The rules.
var (
	NotOurQA = policy.Rule{
		Code: "QA_HELPER_DENIED", Decision: toolcall.Deny,
		When: "a `qa` call that is not certain to be this plugin's own helper, as shipped",
		Hit:  "./lua-builder qa status", Miss: "HELPER qa status",
	}
	Confirm = policy.Rule{
		Code: "HELPER_CONFIRM", Decision: toolcall.Ask,
		When: "the helper's `permissions merge`, `setup`, QA consent or `qa cleanup --apply`",
		Hit:  "HELPER permissions merge", Miss: "HELPER permissions diff",
	}
	Allowed = policy.Rule{
		Code: "HELPER_ALLOWED", Decision: toolcall.Allow,
		When: "one literal call of this plugin's helper, other than `run`, and nothing else; or a read of its pages",
		Hit:  "HELPER doctor", Miss: "HELPER doctor > out.txt",
	}
)

// Rules lists them.
func Rules() []policy.Rule { return []policy.Rule{NotOurQA, Confirm, Allowed} }

// A Set judges one request.
type Set struct {
	policy.Silent
	// Files judges the files that a chat attaches.
	Files *files.Set
}

// Terms name the helper. Before it is built it would wait, and then do what the gate asks about.
var Terms = policy.Terms{{Text: Name}, {Text: Name + ".json", InPaths: true}}

// Cares looks for the helper's name.
func (Set) Cares(_ *policy.Judgement, text string) string {
	if Terms.In(text) {
		return Name
	}
	return ""
}

// Hints looks for it too, and for the words that show it under another name.
func (Set) Hints(_ *policy.Judgement, place reach.Place) bool {
	for _, after, found := strings.Cut(place.Text, " qa "); found; _, after, found = strings.Cut(after, " qa ") {
		if text.Listed(qaVerbs, after[:strings.IndexAny(after[:min(len(after), 40)]+" ", " \r\n;")]) {
			return true
		}
	}
	return Terms.In(place.Words)
}

// Command judges a program that has the helper's name.
func (s Set) Command(j *policy.Judgement, c *shell.Command) policy.Claim {
	if shell.ProgramName(c.Args[0]) != Name {
		return policy.NoClaim
	}
	path, _ := c.Args[0].Literal()
	call, ours := parse(c.Args[1:]), isOurs(path, j.PluginDir)
	j.Explain(c, call.String(), "this plugin's helper, or a program of its name")
	for _, arg := range call.args {
		s.judgeAttachments(j, c, arg)
	}
	if doubt := doubtAbout(c, ours, j.PluginDir); doubt != "" && call.verb(0) == "qa" {
		j.Add(c, notOurQA(j, call, doubt))
	}
	if change := call.change(); change.does != "" {
		j.Add(c, Confirm.On(call.String(), change.does))
	} else if ours && isWholeLine(c) && !j.PowerShell && !call.runsCode() && call.staysInSession(j.Call) {
		j.Add(c, Allowed.On(call.String(), "is this plugin's own helper"))
	}
	if ours {
		return policy.Program
	}
	return policy.Arguments
}

// QACall returns a command as a message shows it if it is the helper's qa, and otherwise "".
func QACall(c *shell.Command) string {
	if call := parse(c.Args[1:]); shell.ProgramName(c.Args[0]) == Name && call.verb(0) == "qa" {
		return call.String()
	}
	return ""
}

// Unclaimed looks for the helper under another name, or behind an unknown program.
func (Set) Unclaimed(j *policy.Judgement, c *shell.Command) {
	for i := 1; i < len(c.Args) && c.Role == shell.Opaque; i++ {
		isQA, behind := c.Args[i].Is("qa"), shell.ProgramName(c.Args[i-1]) == Name
		if !isQA && !behind {
			continue
		}
		call := parse(c.Args[i:])
		change := call.change()
		consents := change.consents && !slices.ContainsFunc(call.args, shell.Word.Splits)
		unnamed := i == 1 && shell.ProgramName(c.Args[0]) == "" && text.Listed(qaVerbs, call.verb(1))
		switch {
		case !isQA && change.does != "":
			j.Add(c, Confirm.On(call.String(), change.does))
		case isQA && (behind || consents || unnamed):
			j.Add(c, notOurQA(j, call, "is started by a program that is not this plugin's own helper"))
		}
		return
	}
}

func notOurQA(j *policy.Judgement, call call, doubt string) policy.Finding {
	return NotOurQA.On(call.String(), doubt).
		Try("Call it as `" + Command(j.Call) + " qa …`, with literal arguments and nothing before it.")
}

// isWholeLine reports whether the command line is this one literal call, and nothing else.
func isWholeLine(c *shell.Command) bool {
	return c.Top.Alone && len(c.Top.Assigns) == 0 && c.Top.Args[0].Equal(c.Args[0]) && len(c.Route()) == 0 &&
		!slices.ContainsFunc(c.Args, func(arg shell.Word) bool { return !arg.Known() })
}

// judgeAttachments looks at each @path in what may be a chat message.
func (s Set) judgeAttachments(j *policy.Judgement, c *shell.Command, message shell.Word) {
	for _, piece := range message.Pieces() {
		if _, value, ok := strings.Cut(piece, "=@"); ok && strings.HasPrefix(piece, "-") {
			piece = "@" + value
		}
		for _, path := range luacli.Attachments(piece) {
			s.Files.Attaches(j, c, shell.Lit(path))
		}
	}
}
