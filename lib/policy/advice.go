package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
)

// adviceToConfirm names the exact line that asks the user for a production verb.
func (j *judge) adviceToConfirm(c *shell.Command, call luacli.Call) string {
	if j.verdict.Headless {
		return headlessAdvice
	}
	send := "To ask the user, send this"
	if j.PowerShell {
		send += " through the Bash tool"
	}
	top := c.Top
	argv, assigns, dir := c.Args, []shell.Word(nil), ""
	if len(c.Route()) == 0 || needsItsRoute(c) {
		argv, assigns, dir = top.Args, top.Assigns, top.Dir
	} else if own, certain := c.Dir(); certain {
		dir = own
	}
	if j.private || slices.ContainsFunc(argv, func(arg shell.Word) bool { return !arg.Known() }) || strings.Contains(call.Canonical(), "***") {
		return "To ask the user, send the same line with " + Prefix + " directly before `" + shell.ProgramName(top.Args[0]) + "`:\n" +
			Prefix + " " + j.outline(c, call)
	}
	line := []string{Prefix}
	if inside, err := filepath.Rel(j.Dir, dir); dir != "" && dir != j.Dir {
		if err == nil && filepath.IsLocal(inside) {
			dir = inside
		}
		line = []string{"cd", shell.Quote(filepath.ToSlash(dir)), "&&", Prefix}
	}
	for _, assign := range slices.DeleteFunc(slices.Clone(assigns), isPrefix) {
		line = append(line, assignment(assign))
	}
	for _, arg := range argv {
		if isPrefix(arg) {
			continue
		}
		if name, _, assigns := strings.Cut(arg.Prefix(), "="); assigns && looksSecret(name) {
			line = append(line, assignment(arg))
		} else {
			line = append(line, shell.Quote(arg.String()))
		}
	}
	return send + ":\n" + strings.Join(line, " ")
}

// outline shows the command that the prefix is to lead, with nothing secret in it.
func (j *judge) outline(c *shell.Command, call luacli.Call) string {
	switch {
	case len(c.Route()) > 0:
		return shell.ProgramName(c.Top.Args[0]) + " …"
	case j.private:
		return "lua " + call.Row.Verb + " …"
	}
	return call.Canonical()
}

// needsItsRoute reports whether the top-level command is the one to repeat: a
// script does more than deploy, and a launcher is how lua-cli is found. Shell
// text that the line itself holds is better replaced by the call in it.
func needsItsRoute(c *shell.Command) bool {
	first := c.Route()[0]
	if strings.HasSuffix(first, "()") || strings.HasPrefix(first, "alias ") || listed("trap eval sh bash zsh xargs", first) {
		return false
	}
	return c.InFile || c.Remote || !c.Fed && !strings.HasSuffix(first, " -c") && !strings.Contains(first, ":")
}

func assignment(assign shell.Word) string {
	name, _, _ := strings.Cut(assign.Prefix(), "=")
	value, _ := assign.CutPrefix(name + "=")
	if text, known := value.Literal(); known && !looksSecret(name) {
		return name + "=" + shell.Quote(text)
	}
	return name + "=…"
}

func looksSecret(name string) bool {
	name = strings.ToUpper(name)
	for part := range strings.FieldsSeq("KEY TOKEN SECRET PASS CREDENTIAL AUTH") {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
