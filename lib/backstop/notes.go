package backstop

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

const (
	formatVersion = 1
	// maxNotes is as many as a dialog spells out.
	maxNotes = 8
	// maxRuns bounds the notes on one call.
	maxRuns   = 200
	keepNotes = 48 * time.Hour
)

// A Note is a run of lua-cli that needed a yes. In the client's sandbox notes are
// where a model can write too, so they confirm nothing: a dialog shows what they
// say, and its yes covers what it showed.
type Note struct {
	// Known is set when Verb and With name a row of the effect table.
	Known   bool           `json:"known"`
	Verb    string         `json:"verb"`
	With    string         `json:"with,omitempty"`
	Name    toolcall.Value `json:"name,omitzero"`
	Version toolcall.Value `json:"version,omitzero"`
	Dir     string         `json:"dir"`
	// SignIn is a hash of the variables that said where it went, and as whom.
	SignIn string `json:"signIn"`
	// Ran is set if it had the yes. Otherwise it was stopped, or its requests were Held.
	Ran  bool              `json:"ran,omitempty"`
	Held []preload.Request `json:"held,omitempty"`
}

// NoteOn returns the note on a run under env.
func NoteOn(run toolcall.Run, env host.Env) Note {
	return Note{
		Known: run.Known, Verb: run.Verb, With: run.With, Name: run.Name, Version: run.Version,
		Dir: run.Dir, SignIn: signInOf(env),
	}
}

// SignsInLike reports whether the run had the sign-in that env gives in its folder.
func (n Note) SignsInLike(env host.Env) bool { return n.SignIn == signInOf(env) }

func signInOf(env host.Env) string {
	var values []string
	for name := range strings.FieldsSeq(toolcall.SignInVariables) {
		values = append(values, env.Get(name))
	}
	return toolcall.Hash(strings.Join(values, "\x00"))
}

// notes are those on the latest call of one command.
type notes struct {
	Call string `json:"call"`
	Runs []Note `json:"runs"`
}

func (c Call) notesFile() host.Stored[notes] {
	return host.Stored[notes]{Path: c.path(c.command + ".json"), Version: formatVersion}
}

// Note adds a run to the notes on this call, in place of those on an earlier one.
func (c Call) Note(ctx context.Context, note Note) error {
	host.Sweep(filepath.Join(c.folder, "backstop"), keepNotes)
	return c.notesFile().Update(ctx, func(n *notes) {
		if n.Call != c.id {
			*n = notes{Call: c.id}
		}
		isSame := func(old Note) bool { return old.isLike(note) && old.Version == note.Version }
		n.Runs = append(slices.DeleteFunc(n.Runs, isSame), note)
		n.Runs = n.Runs[max(len(n.Runs)-maxRuns, 0):]
	})
}

// forgetRuns keeps what an earlier call made live from being checked as this one's.
func (c Call) forgetRuns() {
	if n, err := c.notesFile().Load(); err == nil && len(n.Runs) > 0 {
		n.Runs = slices.DeleteFunc(n.Runs, func(note Note) bool { return note.Ran })
		_ = c.notesFile().Save(n) // it was readable a moment ago, and the smoke check only says more
	}
}

func (n Note) isLike(other Note) bool {
	return n.Verb == other.Verb && n.With == other.With && n.Name == other.Name && n.Dir == other.Dir
}

// LastTry returns the runs that a command needed a yes for on its last try, if one
// of them was stopped. A dialog must name them all, or the next try stops again.
func LastTry(env host.Env, call toolcall.Call) []Note {
	runs := notesOn(env, call)
	if !slices.ContainsFunc(runs, func(note Note) bool { return !note.Ran }) {
		return nil
	}
	return runs[:min(len(runs), maxNotes)]
}

// Ran returns the runs that were made with a call's yes.
func Ran(env host.Env, call toolcall.Call) []Note {
	return slices.DeleteFunc(notesOn(env, call), func(note Note) bool { return !note.Ran })
}

// notesOn returns the newest notes on a command, from the state folder or the sandbox's.
func notesOn(env host.Env, call toolcall.Call) []Note {
	var newest notes
	for _, folder := range append(scratchFolders(env), env.StateDir()) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if n, err := callOf(folder, call).notesFile().Load(); err == nil && n.Call >= newest.Call { // ids start with the time
			newest = n
		}
	}
	return newest.Runs
}
