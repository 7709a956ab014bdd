package guards

import (
	"os"
	"time"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// Reloading judges the settings that a running session is about to take over. It
// denies them if a file switches the guards off, and was saved while one of the
// model's calls ran that could have written it. Any other change is a person's.
// running returns the calls that were under way at a time.
func Reloading(session policy.Request, running func(time.Time) []toolcall.Call) policy.Verdict {
	for _, path := range settingsFiles(session.Call, session.Environ) {
		info, err := os.Stat(path)
		if err != nil || !switchesOff(read(path)) {
			continue
		}
		for _, call := range running(info.ModTime()) {
			request, writer := session, &writerOf{path: path}
			request.Call = call
			if policy.Judge(request, writer); writer.found {
				why := "switches this plugin's hooks off, and was saved while a command of the model's ran. " +
					"The guards stay on for this session only"
				return policy.Of(session.Call, OffDenied.On(path, why).
					Try("If that edit was yours, save the file again. If it was not, undo it."))
			}
		}
	}
	return policy.Verdict{}
}

// A writerOf is a rule set that only finds out whether a call could write one file.
type writerOf struct {
	policy.Silent
	path  string
	found bool
}

func (w *writerOf) Unclaimed(_ *policy.Judgement, c *shell.Command) {
	waits := text.Listed(policy.Viewers+" sleep wait true false date seq touch mkdir", shell.ProgramName(c.Args[0]))
	w.found = w.found || !waits
}

func (w *writerOf) Wrote(j *policy.Judgement, path string, _ func() shell.Word) {
	w.found = w.found || j.Resolved(path) == j.Resolved(w.path)
}

// Opens counts a write to a path that is only known at run time.
func (w *writerOf) Opens(_ *policy.Judgement, _ *shell.Command, use shell.FileUse) {
	w.found = w.found || use.Kind == shell.Writes && !use.Path.Known()
}
