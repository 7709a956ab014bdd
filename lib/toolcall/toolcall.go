// Package toolcall is a model's call of a tool in no client's words: the call,
// the answer to it, and the record of what the gate found in it.
package toolcall

import "time"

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
}

// An AccessKind is a way to use a file.
type AccessKind int

// The kinds.
const (
	Read  AccessKind = iota // shows its text, or the lines that match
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
