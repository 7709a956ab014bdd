package luaexec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/project"
)

// The time limits. A context with an earlier deadline shortens them.
const (
	readLimit  = time.Minute
	buildLimit = 5 * time.Minute
	chatLimit  = 6 * time.Minute // lua-cli compiles, then waits five minutes for the reply
)

// A Call is one lua-cli command line. Only the functions of this package make
// one, and a value that they refuse becomes the error of [Runner.Run].
type Call struct {
	words []string
	// options are all of the form --name or --name=value, so that no value can be
	// read as an option, a subcommand or one of dotenv's arguments.
	options   []string
	limit     time.Duration
	exposure  exposure
	uses      resource
	stubs     []Stub // nil for a call without stubs
	signedOut bool   // it works without a sign-in
	// attachments are the files that a chat's messages name.
	attachments []string
	err         error
}

// Args returns the arguments that lua-cli gets.
func (c Call) Args() []string {
	if slices.Contains(c.words, versionFlag) { // lua-cli knows it only as the sole argument
		return c.words
	}
	return slices.Concat(c.words, c.options, []string{"--ci"})
}

func (c Call) name() string { return "lua " + strings.Join(c.words, " ") }

func refused(format string, args ...any) Call { return Call{err: fmt.Errorf(format, args...)} }

const versionFlag = "--version"

// Version prints lua-cli's version.
func Version() Call { return Call{words: []string{versionFlag}, limit: readLimit, signedOut: true} }

// Compile builds dist-v2, and lists new primitives in lua.skill.yaml.
func Compile() Call {
	return Call{words: []string{"compile"}, limit: buildLimit, uses: build, signedOut: true}
}

// register gives new primitives their ids on the platform. It exits 1 on any drift.
func register() Call {
	return Call{words: []string{"sync"}, options: []string{"--check"}, limit: buildLimit, uses: build}
}

// Stageable reports whether pushing a kind leaves production as it is. A device,
// an MCP server, a browser and the agent's own settings change at once.
func Stageable(kind project.Kind) bool {
	switch kind {
	case project.Skill, project.Webhook, project.Trigger, project.Job, project.Preprocessor,
		project.Postprocessor, project.Workflow, project.Voice, project.WebApp, project.Decision:
		return true
	}
	return false
}

// Stage pushes a new version of one primitive, under the next number.
func Stage(kind project.Kind, name string) Call {
	if !Stageable(kind) || name == "" {
		return refused("pushing %s %q would not only stage it", kind, name)
	}
	call := Call{words: []string{"push", string(kind)}, options: []string{"--name=" + name, "--force"},
		limit: buildLimit, uses: build}
	if kind == project.Workflow { // env.template() names values that go with it
		call.exposure = projectCode
	}
	return call
}

// Backup uploads the sources, which a snapshot refers to.
func Backup() Call {
	return Call{words: []string{"push", "backup"}, options: []string{"--force"}, limit: buildLimit, uses: build}
}

// Snapshot records all that is staged as a new agent version, without promoting it.
// A persona version other than 0 needs lua-cli 3.44.
func Snapshot(message, commit string, persona int) Call {
	call := Call{words: []string{"version", "create"}, options: []string{"--message=" + message}, limit: buildLimit,
		uses: build}
	if commit != "" {
		call.options = append(call.options, "--commit-hash="+commit)
	}
	if persona != 0 {
		call.options = append(call.options, fmt.Sprintf("--persona-version=%d", persona))
	}
	return call
}

// Test runs one tool, webhook, job or processor on this machine, and prints its
// result as JSON. Its calls to the platform are real.
func Test(kind project.Kind, name string, input json.RawMessage) Call {
	switch kind {
	case project.Tool:
		kind = project.Skill // `lua test skill` takes a tool's name
	case project.Skill, project.Webhook, project.Job, project.Preprocessor, project.Postprocessor:
	default:
		return refused("lua-cli cannot test a %s this way", kind)
	}
	return localRun(kind, name, input)
}

// A Script answers the steps at which a local workflow run would wait or call out.
type Script struct {
	// Approve and Deny hold the ids of approval steps.
	Approve, Deny []string
	// Outputs and Signals hold a value for each step id and signal name.
	Outputs, Signals map[string]json.RawMessage
}

// TestWorkflow runs a workflow on this machine with fake agents, and prints the run as JSON.
func TestWorkflow(name string, input json.RawMessage, script Script) Call {
	call := localRun(project.Workflow, name, input)
	call.options = slices.Concat(call.options, []string{"--agents=fake", "--fast-retries"},
		repeated("--approve", script.Approve), repeated("--deny", script.Deny),
		repeated("--step-output", pairs(script.Outputs)), repeated("--signal", pairs(script.Signals)))
	for _, values := range [...]map[string]json.RawMessage{script.Outputs, script.Signals} {
		for id, value := range values {
			if !json.Valid(value) || strings.Contains(id, "=") { // lua-cli would read @path as a file
				return refused("the value for %q is not JSON", id)
			}
		}
	}
	return call
}

func localRun(kind project.Kind, name string, input json.RawMessage) Call {
	if len(input) == 0 {
		input = json.RawMessage("{}")
	}
	if !json.Valid(input) {
		return refused("the input for %s is not JSON", name)
	}
	return Call{
		words:    []string{"test", string(kind)},
		options:  []string{"--name=" + name, "--input=" + string(input), "--json"},
		limit:    buildLimit,
		uses:     build,
		exposure: projectCode,
	}
}

func repeated(option string, values []string) []string {
	options := make([]string, len(values))
	for i, value := range values {
		options[i] = option + "=" + value
	}
	return options
}

func pairs(values map[string]json.RawMessage) []string {
	var list []string
	for id, value := range values {
		list = append(list, id+"="+string(value))
	}
	slices.Sort(list)
	return list
}
