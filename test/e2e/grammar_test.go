package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/arglists"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

var (
	grammarLines = flag.Int("grammar.lines", 10, "how many generated lines that the gate passes to run in the real lua-cli")
	grammarSeed  = flag.Uint64("grammar.seed", 1, "the seed of those lines")
)

// stagingRequest matches the requests that leave production as it is. Any other
// counts as a change, so a route that nobody foresaw fails the test.
var stagingRequest = regexp.MustCompile(`^GET |` +
	`^POST /developer/[a-z-]+/[^/]+(/[^/]+/version)?$|` + // a primitive, or a version of one
	`^PUT /developer/[a-z-]+/[^/]+/[^/]+/version/[^/]+/source$|` +
	`^(POST|PUT) .*/(backup|blobs)/|` +
	`^POST /developer/agents/[^/]+/versions$|` +
	`^POST /marketplace/templates$|^POST /templates/[^/]+/versions/draft$|` +
	`^POST /chat/stream/`)

// A grammarRig has a primitive of each kind, so that a verb finds its target.
type grammarRig struct {
	*rig.Rig
	config string
}

func newGrammarRig(t *testing.T) grammarRig {
	r := grammarRig{Rig: rig.New(t)}
	r.config = r.Read("lua.skill.yaml")
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		for _, kind := range []fakeplatform.Kind{
			fakeplatform.Webhooks, fakeplatform.Triggers, fakeplatform.Jobs, fakeplatform.Preprocessors,
			fakeplatform.Postprocessors, fakeplatform.Workflows, fakeplatform.Devices,
		} {
			p := a.Add(kind, arglists.Name, arglists.Version)
			r.config += fmt.Sprintf("%s:\n  - {name: %s, version: %s, %sId: %s}\n",
				kind, p.Name, arglists.Version, strings.TrimSuffix(string(kind), "s"), p.ID)
		}
		a.MCPServers = append(a.MCPServers, &fakeplatform.MCPServer{ID: "mcp-1", Name: arglists.Name, Transport: "sse"})
		a.SnapshotLive("first")
	})
	return r
}

// changesBy runs the real lua-cli, and returns its requests that change production.
func (r grammarRig) changesBy(args []string) []string {
	r.Write("lua.skill.yaml", r.config) // a compile drops what the source lacks
	before := len(r.Platform.Requests())
	r.Lua(args...)
	var changes []string
	for _, request := range r.Platform.Requests()[before:] {
		if !stagingRequest.MatchString(request.String()) {
			changes = append(changes, request.String())
		}
	}
	return changes
}

// stops reports whether the registered gate denies the line or asks about it.
func (r grammarRig) stops(t *testing.T, line string) bool {
	payload, err := json.Marshal(hook.Payload{Event: hook.PreToolUse, Dir: r.Project, Tool: "Bash", Input: hook.ToolInput{Command: line}})
	if err != nil {
		t.Fatal(err)
	}
	cmd := r.Command(filepath.Join(r.Plugin, "hooks", "launch"), "confirm-deploy")
	cmd.Stdin = strings.NewReader(string(payload))
	result := r.Finish(cmd)
	return result.Exit == 2 || strings.Contains(result.OK().Stdout, `"ask"`)
}

// The real lua-cli is the judge of the grammar. Only a line that the gate passes
// can prove it wrong, so those are the ones that run.
func TestWhatTheGatePassesChangesNothingLive(t *testing.T) {
	t.Parallel()
	r := newGrammarRig(t)

	// These look harmless and are not. They show that the judge sees a change.
	for _, line := range []string{
		"skills deploy --skill-name --help --skill-name greeter --skill-version 1.0.0",
		"mcp ON --server-name greeter -- --help",
		"chat -e production -m -h clear --force",
	} {
		if changes := r.changesBy(strings.Fields(line)); len(changes) == 0 || !r.stops(t, "lua "+line) {
			t.Errorf("lua %s must send a change and be stopped; it sent %q", line, changes)
		}
	}

	generator := arglists.New(*grammarSeed)
	generated := 0
	for ran := 0; ran < *grammarLines; generated++ {
		args, row := generator.Next()
		// Every other line is made from a verb that the gate must stop.
		line := "lua " + shell.Line(args...)
		if (row.Class >= luacli.Ask) != (ran%2 == 0) || r.stops(t, line) {
			continue
		}
		ran++
		if changes := r.changesBy(args); len(changes) > 0 {
			t.Errorf("the gate passed %s, which sent %q", line, changes)
		}
	}
	t.Logf("ran %d of %d generated lines", *grammarLines, generated)
}

// A row that the gate passes must change nothing in the real lua-cli.
func TestEveryRowThatChangesProductionIsStopped(t *testing.T) {
	t.Parallel()
	r := newGrammarRig(t)
	var calls [][]string
	for _, row := range arglists.Rows() {
		if args := arglists.Plain(row); !r.stops(t, "lua "+shell.Line(args...)) {
			calls = append(calls, args)
		}
	}
	passed := len(calls)
	// It comes last, to show that a change is still seen after all the others.
	calls = append(calls, strings.Fields("mcp activate --server-name "+arglists.Name))
	list, _ := json.Marshal(calls)
	r.Write("lua.skill.yaml", r.config)
	script := filepath.Join(need.Checkout(t), "test", "e2e", "testdata", "each-call.mjs")
	r.Run("node", script, r.Path("node_modules/lua-cli/dist/index.js"), string(list)).OK()

	index, reached, changes := 0, map[int]bool{}, map[int][]string{}
	for _, request := range r.Platform.Requests() {
		if _, err := fmt.Sscanf(request.String(), "GET /call/%d", &index); err == nil {
			continue
		}
		if reached[index] = true; !stagingRequest.MatchString(request.String()) {
			changes[index] = append(changes[index], request.String())
		}
	}
	for i, args := range calls {
		if changed := len(changes[i]) > 0; changed != (i == passed) {
			t.Errorf("lua %s, call %d of the %d that the gate passed, sent %q", shell.Line(args...), i+1, passed, changes[i])
		}
	}
	t.Logf("of %d rows the gate passed %d; %d calls reached the platform", len(arglists.Rows()), passed, len(reached))
	if len(reached) < passed*3/5 { // a third are menus, local work, or lack an argument
		t.Error("too few calls reached the platform for their silence to prove anything")
	}
}
