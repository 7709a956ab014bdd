package gate

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// record keeps what was found in a command that may now run. If that is nothing,
// it removes what the same text has left before: its files may have changed since.
func (p Process) record(call toolcall.Call, result Result) (toolcall.Record, error) {
	switch {
	case call.Command == "":
		return toolcall.Record{}, nil
	case result.Decision == toolcall.Deny || result.Decision != toolcall.Ask && len(result.Calls) == 0:
		return toolcall.Record{}, toolcall.Forget(p.Environ, call)
	}
	record := result.Record(call, p.Environ)
	return record, toolcall.Save(p.Environ, call, record)
}

// Record returns what is kept of the result on a call.
func (r Result) Record(call toolcall.Call, env host.Env) (record toolcall.Record) {
	if r.Decision == toolcall.Ask {
		for _, f := range r.Deciding() {
			record.Asked = append(record.Asked, toolcall.Question{Rule: string(f.Code), Subject: f.Subject})
		}
	}
	words := recorder{redact.New(env, call.Dir).In(redact.Logs), call.Command, r.envFiles}
	for _, c := range r.Calls {
		if c.Status == luacli.Inert {
			continue
		}
		record.Scope = max(record.Scope, scopeOf(c))
		target := c.Target()
		if c.Status == luacli.UnknownVerb {
			target.Name = c.Word
		}
		_, loadsVariables := c.Env.Set["*"]
		record.Runs = append(record.Runs, toolcall.Run{
			Known: c.Status == luacli.Known, Verb: c.Row.Verb, With: c.Row.With,
			Class: c.Row.Class.String(), Live: c.Row.Live, Open: c.Open(), Rule: string(c.Rule),
			Kind: target.Kind, Name: words.value(target.Name), Version: words.value(target.Version),
			Dir: c.Dir, Certain: c.Certain, SignIn: words.signIn(c.Env), LoadsVariables: loadsVariables,
		})
	}
	record.Runs, record.AnyVerb = append(record.Runs, r.unseen...), r.anyVerb
	return record
}

// AsRun returns a call's record with the runs that the backstop saw being made, in
// place of those of which the dialog knew only a part.
func AsRun(env host.Env, call toolcall.Call, record toolcall.Record) toolcall.Record {
	if len(record.Asked) == 0 {
		return record
	}
	named := record.Runs
	record.Runs = slices.Clone(named)
	for _, note := range backstop.Ran(env, call) {
		run, _, ok := lua.FromNote(policy.Request{Call: call, Environ: env}, note)
		names := func(other toolcall.Run) bool { return other.Rule != "" && backstop.Names(other, run) }
		isPartial := func(other toolcall.Run) bool {
			return names(other) &&
				(other.Open || !other.Certain || other.Name != run.Name || other.Version != run.Version)
		}
		if i := slices.IndexFunc(named, names); !ok || i >= 0 && !isPartial(named[i]) {
			continue
		} else if i >= 0 && len(named[i].SignIn) > 0 {
			run.SignIn, run.LoadsVariables = named[i].SignIn, named[i].LoadsVariables
		}
		at := slices.IndexFunc(record.Runs, isPartial)
		if at < 0 {
			record.Runs = append(record.Runs, run)
		} else {
			record.Runs[at] = run
		}
	}
	return record
}

func scopeOf(c lua.Invocation) redact.Scope {
	command, _, _ := strings.Cut(c.Row.Verb, " ")
	if command == "" {
		return redact.Listing // it may be any command
	}
	return toolcall.ScopeOf(command)
}

// A recorder turns a command's words into values that hold no secret.
type recorder struct {
	redactor redact.Redactor
	command  string
	envFiles []string
}

func (r recorder) value(word shell.Word) toolcall.Value {
	const longest = 4096
	if text, known := word.Literal(); known && len(text) <= longest && r.redactor.Text(text) == text {
		return toolcall.Value{Text: text}
	}
	return toolcall.Value{Unknown: true}
}

func (r recorder) signIn(env shell.Env) map[string]toolcall.Variable {
	changes := map[string]toolcall.Variable{}
	for name := range strings.FieldsSeq(toolcall.SignInVariables) {
		isHome := name == "HOME" || name == "USERPROFILE" // without it, Node.js asks the system
		if word, set := env.Set[name]; set {
			changes[name] = r.variable(name, word)
		} else if !isHome && (env.Cleared || slices.Contains(env.Unset, name)) {
			changes[name] = toolcall.Variable{Unset: true}
		}
	}
	return changes
}

func (r recorder) variable(name string, word shell.Word) toolcall.Variable {
	value, known := word.Literal()
	plain := r.value(word)
	if !known || value == "" || !plain.Unknown && !strings.HasSuffix(name, "_KEY") {
		return toolcall.Variable{Value: plain}
	}
	if start := strings.Index(r.command, value); start >= 0 {
		return toolcall.Variable{Start: start, End: start + len(value)}
	}
	for _, path := range r.envFiles {
		inFile := toolcall.Variable{File: path}
		if found, _ := inFile.Lookup(name, ""); found == value {
			return inFile
		}
	}
	return toolcall.Variable{Value: toolcall.Value{Unknown: true}}
}
