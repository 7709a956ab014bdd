// Package notes writes the short remarks that hooks add to the model's context.
// Each is made from files alone: none starts a process or makes a request. An
// empty note means that there is nothing to say.
package notes

import (
	"errors"
	"fmt"
	"strings"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/install"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/text"
)

// A Session is where Claude Code starts.
type Session struct {
	Dir     string
	Environ host.Env
	// Headless is set when no person is there to run a slash command or to install.
	Headless bool
}

// Start names the project and its agent, and what is amiss with lua-cli or the sign-in.
func (s Session) Start() string {
	damaged := damagedRules(s.Dir, s.Environ)
	s.Dir = project.Root(s.Dir) // its .env may hold the key
	p, err := project.Load(s.Dir)
	cli := install.Find(s.Environ.Get("PATH"))
	lines := []string{s.projectLine(p, err), s.shadowLine(cli), s.cliLine(cli)}
	if cli.Path != "" {
		lines = append(lines, s.signInLine())
	}
	return note(append(lines, damaged...)...)
}

// DamagedRules names each lua-builder.json that is wrong. One that was emptied
// names no program, so the gate itself would have nothing to say.
func DamagedRules(dir string, env host.Env) string { return note(damagedRules(dir, env)...) }

func damagedRules(dir string, env host.Env) (lines []string) {
	for _, file := range settings.Find(dir, env) {
		if err := file.Err(); err != nil {
			lines = append(lines, "Some of the user's rules are not in force as written. "+text.Line(err.Error()))
		}
	}
	return lines
}

func (s Session) projectLine(p project.Project, err error) string {
	switch {
	case errors.Is(err, project.ErrNotFound):
		if s.Dir == s.Environ.Home() { // on macOS, listing its folders raises dialogs
			return ""
		}
		return project.Choices(s.Dir)
	case err != nil:
		return s.advise(err.Error()+".", "Repair it, then run /lua-doctor.")
	case p.AgentID == "":
		return s.advise(fmt.Sprintf("The Lua project in %q is not linked to an agent.", p.Dir),
			"Run /lua-init to link it.")
	}
	return s.advise(fmt.Sprintf("The Lua project in %q builds the agent %s.", p.Dir, p.AgentID),
		"/lua-doctor checks the setup, and /lua-test runs a primitive.")
}

func (s Session) shadowLine(cli install.CLI) string {
	if cli.Shadow == "" || cli.Path == "" {
		return ""
	}
	return s.advise("Here `lua` starts the Lua interpreter, so call lua-cli as `heylua`.", "/lua-doctor has the fix.")
}

func (s Session) cliLine(cli install.CLI) string {
	switch {
	case cli.Path == "":
		return s.advise("lua-cli is not on the PATH, so nothing can be compiled, tested or pushed.",
			"Run /lua-doctor to install it.")
	case install.Older(cli.Version, luacli.Version):
		return s.advise(fmt.Sprintf("lua-cli is %s, and the plugin needs %s or later: "+
			"some commands and options will be refused.",
			cli.Version, luacli.Version), "Run /lua-update.")
	}
	return ""
}

func (s Session) signInLine() string {
	switch found, err := credential.Find(s.Environ, s.Dir); {
	case errors.Is(err, credential.ErrSignedOut):
		return s.advise("Not signed in to Lua, so commands that reach the platform will fail.", "Run /lua-auth.")
	case err != nil:
		return s.advise("The sign-in to Lua cannot be used: "+err.Error()+".", "Run /lua-auth.")
	case found.IgnoredURL != "":
		return s.advise("The project's .env names another host for the platform, "+
			"and lua-cli would send the user's credential there.",
			"Run /lua-doctor before any lua-cli command.")
	}
	return ""
}

// advise adds to a fact the step that only a person can take.
func (s Session) advise(fact, step string) string {
	if s.Headless {
		return fact
	}
	return fact + " " + step
}

// Prompt names the agent and its organisation, for each prompt in a linked project.
func Prompt(dir string) string {
	p, err := project.FindLinked(dir)
	if err != nil {
		return "" // the session's first note has said why
	}
	if p.OrgID == "" {
		return note("agent: " + p.AgentID)
	}
	return note("agent: "+p.AgentID, "org:   "+p.OrgID)
}

// note joins the lines that are not empty, each marked as the plugin's.
func note(lines ...string) string {
	var marked []string
	for _, line := range lines {
		if line != "" {
			marked = append(marked, "[lua] "+line)
		}
	}
	return strings.Join(marked, "\n")
}
