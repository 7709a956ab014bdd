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

// published are the kinds that `lua deploy all` puts live, the persona aside.
var published = []project.Kind{
	project.Skill, project.Webhook, project.Trigger, project.Job, project.Preprocessor, project.Postprocessor,
}

// tracked are the kinds whose versions the platform lists, and a line can pin.
var tracked = append(slices.Clone(published), project.Workflow)

// Kinds lists all that can be released.
func Kinds() []project.Kind {
	return append(slices.Clone(tracked), project.MCP, project.Voice, project.WebApp, Persona, AgentVersion, All)
}

// A Target is what a command line asks to be live.
type Target struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name,omitempty"`
	// Version is a number, "latest" or empty for the newest, or Enabled.
	Version string `json:"version,omitempty"`
}

// Words that stand in a version's place: for what is only switched on or off,
// and for what the platform does not tell.
const (
	Enabled  = "enabled"
	disabled = "disabled"
	unknown  = "unknown"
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
	case project.Device, project.DeviceTrigger:
		return t, fmt.Errorf("a %s has no staged state, so it is pushed rather than deployed: use `lua push %[1]s --ci --force --name NAME`", t.Kind)
	}
	switch numbered := t.Kind == AgentVersion || t.Kind == Persona; {
	case !slices.Contains(Kinds(), t.Kind):
		return t, fmt.Errorf("%q is not a kind: use one of %s", kind, join(Kinds(), ", "))
	case t.Kind == All && name+version != "":
		return t, fmt.Errorf("%s takes no name and no version", t.Kind)
	case t.Kind == project.MCP && version != "":
		return t, errors.New("an MCP server has no versions: leave out --version")
	case t.Kind == project.Voice && version != "":
		return t, errors.New("a voice goes live with an agent version: name that, as in `agent-version 3`")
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

const prefix = toolcall.Prefix + " "

// line returns the one lua-cli command that makes an exact target live.
func (t Target) line() string {
	switch {
	case t.Version == disabled:
		return t.switchOff()
	case t.Kind == AgentVersion:
		return prefix + lua("version", "promote", t.Version)
	case t.Kind == Persona:
		return prefix + lua("deploy", "persona", "--ci", "--set-version", t.Version, "--force")
	case t.Kind == project.MCP:
		return prefix + lua("mcp", "activate", t.Name)
	case t.Kind == project.Workflow && t.Version == Enabled:
		return prefix + lua("workflows", "activate", t.Name)
	case t.Kind == project.Workflow:
		return prefix + lua("workflows", "deploy", t.Name, "-v", t.Version)
	}
	return prefix + lua("deploy", string(t.Kind), "--ci", "--name", t.Name, "--set-version", t.Version, "--force")
}

// switchOff returns the command that takes a primitive out of service, or "" if
// lua-cli has none short of deleting it. The gate asks for these without the prefix.
func (t Target) switchOff() string {
	switch t.Kind {
	case project.MCP:
		return lua("mcp", "deactivate", t.Name)
	case project.Workflow:
		return lua("workflows", "deactivate", t.Name)
	case project.Trigger:
		return lua("triggers", "deactivate", "--ci", "--trigger", t.Name)
	case project.Webhook, project.Job, project.Preprocessor, project.Postprocessor:
		return lua(string(t.Kind)+"s", "deactivate", "--ci", "--"+string(t.Kind)+"-name", t.Name)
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
