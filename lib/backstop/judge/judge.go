// Package judge answers the preload: it applies the gate's own rules to the real
// arguments of a run of lua-cli, and lets pass what the call's yes covers.
package judge

import (
	"context"
	"slices"
	"strings"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// A Question is what the preload says of its process.
type Question struct {
	Folder, Ticket string
	Args           []string
	// Fed is set when standard input could answer a menu.
	Fed bool
	// Held is set when a local run has ended, and lists what it was not allowed to send.
	Held []preload.Request
}

// Answer returns the rules for the requests of a run that may go ahead, in dir and
// under env. An error says why it must not.
func (q Question) Answer(ctx context.Context, env host.Env, dir string) ([]preload.Rule, error) {
	asCommand := toolcall.Call{Tool: "lua-cli", Dir: dir, Command: q.command()}
	result := gate.Judge(policy.Request{Call: asCommand, Environ: env})
	runs := result.Record(asCommand, env).Runs
	// A project's own rules are about the text of a command, and no yes to one reaches here.
	rules := slices.Concat(lua.Rules(), files.Rules(), policy.Rules())
	verdict := result.Only(rules...).Cleaned(redact.New(env, dir).Text)
	needsYes := verdict.Decision >= toolcall.Ask

	// A yes lifts the denial of a bare deploy, and no other.
	final := slices.IndexFunc(verdict.Findings, func(f policy.Finding) bool {
		return f.Decision == toolcall.Deny && f.Code != lua.DeployBare.Code
	})
	if final >= 0 || needsYes && len(runs) != 1 {
		gate.Log(env, asCommand, verdict)
		f := verdict.Findings[max(final, 0)]
		return nil, refusal(fault.Code(f.Code), "`%s` %s.", f.Subject, f.Why).Try(f.Instead)
	}
	if len(runs) != 1 || !needsYes && !result.Calls[0].Row.RunsCode {
		return nil, nil
	}

	// A note that cannot be saved costs only precision: the next dialog says that any verb may run.
	call, run := backstop.Resume(q.Folder, q.Ticket), runs[0]
	yes, note := call.Yes(), backstop.NoteOn(run, env)
	note.VersionVaries = yes.VersionVaries(run)
	switch {
	case len(q.Held) > 0:
		note.Held = shown(q.Held, env, dir)
		_ = call.Note(ctx, note)
		return nil, heldRefusal(note.Held, env)
	case yes.Covers(run):
		note.Ran = true
		_ = call.Note(ctx, note)
		return nil, nil
	case !needsYes:
		return holdRules(env, dir), nil
	}
	_ = call.Note(ctx, note)
	verdict.Decision = toolcall.Deny
	gate.Log(env, asCommand, verdict)
	f := verdict.Findings[0]
	return nil, refusal(backstop.Stopped, "`%s` %s. That needs a person's yes, so it did not run.", f.Subject, f.Why).
		Try(howToAsk(env))
}

// command writes the run as a line that the gate reads word for word.
func (q Question) command() string {
	words := []string{"heylua"}
	if q.Fed {
		words = []string{"cat", "|", "heylua"}
	}
	for _, arg := range q.Args {
		words = append(words, shell.Quote(arg))
	}
	return strings.Join(words, " ")
}

func refusal(code fault.Code, format string, args ...any) *fault.Error {
	e := fault.New(code, format, args...)
	e.Exit = backstop.ExitRefused
	return e
}

func howToAsk(env host.Env) string {
	if env.Headless() {
		return gate.HeadlessAdvice
	}
	advice := "To ask the user, send the same command again with " + toolcall.Prefix + " before it, " +
		"or before the program if that is in a loop, an `if` or parentheses. Any earlier steps will run again too."
	if env.Get(toolcall.PrefixVariable) != "" {
		advice += " A Yes covers only what its dialog named, and ends with the call's shell: " +
			"leave nothing running with `&`."
	}
	return advice
}
