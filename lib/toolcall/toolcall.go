// Package toolcall is a model's call of a tool in no client's words: the call,
// the answer to it, and the record of what the gate found in it.
package toolcall

import (
	"strings"
	"time"

	"lua-agent-builder/lib/secret"
)

// A Call is a shell command or, if it has Files, a call of a tool that takes paths.
type Call struct {
	// Session and ID are the client's names for the conversation and for this call. Either may be empty.
	Session, ID string
	// Tool is the client's name for the tool. It is only logged.
	Tool string
	// Dir is where the call starts, ProjectDir where the session did, and PluginDir where this plugin is.
	Dir, ProjectDir, PluginDir string

	Command    string
	PowerShell bool
	// Background is set when the client will not say that the command has ended.
	Background bool
	// Typed is set when the model can type into the running command, and no hook sees that.
	Typed bool
	// Duration is how long the command took, once it has run.
	Duration time.Duration

	Files []FileAccess

	// NoDialog is set when no person can be asked, and says what to do instead. Every ask is then a deny.
	NoDialog string
}

// A FileAccess is what a tool is about to do with a path.
type FileAccess struct {
	Kind AccessKind
	// Path is as the model wrote it. For a search it may be a folder, which Glob narrows.
	Path, Glob string
	// Content is what a Write puts in the file, and Edits are the changes of an Edit.
	Content string
	Edits   []Replacement
}

// A Replacement puts New in the place of Old: once, or everywhere if All is set.
type Replacement struct {
	Old, New string
	All      bool
}

// Result returns what the file at a path would hold after the access.
func (a FileAccess) Result(path string) string {
	if a.Kind == Write {
		return a.Content
	}
	held, _ := secret.ReadFile(path) // an edit may create the file
	result := strings.ReplaceAll(held, "\r\n", "\n")
	for _, edit := range a.Edits {
		times := 1
		if edit.All && edit.Old != "" {
			times = -1
		}
		result = strings.Replace(result, strings.ReplaceAll(edit.Old, "\r\n", "\n"), edit.New, times)
	}
	return result
}

// An AccessKind is a way to use a file.
type AccessKind int

// Changes reports whether the file is written.
func (k AccessKind) Changes() bool { return k == Edit || k == Write }

// The kinds.
const (
	Read  AccessKind = iota // shows its text, or the lines that match
	Count                   // says only whether, or how often, it matches
	Edit                    // changes a part, and shows the text around it
	Write                   // replaces it
)

// A Decision is the gate's say on a call. Greater is stricter.
type Decision int

// The decisions, from the most lenient to the strictest.
const (
	NoOpinion Decision = iota // the client's own rules decide
	Allow                     // runs without a prompt
	Ask                       // a person sees the reason, even over an allow rule
	Deny                      // does not run
)

func (d Decision) String() string { return [...]string{"none", "allow", "ask", "deny"}[d] }

// MarshalText writes the decision by its name.
func (d Decision) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// An Answer is what the gate tells the client. The zero value says nothing.
type Answer struct {
	Decision Decision
	// Reason goes to the model on a deny, and into the dialog on an ask.
	Reason string
	// Context is a note for the model.
	Context string
}
