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
	Kind    string         `json:"kind,omitempty"`
	Name    toolcall.Value `json:"name,omitzero"`
	Version toolcall.Value `json:"version,omitzero"`
	Dir     string         `json:"dir"`
	// VersionVaries is set when the command makes a new version on each try, which no dialog can name.
	VersionVaries bool `json:"versionVaries,omitempty"`
	// SignIn is a hash of the variables that said where it went, and as whom.
	SignIn string `json:"signIn"`
	// Ran is set if it had the yes. Otherwise it was stopped, or its requests were Held.
	Ran  bool              `json:"ran,omitempty"`
	Held []preload.Request `json:"held,omitempty"`
}

// NoteOn returns the note on a run under env.
func NoteOn(run toolcall.Run, env host.Env) Note {
	return Note{
		Known: run.Known, Verb: run.Verb, With: run.With, Kind: run.Kind, Name: run.Name, Version: run.Version,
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
	// Outdated is set once a later call has begun. Until that makes a note, these still serve the next dialog.
	Outdated bool `json:"outdated,omitempty"`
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
		n.Outdated = false
		isSame := func(old Note) bool { return old.isLike(note) && old.Version == note.Version }
		n.Runs = append(slices.DeleteFunc(n.Runs, isSame), note)
		n.Runs = n.Runs[max(len(n.Runs)-maxRuns, 0):]
	})
}

// outdateNotes keeps the runs of an earlier call from being reported as this one's.
func (c Call) outdateNotes() {
	if n, err := c.notesFile().Load(); err == nil && !n.Outdated {
		n.Outdated = true
		_ = c.notesFile().Save(n) // it was readable a moment ago, and a report only says more
	}
}

func (n Note) isLike(other Note) bool {
	return n.Verb == other.Verb && n.With == other.With && n.Kind == other.Kind &&
		n.Name == other.Name && n.Dir == other.Dir
}

// LastTry returns the runs that a command needed a yes for on its last try, if one
// of them was stopped. A dialog must name them all, or the next try stops again.
func LastTry(env host.Env, call toolcall.Call) []Note {
	runs := notesOn(env, call).Runs
	if !slices.ContainsFunc(runs, func(note Note) bool { return !note.Ran }) {
		return nil
	}
	for i, note := range runs {
		if note.VersionVaries {
			runs[i].Version = toolcall.Value{Unknown: true}
		}
	}
	return runs
}

// Ran returns the runs that were made with a call's yes.
func Ran(env host.Env, call toolcall.Call) []Note {
	return slices.DeleteFunc(notesOn(env, call).current(), func(note Note) bool { return !note.Ran })
}

// Refused says that a call which has ended had a run stopped or held, or returns "".
// A pipe or a script may have dropped both the refusal and its exit status.
func Refused(env host.Env, call toolcall.Call, _ toolcall.Record) string {
	if call.Command == "" || call.Background {
		return ""
	}
	const where = " If the output does not say what and why, run it so that lua-cli's stdout and stderr show."
	report := ""
	for _, note := range notesOn(env, call).current() {
		if len(note.Held) > 0 {
			report = string(Held) + ": a local run of this command was held, so it has not passed." + where
		} else if !note.Ran {
			return string(Stopped) + ": a run of lua-cli in this command needed a yes, and did not run." + where
		}
	}
	return report
}

func (n notes) current() []Note {
	if n.Outdated {
		return nil
	}
	return n.Runs
}

// notesOn returns the newest notes on a command, from the state folder or the sandbox's.
func notesOn(env host.Env, call toolcall.Call) (newest notes) {
	c := callOf("", call)
	for _, folder := range append(scratchFolders(env), env.StateDir()) {
		if !filepath.IsAbs(folder) {
			continue
		}
		c.folder = folder
		if n, err := c.notesFile().Load(); err == nil && n.Call >= newest.Call { // ids start with the time
			newest = n
		}
	}
	return newest
}
