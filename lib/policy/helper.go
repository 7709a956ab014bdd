package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

const helperName = "lua-builder"

// helperPath returns where this plugin's helper is, or "" if nothing says.
func (j *judge) helperPath() string {
	root := j.Environ.Get("CLAUDE_PLUGIN_ROOT")
	if root == "" {
		return ""
	}
	return filepath.Join(root, "bin", helperName)
}

// helperCommand returns the helper as a message tells the model to call it.
func (j *judge) helperCommand() string {
	if path := j.helperPath(); path != "" {
		return shell.Quote(filepath.ToSlash(path))
	}
	return helperName
}

// isOurs reports whether an absolute path really leads to this plugin's helper.
// A hard link does not: the launcher would start what lies beside the link.
func (j *judge) isOurs(path string) bool {
	if j.helperPath() == "" || !filepath.IsAbs(path) || strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.Base(resolved) != helperName {
		return false
	}
	folder, errFolder := os.Stat(filepath.Dir(resolved))
	ours, errOurs := os.Stat(filepath.Dir(j.helperPath()))
	return errFolder == nil && errOurs == nil && os.SameFile(folder, ours)
}

// judgeHelper applies the rules for a program that has the helper's name, and
// reports whether it is the helper.
func (j *judge) judgeHelper(c *shell.Command) bool {
	path, _ := c.Args[0].Literal()
	args, ours := c.Args[1:], j.isOurs(path)
	words := helperWords(args)
	f := Finding{Subject: strings.Join(append([]string{helperName}, words...), " "), Route: c.Route()}
	j.trace(c, f.Subject, "this plugin's helper, or a program of its name")
	for _, arg := range args {
		j.judgeAttachments(c, arg)
	}

	if doubt := j.doubtAbout(c, ours); doubt != "" && len(words) > 0 && words[0] == "qa" {
		j.add(j.notOurQA(f, doubt))
	}
	switch f.Why = helperChange(args, words); {
	case f.Why != "":
		f.Code = HelperConfirm
		j.add(f)
	case ours && c.Top.Alone && len(c.Top.Assigns) == 0 && c.Top.Args[0].Equal(c.Args[0]) && len(f.Route) == 0 && !j.PowerShell &&
		!slices.ContainsFunc(args, unknown) && !runsCode(args):
		f.Code, f.Why = HelperAllowed, "is this plugin's own helper"
		j.add(f)
	}
	return ours
}

func unknown(word shell.Word) bool { return !word.Known() }

// helperWords returns the first two words that are not options.
func helperWords(args []shell.Word) []string {
	var words []string
	for _, arg := range args {
		text, known := arg.Literal()
		if strings.HasPrefix(text, "-") {
			continue
		}
		if !known || !listed(helperVerbs, text) || len(words) == 2 {
			break
		}
		words = append(words, text)
	}
	return words
}

// helperVerbs are the helper's words that a rule or a message depends on.
const helperVerbs = "qa permissions merge diff cleanup doctor chat deploy explain log run hook " + qaVerbs

const qaVerbs = "start-run record tool-test flow-test stress gate"

// runsCode reports whether a call may be run, or a hidden command. An option before the verb
// could hide one, since only the helper knows which options take a value.
func runsCode(args []shell.Word) bool {
	for _, arg := range args {
		if !arg.Is("--json") {
			return listed("run hook lua-task", arg.Prefix()) || strings.HasPrefix(arg.Prefix(), "-") && len(args) > 1
		}
	}
	return false
}

// helperChange says what a call changes that needs a person's yes, if anything.
func helperChange(args []shell.Word, words []string) string {
	has := func(text string) bool {
		return slices.ContainsFunc(args, func(arg shell.Word) bool {
			return arg.Is(text) || strings.HasPrefix(arg.Prefix(), text+"=") || arg.Splits()
		})
	}
	open := len(words) < len(args) && unknown(args[len(words)]) // the next verb is not known
	switch {
	case len(words) > 0 && words[0] != "qa" && words[0] != "permissions":
	case len(words) < 2 && open:
		return "may change settings or give consent: that depends on a word that is only known when it runs"
	case has("qa") && has("--production-consent-text"):
		return "records your consent to QA against the PRODUCTION agent: test chats and tools will act on live data"
	case has("qa") && has("--memory-consent-text"):
		return "records your consent to turning the agent's memory off, for all its users, until the QA run ends"
	case has("qa") && has("cleanup") && has("--apply"):
		return "deletes the test threads and data that the QA run left on the platform"
	case has("permissions") && has("merge"):
		return "adds this plugin's permission rules to .claude/settings.json, and keeps everything else there"
	}
	return ""
}

// doubtAbout says why a call may not be the helper as shipped, if there is a reason.
func (j *judge) doubtAbout(c *shell.Command, ours bool) string {
	path, known := c.Args[0].Literal()
	bare := known && !strings.ContainsAny(path, `/\`)
	switch {
	case c.InFile && (bare || ours): // the project's own script, such as one that replays a suite
		return ""
	case c.Top.Nested || c.Top.Substitutes || !known:
		return "goes through a substitution or a variable"
	case bare:
		// The client puts the plugin's bin/ last on the PATH.
		if found, err := exec.LookPath(path); err == nil && !j.isOurs(found) {
			return "finds another program of that name on the PATH"
		}
	case !filepath.IsAbs(path):
		return "is named by a relative path"
	case !ours:
		return "is not this plugin's own helper"
	}
	env := c.Env()
	for name := range env.Set {
		if !listed("NO_COLOR LANG LC_ALL TZ TERM CI COLUMNS", name) {
			return "runs with a changed environment, which could load other code first"
		}
	}
	if env.Cleared || len(env.Unset) > 0 {
		return "runs with a changed environment"
	}
	return ""
}

func (j *judge) notOurQA(f Finding, doubt string) Finding {
	f.Code, f.Why = QAHelper, doubt
	f.Instead = "Call it as `" + j.helperCommand() + " qa …`, with literal arguments and nothing before it."
	return f
}

// suspectHelper looks for the helper under another name, or behind an unknown program.
func (j *judge) suspectHelper(c *shell.Command, name string) {
	for i, arg := range c.Args[1:] {
		rest := c.Args[i+1:]
		behind := shell.ProgramName(c.Args[i]) == helperName
		if !arg.Is("qa") && !behind {
			continue
		}
		words := helperWords(rest)
		f := Finding{Subject: strings.Join(append([]string{helperName}, words...), " "), Route: c.Route(), Code: HelperConfirm}
		f.Why = helperChange(rest, words)
		switch {
		case !arg.Is("qa"):
			if f.Why != "" {
				j.add(f)
			}
		case behind || strings.Contains(f.Why, "consent to") && !slices.ContainsFunc(rest, shell.Word.Splits) ||
			name == "" && i == 0 && len(words) == 2 && listed(qaVerbs, words[1]):
			j.add(j.notOurQA(f, "is started by a program that is not this plugin's own helper"))
		}
		return
	}
}
