package lua

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
)

// adviceToConfirm names the exact line that asks the user for a production verb.
func adviceToConfirm(j *policy.Judgement, c *shell.Command, call luacli.Call) string {
	if j.NoDialog != "" {
		return j.NoDialog
	}
	send := "To ask the user, send this"
	if j.PowerShell {
		send += " through the Bash tool"
	}
	top := c.Top
	argv, assigns, dir := c.Args, []shell.Word(nil), ""
	if !c.Inline {
		// A script does more than deploy, and a launcher is how lua-cli is found. Only
		// shell text that the line itself holds is better replaced by the call in it.
		argv, assigns, dir = top.Args, top.Assigns, top.Dir
	} else if own, certain := c.Dir(); certain {
		dir = own
	}
	if j.Private || call.MayHoldSecret() || slices.ContainsFunc(argv, func(arg shell.Word) bool { return !arg.Known() }) {
		return "To ask the user, send the same line with " + luacli.Prefix + " directly before `" +
			shell.ProgramName(top.Args[0]) + "`:\n" + luacli.Prefix + " " + outline(j, c, call)
	}
	line := []string{luacli.Prefix}
	if dir != "" && dir != j.Dir {
		if inside, ok := host.Within(j.Dir, dir); ok {
			dir = inside
		}
		line = []string{"cd", shell.Quote(filepath.ToSlash(dir)), "&&", luacli.Prefix}
	}
	for _, assign := range slices.DeleteFunc(slices.Clone(assigns), isPrefix) {
		line = append(line, assignment(assign))
	}
	for _, arg := range argv {
		if isPrefix(arg) {
			continue
		}
		if name, _, assigns := strings.Cut(arg.Prefix(), "="); assigns && secret.IsName(name) {
			line = append(line, assignment(arg))
		} else {
			line = append(line, shell.Quote(arg.String()))
		}
	}
	return send + ":\n" + strings.Join(line, " ")
}

// outline shows the command that the prefix is to lead, with nothing secret in it.
func outline(j *policy.Judgement, c *shell.Command, call luacli.Call) string {
	switch {
	case len(c.Route()) > 0:
		return shell.ProgramName(c.Top.Args[0]) + " …"
	case j.Private:
		return "lua " + call.Row.Verb + " …"
	}
	return call.Canonical()
}

func assignment(assign shell.Word) string {
	name, _, _ := strings.Cut(assign.Prefix(), "=")
	value, _ := assign.CutPrefix(name + "=")
	if text, known := value.Literal(); known && !secret.IsName(name) {
		return name + "=" + shell.Quote(text)
	}
	return name + "=…"
}
