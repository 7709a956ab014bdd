package gate

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// signInVariables decide where lua-cli goes, and as whom. No other change of the
// command's is recorded, so that it cannot choose what a later hook runs.
const signInVariables = secret.APIKeyVariable + " LUA_API_URL LUA_AUTH_URL LUA_FIREBASE_WEB_API_KEY " +
	"DOTENV_CONFIG_PATH DOTENV_CONFIG_OVERRIDE HOME USERPROFILE"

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
		_, loadsVariables := c.Env.Set["*"]
		record.Runs = append(record.Runs, toolcall.Run{
			Known: c.Status == luacli.Known, Verb: c.Row.Verb, With: c.Row.With,
			Class: c.Row.Class.String(), Live: c.Row.Live, Rule: string(c.Rule),
			Kind: target.Kind, Name: words.value(target.Name), Version: words.value(target.Version),
			Dir: c.Dir, Certain: c.Certain, SignIn: words.signIn(c.Env), LoadsVariables: loadsVariables,
		})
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
	for name := range strings.FieldsSeq(signInVariables) {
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
