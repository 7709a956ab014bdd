package toolcall

import (
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
)

const (
	recordVersion = 1
	// keepRecords is how long after its last record a session is taken to have ended.
	keepRecords = 48 * time.Hour
)

// A Record is what the gate found in a command that it did not deny. Whatever
// acts during or after the call reads it, because the folder and the files may
// have changed by then, and a second analysis would find something else.
// It holds no secret.
type Record struct {
	Scope redact.Scope `json:"scope"`
	// Asked is what the dialog named, if there was one. It does not say what the person answered.
	Asked []Question `json:"asked,omitempty"`
	Runs  []Run      `json:"runs,omitempty"`
	// AnyVerb is set when the dialog could name nothing, and said that any production verb may run.
	AnyVerb bool `json:"anyVerb,omitempty"`
}

// GoesLive reports whether a smoke check is due after the command.
func (r Record) GoesLive() bool { return slices.ContainsFunc(r.Runs, Run.GoesLive) }

// A Question is one rule's part of a dialog.
type Question struct {
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
}

// A Run is a run of lua-cli that the command may make.
type Run struct {
	// Known is set when Verb and With name its row of the effect table, of which
	// Class and Live are copies. Otherwise Verb is as much as was understood.
	Known bool   `json:"known"`
	Verb  string `json:"verb"`
	With  string `json:"with,omitempty"`
	Class string `json:"class,omitempty"`
	Live  bool   `json:"live,omitempty"`
	// Open is set when a word that is only known at run time may add to the verb or the options.
	Open bool `json:"open,omitempty"`
	// Rule is the one that asked about it, if any did.
	Rule string `json:"rule,omitempty"`

	Kind    string `json:"kind,omitempty"`
	Name    Value  `json:"name,omitzero"`
	Version Value  `json:"version,omitzero"`

	// Dir is where it runs if Certain is set, and otherwise a guess.
	Dir     string `json:"dir"`
	Certain bool   `json:"certain"`
	// SignIn holds the command's changes to the variables that say where lua-cli goes, and as whom.
	SignIn map[string]Variable `json:"signIn,omitempty"`
	// LoadsVariables is set when the command sources a file that the gate could not read.
	LoadsVariables bool `json:"loadsVariables,omitempty"`
}

// GoesLive reports whether the run changes what the agent answers with.
func (r Run) GoesLive() bool { return r.Known && r.Live }

// SignInVariables decide where lua-cli goes, and as whom. No other change of a
// command's is recorded, so that it cannot choose what a later hook runs.
const SignInVariables = secret.APIKeyVariable + " LUA_API_URL LUA_AUTH_URL LUA_FIREBASE_WEB_API_KEY " +
	"DOTENV_CONFIG_PATH DOTENV_CONFIG_OVERRIDE HOME USERPROFILE"

// A Value is a word of a command. The zero value is a word that was left out.
type Value struct {
	Text string `json:"text,omitempty"`
	// Unknown is set when it is only known at run time, or may be a secret.
	Unknown bool `json:"unknown,omitempty"`
}

// A Variable is what a command does to one. Of a secret, only the place is
// kept: an env file that assigns it, or its bytes in the command.
type Variable struct {
	Value
	Unset bool   `json:"unset,omitempty"`
	File  string `json:"file,omitempty"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
}

// Lookup returns the value that command gives the variable of this name, if that is known.
func (v Variable) Lookup(name, command string) (value string, known bool) {
	switch {
	case v.File != "":
		file, _ := secret.ReadFile(v.File) // a file that is gone assigns nothing
		value, known = dotenv.Parse(file)[name]
		return value, known
	case 0 <= v.Start && v.Start < v.End && v.End <= len(command):
		return command[v.Start:v.End], true
	}
	return v.Text, !v.Unknown
}

// ScopeOf returns how much to redact in the output of one of lua-cli's commands, such as "logs".
func ScopeOf(command string) redact.Scope {
	switch command {
	case "triggers", "mcp":
		return redact.Listing
	case "logs":
		return redact.Logs
	case "env", "production", "webhooks", "drains", "channels", "integrations", "jobs",
		"workflows", "devices", "version":
		return redact.Platform
	}
	return redact.Anywhere
}

// Save keeps the record of a call under two names. The command's own shell knows
// only its text. A later hook knows the ID, which tells parallel calls of one
// text apart, and still holds if another plugin has rewritten the command.
func Save(env host.Env, call Call, record Record) error {
	byText := pathOf(env, call.Session, call.Command, textSuffix)
	if _, err := os.Stat(filepath.Dir(byText)); err != nil {
		host.Sweep(recordsDir(env), keepRecords)
	}
	if err := stored(byText).Save(record); err != nil || call.ID == "" {
		return err
	}
	return stored(pathOf(env, call.Session, call.ID, idSuffix)).Save(record)
}

// Forget removes the record that an earlier call of the same text has left.
func Forget(env host.Env, call Call) error {
	if env.StateDir() == "" {
		return nil
	}
	// Every ordinary command comes here, and os.Remove would try the path as a folder too.
	path := pathOf(env, call.Session, call.Command, textSuffix)
	if err := syscall.Unlink(path); err != nil && !os.IsNotExist(err) {
		return &fs.PathError{Op: "remove", Path: path, Err: err}
	}
	return nil
}

// Find returns a call's record: by its ID if it has one, and otherwise by its
// command. An ordinary command has none.
func Find(env host.Env, call Call) (Record, bool) {
	path := recordPath(env, call)
	if !filepath.IsAbs(path) { // without a home it would be a file of the project's
		return Record{}, false
	}
	record, err := stored(path).Load()
	return record, err == nil
}

// Age returns how long ago a call was judged, or 0 if it has no record.
func Age(env host.Env, call Call) time.Duration {
	info, err := os.Stat(recordPath(env, call))
	if err != nil {
		return 0
	}
	return time.Since(info.ModTime())
}

func recordPath(env host.Env, call Call) string {
	if call.ID != "" {
		return pathOf(env, call.Session, call.ID, idSuffix)
	}
	return pathOf(env, call.Session, call.Command, textSuffix)
}

const textSuffix, idSuffix = ".text.json", ".id.json"

func stored(path string) host.Stored[Record] {
	return host.Stored[Record]{Path: path, Version: recordVersion}
}

func recordsDir(env host.Env) string { return filepath.Join(env.StateDir(), "calls") }

func pathOf(env host.Env, session, key, suffix string) string {
	return filepath.Join(recordsDir(env), Hash(session), Hash(key)+suffix)
}

// Hash is not cryptographic, which would cost every hook start-up time. A made
// collision gains nothing, since each call replaces or removes what its text finds.
func Hash(text string) string {
	h := fnv.New64a()
	h.Write([]byte(text))
	return strconv.FormatUint(h.Sum64(), 16)
}
