package lua

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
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
	if j.Private || call.MayHoldSecret() || !shell.Concat(argv...).Known() {
		program := programOf(top)
		return "To ask the user, send the same line with " + toolcall.Prefix + " directly before `" + program + "`:\n" +
			toolcall.Prefix + " " + program + outline(j, c, call)
	}
	line := []string{toolcall.Prefix}
	if dir != "" && dir != j.Dir {
		if inside, ok := host.Within(j.Dir, dir); ok {
			dir = inside
		}
		line = []string{"cd", shell.Quote(filepath.ToSlash(dir)), "&&", toolcall.Prefix}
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

// programOf returns a command's first word as the command line has it, which cannot be a file's secret.
func programOf(top *shell.Top) string {
	if path, known := top.Args[0].Literal(); known && strings.Contains(top.Source, path) {
		return shell.Quote(path)
	}
	return cmp.Or(shell.ProgramName(top.Args[0]), "…")
}

// outline shows the arguments of the command that the prefix is to lead, with nothing secret in them.
func outline(j *policy.Judgement, c *shell.Command, call luacli.Call) string {
	switch {
	case len(c.Top.Args) == 1:
		return ""
	case len(c.Route()) > 0:
		return " …"
	case j.Private:
		return " " + call.Row.Verb + " …"
	}
	return strings.TrimPrefix(call.Canonical(), "lua")
}

func assignment(assign shell.Word) string {
	name, _, _ := strings.Cut(assign.Prefix(), "=")
	value, _ := assign.CutPrefix(name + "=")
	if text, known := value.Literal(); known && !secret.IsName(name) {
		return name + "=" + shell.Quote(text)
	}
	return name + "=…"
}
