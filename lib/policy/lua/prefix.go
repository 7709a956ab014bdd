package lua

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

const forReal = "With a Yes, what it sends to the platform is real: " +
	"it may change or delete live records, and message real users"

// End allows a web-app command. It gives the prefix its dialog, also where no verb was seen, because
// that is how a command that the backstop stopped gets its yes. The dialog names all that it can.
func (s *Set) End(j *policy.Judgement) {
	if luacli.IsWebAppCommand(j.Command) {
		j.Add(nil, WebAppAllowed.On(j.Command, "is one of the exact web-app commands"))
	}
	if !s.prefixed && !toolcall.LeadsWithPrefix(j.Command) {
		return
	}
	if s.qaTests != "" {
		j.Add(nil, LocalRunConfirm.On(s.qaTests, "runs each of its tests on this machine. "+forReal))
		anyTest := toolcall.Run{Known: true, Open: true, Verb: "test", Rule: string(LocalRunConfirm.Code)}
		s.Unseen = append(s.Unseen, anyTest)
	}
	for _, note := range backstop.LastTry(j.Environ, j.Call) {
		if note.Ran && slices.ContainsFunc(s.Calls, func(c Invocation) bool { return c.asksAbout(note) }) {
			continue
		}
		if run, f, ok := FromNote(j.Request, note); ok {
			j.Add(nil, f)
			s.Unseen = append(s.Unseen, run)
		}
	}
	for i, c := range s.Calls {
		if c.Status == luacli.Known && c.Row.RunsCode && !s.namesLocalRun(c) {
			subject, does := describe(j, c.Call)
			j.Add(nil, LocalRunConfirm.On(subject, does+". "+forReal))
			s.Calls[i].Rule = LocalRunConfirm.Code
		}
	}
	if len(s.Unseen) == 0 && !slices.ContainsFunc(s.Calls, func(c Invocation) bool { return c.Rule != "" }) {
		s.AnyVerb = true
		j.Add(nil, DeployConfirm.On(toolcall.Prefix, "asks for your yes, but the gate can name no verb "+
			"in this command. With a Yes, any production verb may run and any local run may change live data, "+
			"until the command ends"))
	}
}

// asksAbout reports whether the dialog's line on a call stands for a noted run too.
func (c Invocation) asksAbout(note backstop.Note) bool {
	fits := func(shown shell.Word, noted toolcall.Value) bool { return !shown.Known() || shown.Is(noted.Text) }
	target := c.Target()
	return c.Rule != "" && c.Row.Verb == note.Verb && (!c.Certain || c.Dir == note.Dir) &&
		fits(target.Name, note.Name) && fits(target.Version, note.Version)
}

// namesLocalRun reports whether the dialog already has this run, from the note on what it held.
func (s *Set) namesLocalRun(c Invocation) bool {
	name, known := c.Target().Name.Literal()
	return known && slices.ContainsFunc(s.Unseen, func(run toolcall.Run) bool {
		return run.Verb == c.Row.Verb && run.Name.Text == name && run.Dir == c.Dir
	})
}

// FromNote returns the run that the backstop noted, and how a dialog names it. A note
// is not trusted, so both come from the effect table and from the same values.
func FromNote(r policy.Request, note backstop.Note) (run toolcall.Run, f policy.Finding, ok bool) {
	row, ok := luacli.RowOf(note.Verb, note.With)
	if !ok && (note.Known || note.Verb != "") {
		return run, f, false
	}
	target := luacli.Target{Kind: row.Kind, Name: wordOf(note.Name), Version: wordOf(note.Version)}
	subject, does, rule := strings.TrimSpace("lua "+row.Verb), row.DoesTo(target), ChangeConfirm
	if row.Kind == "" && note.Kind != "" {
		subject += " " + shell.Quote(note.Kind)
	}
	if !row.NamesTarget() && note.Name.Text != "" {
		subject += " " + shell.Quote(note.Name.Text)
	}
	switch {
	case !note.Known:
		rule, does = VerbUnknown, unknownVerb
	case row.RunsCode:
		rule = LocalRunConfirm
	case row.Class == luacli.Gated:
		rule = DeployConfirm
	case row.Class == luacli.DeviceCredential:
		rule = DeviceConfirm
	case row.Class < luacli.Ask:
		rule, does = MenuConfirm, fedMenu
	}
	if note.Dir != r.Dir {
		does += ", in " + strconv.Quote(note.Dir)
	}
	if row.RunsCode {
		does += ". " + forReal
	}
	f = rule.On(subject, does)
	f.Route = []string{"when it last ran"}
	if len(note.Held) > 0 {
		f.Route = []string{"when it last ran, it was held at " + preload.List(note.Held)}
	}
	return toolcall.Run{
		Known: note.Known, Verb: row.Verb, With: row.With, Class: row.Class.String(), Live: row.Live,
		Rule: string(rule.Code), Kind: cmp.Or(row.Kind, note.Kind), Name: note.Name, Version: note.Version,
		Dir: note.Dir, Certain: true, LoadsVariables: !note.SignsInLike(r.Environ),
	}, f, true
}

func wordOf(value toolcall.Value) shell.Word {
	if value.Unknown {
		return shell.Unknown("any")
	}
	return shell.Lit(value.Text)
}

// hasPrefix reports whether the prefix leads a top-level command, by itself or after env.
func hasPrefix(top *shell.Top) bool {
	assigns := top.Assigns
	if len(top.Args) > 0 && shell.ProgramName(top.Args[0]) == "env" {
		end := slices.IndexFunc(top.Args[1:], func(arg shell.Word) bool { return !strings.Contains(arg.Prefix(), "=") })
		assigns = slices.Concat(assigns, top.Args[1:1+max(end, 0)])
	}
	for _, assign := range slices.Backward(assigns) {
		if isPrefix(assign) {
			return assign.Is(toolcall.Prefix)
		}
	}
	return false
}

func isPrefix(assign shell.Word) bool {
	return strings.HasPrefix(assign.Prefix(), toolcall.PrefixVariable+"=")
}
