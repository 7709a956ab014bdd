package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// The kinds that are released but are no primitive.
const (
	Persona      project.Kind = "persona"
	AgentVersion project.Kind = "agent-version"
	All          project.Kind = "all"
)

// model is the kind of a change to the agent's model, which a promote may carry.
const model project.Kind = "model"

var (
	// published are the kinds that `lua deploy all` puts live, the persona aside.
	published = []project.Kind{
		project.Skill, project.Webhook, project.Trigger, project.Job, project.Preprocessor, project.Postprocessor,
	}
	// tracked are the kinds whose versions the platform lists, and a line can pin.
	tracked = append(slices.Clone(published), project.Workflow)
	// listed are all the kinds that are read from the platform.
	listed = append(slices.Clone(tracked), project.MCP, project.Voice)
	// unlisted are later kinds, whose routes are not known. The active agent version tells what is live of them.
	unlisted = []project.Kind{project.WebApp, project.Decision}
	// pushedLive are the kinds that have no staged state.
	pushedLive = []project.Kind{project.Device, project.DeviceTrigger, project.Browser}
)

// Kinds lists all that can be released.
func Kinds() []project.Kind {
	return slices.Concat(listed, unlisted, []project.Kind{Persona, AgentVersion, All})
}

// A Target is what a command line asks to be live.
type Target struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name,omitempty"`
	// Version is a number, "latest" or empty for the newest, or Enabled.
	Version string `json:"version,omitempty"`
}

// isWhole reports whether the target is the whole agent.
func (t Target) isWhole() bool { return t.Kind == All || t.Kind == AgentVersion }

// Words that stand in a version's place.
const (
	Enabled  = "enabled"
	Disabled = "disabled"
	unknown  = "unknown" // the platform does not tell
	unpushed = "new"     // the project's files, which have no version yet
)

// ParseTarget reads the words KIND [NAME] and a version, which may be empty. For
// an agent version or the persona, the version is a number, and may stand as NAME.
func ParseTarget(kind, name, version string) (Target, error) {
	t := Target{project.Kind(strings.TrimSuffix(strings.ToLower(kind), "s")), name, version}
	switch t.Kind {
	case "agent", "version":
		t.Kind = AgentVersion
	case "web-app", "app":
		t.Kind = project.WebApp
	}
	switch numbered := t.Kind == AgentVersion || t.Kind == Persona; {
	case slices.Contains(pushedLive, t.Kind):
		return t, fmt.Errorf("a %s has no staged state, so it is pushed rather than deployed: use `%s`", t.Kind,
			pushLine(t.Kind, "NAME"))
	case !slices.Contains(Kinds(), t.Kind):
		return t, fmt.Errorf("%q is not a kind: use one of %s", kind, join(Kinds(), ", "))
	case t.Kind == All && name+version != "":
		return t, fmt.Errorf("%s takes no name and no version", t.Kind)
	case t.Kind == project.MCP && version != "":
		return t, errors.New("an MCP server has no versions: leave out --version")
	case t.Kind == project.Voice && version != "":
		return t, errors.New("a voice goes live with an agent version: name that, as in `agent-version 3`")
	case isSwitch(version) && (Target{t.Kind, name, version}).line() == "":
		return t, fmt.Errorf("a %s cannot be switched on or off", t.Kind)
	case numbered && name != "" && version != "":
		return t, fmt.Errorf("%s takes no name, and one version's number", t.Kind)
	case numbered && strings.EqualFold(name+version, "latest"):
		t.Name, t.Version = "", "latest"
	case numbered && name+version != "":
		if number(name+version) == 0 {
			return t, fmt.Errorf("%s takes a version's number, such as 3, and not %q", t.Kind, name+version)
		}
		t.Name, t.Version = "", strconv.Itoa(number(name+version))
	}
	return t, nil
}

// number reads "3" or "v3". Anything else is 0.
func number(version string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(strings.ToLower(version), "v"))
	return max(n, 0)
}

// itoa is the inverse of number.
func itoa(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

const prefix = toolcall.Prefix + " "

// line returns the one lua-cli command that makes an exact target live, or "" if there is none.
func (t Target) line() string {
	switch {
	case isSwitch(t.Version):
		return t.switchLine()
	case t.Kind == AgentVersion:
		return prefix + lua("version", "promote", t.Version)
	case t.Kind == Persona:
		return prefix + lua("deploy", "persona", "--ci", "--set-version", t.Version, "--force")
	case t.Kind == project.Workflow:
		return prefix + lua("workflows", "deploy", t.Name, "-v", t.Version)
	case t.Kind == project.Decision: // the gate asks for it without the prefix
		return lua("decisions", "publish", t.Name, t.Version, "--force")
	case t.Kind == project.WebApp || slices.Contains(published, t.Kind):
		return prefix + lua("deploy", string(t.Kind), "--ci", "--name", t.Name, "--set-version", t.Version, "--force")
	}
	return ""
}

// switchLine returns the command that switches a primitive on or off. The gate asks
// for these without the prefix, but for switching on an MCP server or a workflow.
func (t Target) switchLine() string {
	verb, lead := "deactivate", ""
	if t.Version == Enabled {
		verb, lead = "activate", prefix
	}
	switch t.Kind {
	case project.MCP:
		return lead + lua("mcp", verb, t.Name)
	case project.Workflow:
		return lead + lua("workflows", verb, t.Name)
	case project.Trigger:
		return lua("triggers", verb, "--ci", "--trigger", t.Name)
	case project.Webhook, project.Job, project.Preprocessor, project.Postprocessor:
		return lua(string(t.Kind)+"s", verb, "--ci", "--"+string(t.Kind)+"-name", t.Name)
	}
	return ""
}

func lua(args ...string) string { return "lua " + shell.Line(args...) }

// VerifyLine returns the arguments of lua-builder that check this target.
func (t Target) VerifyLine() string {
	words := []string{"deploy", "verify", string(t.Kind)}
	if t.Name != "" {
		words = append(words, t.Name)
	}
	if t.Version != "" {
		words = append(words, "--version", t.Version)
	}
	return shell.Line(words...)
}
