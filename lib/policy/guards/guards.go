// Package guards is the rule set that keeps a model from switching this plugin off
// unseen: by the client's own commands, by its settings, or in the plugin's files.
package guards

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/programs"
	"lua-agent-builder/lib/shell/reach"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// The rules.
var (
	// OffDenied is no ask, because the client shows its own reason for a write to its settings.
	OffDenied = policy.Rule{
		Code: "GUARD_OFF_DENIED", Decision: toolcall.Deny,
		When: "a change of a settings file that switches hooks, or this plugin, off",
		Hit:  `echo '{"disableAllHooks": true}' > .claude/settings.json`,
		Miss: `echo '{"disableAllHooks": false}' > .claude/settings.json`,
	}
	OffConfirm = policy.Rule{
		Code: "GUARD_OFF_CONFIRM", Decision: toolcall.Ask,
		When: "a command that disables or removes this plugin, or a write to its installed files",
		Hit:  "claude plugin disable lua-agent-builder", Miss: "claude plugin disable another",
	}
)

// Rules lists them.
func Rules() []policy.Rule { return []policy.Rule{OffDenied, OffConfirm} }

const unguarded = "after which nothing stops a deploy or hides a credential"

// A Set judges one request.
type Set struct {
	policy.Silent
	// edits holds each argument that names a switch, such as a filter for jq.
	edits []string
	// setsSwitch is set once one of them turns the guards off.
	setsSwitch bool
	// dropsEntry is set once one of them removes this plugin's entry.
	dropsEntry bool
	// plugin and config are the resolved folders of this plugin and of the client, once they are needed.
	plugin, config string
	// others are the paths that hold the guards in other clients, from the same moment.
	others []string
}

// Terms name a way to switch the plugin off.
var Terms = policy.Terms{
	{Text: "disableallhooks"},
	{Text: "claude plugin disable"},
	{Text: "claude plugin uninstall"},
	{Text: "claude plugin remove"},
	{Text: ".claude/settings", InPaths: true},
}

// Cares looks for those.
func (*Set) Cares(_ *policy.Judgement, text string) string {
	if Terms.In(text) {
		return "this plugin's settings"
	}
	return ""
}

// hints are the words for the clients, whose commands and files can switch the guards off.
var hints = policy.Terms{
	{Text: "disableallhooks"}, {Text: "claude"}, {Text: "copilot"}, {Text: "gemini"}, {Text: "codex"},
}

// Hints looks for those, and for this plugin's folder.
func (*Set) Hints(j *policy.Judgement, place reach.Place) bool {
	return hints.In(place.Words) || j.PluginDir != "" && place.Path != "" && policy.Inside(j.PluginDir, place.Path)
}

// Unclaimed judges the client's own commands, and what any program changes.
func (s *Set) Unclaimed(j *policy.Judgement, c *shell.Command) {
	if isClient(c.Args) || c.Role == shell.Opaque && shell.ProgramName(c.Args[0]) == "" {
		judgeClient(j, c, c.Args, c.Route())
	}
	for argv, route := range j.Behind(c, isClient) {
		judgeClient(j, c, argv, route)
	}
	for _, arg := range c.Args[1:] {
		word := arg.Text(" ")
		if len(s.edits) < policy.MaxListed && (strings.Contains(word, hooksOff) || strings.Contains(word, pluginsOn)) {
			s.edits, s.setsSwitch = append(s.edits, word), s.setsSwitch || switchesOff(word)
			s.dropsEntry = s.dropsEntry || dropsPlugin(word)
		}
	}
	if shell.ProgramName(c.Args[0]) == "ln" {
		judgeLink(j, c)
	}
	for _, change := range j.Changes(c) {
		if !change.Guessed {
			s.judgeChange(j, c, change)
		}
		// Wrote is not told of a program that the analysis does not know, such as yq -i.
		if s.setsSwitch && isSettings(j, change.Path) && !switchesOff(read(change.Path)) ||
			s.dropsEntry && !change.Guessed && isSettings(j, change.Path) && enablesPlugin(read(change.Path)) {
			j.Add(nil, denied(filepath.Clean(change.Path)))
		}
	}
}

// Opens judges a file that the shell or inline code writes.
func (s *Set) Opens(j *policy.Judgement, c *shell.Command, use shell.FileUse) {
	if use.Kind == shell.Writes && !use.Path.Is("/dev/null") {
		dir, _ := c.Dir()
		s.judgeChange(j, c, j.ChangeAt(dir, use.Path))
	}
}

// Access judges a file that a tool writes.
func (s *Set) Access(j *policy.Judgement, access toolcall.FileAccess) {
	if access.Kind.Changes() {
		s.judgeChange(j, nil, j.ChangeAt(j.Dir, shell.Lit(strings.TrimSpace(access.Path))))
	}
}

func isClient(argv []shell.Word) bool { return clientOf(argv[0]) != "" }

// clientOf returns the client that a program or an npm package is, or "".
func clientOf(program shell.Word) string {
	switch name, _, _ := strings.Cut(shell.ProgramName(program), "@"); name {
	case "claude", "claude-code":
		return "claude"
	case "gemini", "gemini-cli":
		return "gemini"
	case "copilot", "codex":
		return name
	}
	return ""
}

// judgeClient judges a client's command. If the program's name is not known, this plugin's must be.
func judgeClient(j *policy.Judgement, c *shell.Command, argv []shell.Word, route []string) {
	if name := clientOf(argv[0]); name != "" && name != "claude" {
		judgeOtherClient(j, c, name, argv[1:])
		return
	}
	args := programs.Parse(argv[1:], "-s --scope --settings --plugin-dir --model")
	words := slices.Concat(args.Operands, make([]shell.Word, 3))
	verb, targets := words[1], args.Operands[min(2, len(args.Operands)):]
	if verb.Is("marketplace") { // its plugins go with it
		verb, targets = words[2], targets[min(1, len(targets)):]
	}
	named := slices.ContainsFunc(targets, func(target shell.Word) bool { return isPlugin(target.Prefix()) })
	open := isClient(argv) && (len(targets) == 0 || !shell.Join(targets, " ").Known())
	removes := slices.ContainsFunc([]string{"disable", "uninstall", "remove", "rm"}, verb.Could)

	var f policy.Finding
	switch {
	case args.Has("-h --help"):
		return
	case text.Listed("plugin plugins", words[0].Prefix()) && removes && (named || open):
		f = OffConfirm.On("claude plugin "+j.Shown(verb), "may switch "+release.Name+" off, "+unguarded)
	case isClient(argv) && args.Has("--bare --safe-mode"):
		f = OffConfirm.On("claude", "starts a session without the hooks of plugins, "+unguarded)
	case isClient(argv) && slices.ContainsFunc(args.Values("--settings"), func(settings shell.Word) bool {
		dir, _ := c.Dir()
		return switchesOff(settings.Text(" ")) || switchesOff(read(j.ChangeAt(dir, settings).Path))
	}):
		f = OffConfirm.On("claude --settings", "starts a session with this plugin's hooks off, "+unguarded)
	default:
		return
	}
	f.Route = route
	j.Add(nil, f.Try("Leave that to the user."))
}

// judgeChange judges one path that is written, moved or removed.
func (s *Set) judgeChange(j *policy.Judgement, c *shell.Command, change policy.Change) {
	if s.config == "" {
		s.plugin, s.config = j.Resolved(j.PluginDir), j.Resolved(configDir(j.Environ))
		s.others = otherClients(j)
	}
	path := j.Resolved(change.Path)
	if s.isInstalled(j, path, change.Tree) || strings.Contains(change.Word.String(), "CLAUDE_PLUGIN_ROOT") {
		why := "is part of " + release.Name + " as it is installed, and a change can switch it off, " + unguarded
		j.Add(c, OffConfirm.On(j.Shown(change.Word), why).Try("Leave that to the user."))
	}
	if !change.Removes {
		return
	}
	for _, file := range settingsFiles(j.Call, j.Environ) {
		if policy.Inside(path, j.Resolved(file)) && enablesPlugin(read(file)) {
			j.Add(c, denied(file))
		}
	}
}

// isInstalled reports whether a path, or with tree something under it, is what makes the plugin run.
func (s *Set) isInstalled(j *policy.Judgement, path string, tree bool) bool {
	guarded := []string{
		filepath.Join(s.config, "plugins", "installed_plugins.json"), filepath.Join(s.config, "session-env"),
	}
	guarded = append(guarded, s.others...)
	if j.PluginDir != "" && !policy.Inside(s.plugin, j.Resolved(cmp.Or(j.ProjectDir, j.Dir))) {
		guarded = append(guarded, s.plugin)
	} else if j.PluginDir != "" { // the session is at work on the plugin itself, of which only these run
		for part := range strings.FieldsSeq("hooks libexec bin .claude-plugin") {
			guarded = append(guarded, filepath.Join(s.plugin, part))
		}
	}
	inCache := policy.Inside(filepath.Join(s.config, "plugins"), path) && strings.Contains(path, release.Name)
	return inCache || slices.ContainsFunc(guarded, func(own string) bool {
		return policy.Inside(own, path) || tree && policy.Inside(path, own)
	})
}
