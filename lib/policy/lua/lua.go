// Package lua is the rule set for lua-cli: it applies the effect table to each
// call that a command may make.
package lua

import (
	"cmp"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/policy/helper"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// A Set judges one request.
type Set struct {
	policy.Silent
	// Files judges the files that a call sends.
	Files *files.Set
	// Calls are those that the set has seen.
	Calls []Invocation

	// projects says of each folder that was looked at whether it is in a project.
	projects map[string]bool
	// Unseen are the runs that the dialog names though the command's text does not.
	Unseen []toolcall.Run
	// AnyVerb is set when the dialog can name nothing, and says that any production verb may run.
	AnyVerb bool

	hinted hinted

	prefixed bool
	// qaTests is a call of the helper that makes local runs.
	qaTests string
}

// An Invocation is a call of lua-cli that the command may make.
type Invocation struct {
	luacli.Call
	// Rule is the one that fired on it, if any did.
	Rule policy.Code
	// Dir is where it runs if Certain is set, and otherwise a guess.
	Dir     string
	Certain bool
	// Env is how the command line changes its environment.
	Env shell.Env
}

// Command judges a program that is lua-cli.
func (s *Set) Command(j *policy.Judgement, c *shell.Command) policy.Claim {
	if hasPrefix(c.Top) {
		s.prefixed, s.qaTests = true, cmp.Or(helper.QACall(c), s.qaTests)
	}
	if !s.isCLI(j, c) {
		return policy.NoClaim
	}
	if s.judge(j, c, luacli.Parse(c.Args[1:]), c.Route(), c.Guessed); c.Role == shell.Wrapper {
		return policy.Arguments
	}
	return policy.Program
}

// Unclaimed looks for a call of lua-cli that an unknown program may make, or be, and for a request in its place.
func (s *Set) Unclaimed(j *policy.Judgement, c *shell.Command) {
	s.judgeRequests(j, c)
	if s.mayBeCLI(j, c) {
		s.judgeGuess(j, c, luacli.Parse(c.Args[1:]), c.Route())
	}
	namesCLI := func(argv []shell.Word) bool { return luacli.Identify(argv[0], argv[1:]) == luacli.CLI }
	for argv, route := range j.Behind(c, namesCLI) {
		s.judgeGuess(j, c, luacli.Parse(argv[1:]), route)
	}
}

// judgeGuess judges words that may be a call, unless they would be a harmless one.
func (s *Set) judgeGuess(j *policy.Judgement, c *shell.Command, call luacli.Call, route []string) {
	needsYes := call.Status == luacli.Known && call.Row.Class >= luacli.Ask
	if needsYes || call.AutoDeploy() || call.Status == luacli.Undecided || len(call.Files()) > 0 {
		s.judge(j, c, call, route, true)
	}
}

// judge applies the effect table. guessed is set when the call may not be one.
func (s *Set) judge(j *policy.Judgement, c *shell.Command, call luacli.Call, route []string, guessed bool) {
	for _, path := range call.Files() {
		s.Files.Attaches(j, c, path)
	}
	f := finding(j, c, call, guessed)
	if j.Explain(c, f.Subject, "lua-cli: "+f.Why); f.Code != "" {
		f.Route = route
		j.Add(nil, f)
	}
	// Harmless calls must not crowd out one that needs a yes.
	if len(s.Calls) < policy.MaxListed || f.Code != "" && len(s.Calls) < 2*policy.MaxListed {
		dir, certain := c.Dir()
		s.Calls = append(s.Calls, Invocation{call, f.Code, dir, certain && !guessed, c.Env()})
	}
}

const (
	unknownVerb = "has a verb that this plugin does not know, so it may change production"
	fedMenu     = "opens a menu whose answers come from standard input, and they may change production"
)

// describe returns a call as a message may show it, and what it does.
func describe(j *policy.Judgement, call luacli.Call) (subject, does string) {
	if j.Private {
		return "lua " + call.Row.Verb, call.Row.Does()
	}
	return call.Canonical(), call.Does()
}

// finding says what a call does. It has no code if no rule fires.
func finding(j *policy.Judgement, c *shell.Command, call luacli.Call, guessed bool) policy.Finding {
	subject, does := describe(j, call)
	word := call.Word.String()
	if j.Private {
		word = "…"
	}
	value, _ := call.Value("--value")
	switch class := call.Row.Class; {
	case call.AutoDeploy():
		return DeployAuto.On(subject, "would put what it pushes into production at once, "+
			"and --auto-deploy is never allowed").
			Try("Push without --auto-deploy. Then `lua-builder deploy prepare` prints the line that deploys it.")
	case call.Status == luacli.Inert:
		does = "prints help"
	case call.Status == luacli.UnknownVerb:
		return VerbUnknown.On(subject, unknownVerb)
	case call.Status == luacli.Undecided && class != luacli.Gated:
		if shell.ProgramName(c.Args[0]) == "" { // nobody wrote `lua`
			return policy.NotDecided(j.Shown(c.Args[0])+" …", "may run lua-cli, and change production", word)
		}
		return policy.NotDecided(subject, "may change production", word)
	case class == luacli.Auth:
		return AuthInput.On(subject, does).
			Try("No credential may pass through the conversation. Ask the user to run it in a private terminal.")
	case class == luacli.SandboxChat:
		return SandboxChat.On(subject, "would upload the whole shell environment and .env, with any key in them").
			Try("Use `" + helper.Command(j.Call) + " chat -m TEXT [-t THREAD]`, which uploads neither.")
	case strings.Contains(value.Text(" "), redact.Mark):
		return files.SecretLost.On(subject, "would put the mark "+redact.Mark+" in the place of a real value").
			Try("Leave the variable as it is, or ask the user to set it in a private terminal.")
	case class == luacli.DeviceCredential:
		if leak := deviceLeak(c, call); leak != "" {
			return DeviceSecret.On(subject, leak).Try("Add .env.device to .gitignore first. " +
				"Then send the command with --out .env.device, and never read that file.")
		}
		return DeviceConfirm.On(subject, does)
	case class == luacli.Gated && hasPrefix(c.Top):
		return DeployConfirm.On(subject, does)
	case (class == luacli.Gated || class == luacli.Ask) && guessed:
		return policy.Suspected.On(subject, does)
	case class == luacli.Gated:
		return DeployBare.On(subject, does).Try(adviceToConfirm(j, c, call))
	case class == luacli.Ask:
		return ChangeConfirm.On(subject, does)
	case class == luacli.Menu && (c.Fed || j.Typed):
		return MenuConfirm.On(subject, fedMenu).
			Try("Give the action and its options as arguments.")
	}
	return policy.Finding{Subject: subject, Why: does}
}
