package qa

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/cli"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/qa/sample"
)

func TestMain(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "lua":
		luaStandIn(args[1], args[2:])
	case len(args) > 0 && (args[0] == "qa" || args[0] == "hook"):
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		dir, _ := os.Getwd()
		status := (&cli.App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Dir: dir}).Run(ctx, args)
		stop()
		os.Exit(status)
	default:
		m.Run()
	}
}

const (
	config = "agent:\n  agentId: " + fakeplatform.AgentID + "\n"
	// manifest is as much of the sample agent's as a local test reads.
	manifest = `{"primitives":[{"kind":"agent","name":"Shop"},{"kind":"tool","name":"cancel_order"},{"kind":"workflow","name":"refund",
		"graph":{"definition":{"graph":[{"type":"approval","id":"review"},{"type":"step","id":"pay"}]}}}]}`
	feature = "luaMemoryCrossChatEnabled"
)

// A machine is one user's, with one run in hand.
type machine struct {
	*testing.T
	platform      *fakeplatform.Platform
	root, project string
	env           []string
	run           *store.Run
	// token is the consent to production, once there is one.
	token string
}

func newMachine(t *testing.T) *machine {
	need.Unix(t)
	t.Parallel()
	d := &machine{T: t, platform: fakeplatform.Start(), root: t.TempDir()}
	t.Cleanup(d.platform.Close)
	d.platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply { return fakeplatform.Reply{Text: "It is on its way."} })
	d.platform.Edit(func(a *fakeplatform.Agent) {
		a.Features = map[string]bool{feature: true, "observationalMemory": true}
		a.Logging.PerMinute = 10_000 // a run takes seconds here
	})
	self, err := os.Executable()
	d.check(err)
	d.project = d.root + "/shop"
	d.env = []string{"HOME=" + d.root + "/home", "PATH=" + d.root + "/bin", "TMPDIR=" + t.TempDir(), "LUA_API_URL=" + d.platform.URL, "LUA_AUTH_URL=" + d.platform.URL, "LUA_PLUGIN_LOG_DELAY=0s"}
	d.write(d.root+"/bin/lua", fmt.Sprintf("#!/bin/sh\nexec '%s' lua \"$0.calls\" \"$@\"\n", self))
	d.write(d.root+"/home/.lua-cli/credentials", fakeplatform.APIKey)
	d.write(d.project+"/lua.skill.yaml", config)
	d.write(d.project+"/src/index.ts", "export {}")
	d.write(d.project+"/dist-v2/manifest.json", manifest)
	return d
}

func (d *machine) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// write holds the lock that keeps a parallel test's fork from inheriting the open file, which could then not be run.
func (d *machine) write(path, text string) {
	d.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	d.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)))
}

func (d *machine) read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// spawns counts the calls of lua-cli.
func (d *machine) spawns() int { return strings.Count(d.read(d.root+"/bin/lua.calls"), "\n") }

func (d *machine) command(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = d.project, d.env
	return cmd
}

// qa runs a subcommand, and returns the object that it printed.
func (d *machine) qa(args ...string) gjson.Result {
	d.Helper()
	cmd := d.command(slices.Concat([]string{"qa"}, args, []string{"--json"})...)
	out, _ := cmd.Output()
	reply := gjson.ParseBytes(out)
	if ok := reply.Get("ok"); !ok.IsBool() || ok.Bool() != cmd.ProcessState.Success() {
		d.Errorf("qa %q ended with %v, and printed %s", args, cmd.ProcessState, out)
	}
	return reply
}

func (d *machine) must(args ...string) gjson.Result {
	d.Helper()
	reply := d.qa(args...)
	if !reply.Get("ok").Bool() {
		d.Fatalf("qa %q printed %s", args, reply)
	}
	return reply
}

// refused also checks that the refusal started no lua-cli and sent the agent nothing.
func (d *machine) refused(want fault.Code, args ...string) {
	d.Helper()
	before := d.spawns() + len(d.platform.Turns())
	if reply := d.qa(args...); reply.Get("code").Str != string(want) {
		d.Errorf("qa %q printed %s, want %s", args, reply, want)
	}
	if d.spawns()+len(d.platform.Turns()) != before {
		d.Errorf("qa %q acted before it refused", args)
	}
}

// allRefused tries the five subcommands that act on the agent.
func (d *machine) allRefused(want fault.Code, extra ...string) {
	d.Helper()
	for _, args := range [][]string{
		{"start-run", "--card=icp-01"}, {"record", "--card=icp-01", "--player=p", "--message=hi"}, {"tool-test"}, {"flow-test"}, {"stress"},
	} {
		d.refused(want, append(args, extra...)...)
	}
}

func data[T any](value T) string {
	text, _ := json.Marshal(value)
	return "--data=" + string(text)
}

// begin starts a run, and takes it through the first two gates.
func (d *machine) begin(tier store.TierName, flags ...string) {
	d.Helper()
	id := d.must(append([]string{"init", string(tier)}, flags...)...).Get("id").Str
	var err error
	d.run, err = store.Open(d.project, host.Env{"HOME=" + d.root + "/home"}.StateDir(), id)
	d.check(err)
	d.check(store.FileIn[*discovery.Model](d.run, store.FlowModelFile).Save(sample.Model()))
	d.must("gate", "discovery")
	d.must("gate", "questions", data(sample.Questions()))
}

// approve takes a new run through all four gates.
func (d *machine) approve(tier store.TierName, p store.Plan, environment ...string) *machine {
	d.Helper()
	d.begin(tier)
	d.token = d.must(append([]string{"gate", "environment"}, environment...)...).Get("productionConsent").Str
	d.must("plan", data(p))
	d.must("gate", "plan")
	return d
}

func smoke(t *testing.T, environment ...string) *machine {
	return newMachine(t).approve(store.Smoke, sample.Plan(store.Smoke), environment...)
}

// start begins a card's first run, and returns the flags that speak in it.
func (d *machine) start(card string) []string {
	d.Helper()
	player := d.must("start-run", "--card="+card, "--production-consent="+d.token).Get("player").Str
	return []string{"--card=" + card, "--player=" + player}
}

func (d *machine) say(player []string, message string) gjson.Result {
	d.Helper()
	return d.must(record(player, "--message="+message, "--production-consent="+d.token)...)
}

func (d *machine) finish(player []string, flags ...string) gjson.Result {
	d.Helper()
	return d.must(slices.Concat([]string{"finish-run"}, player, flags)...)
}

func record(player []string, flags ...string) []string {
	return slices.Concat([]string{"record"}, player, flags)
}

// wait lets time pass, by moving the state's times back.
func (d *machine) wait(span time.Duration) {
	d.Helper()
	d.check(d.run.Update(d.Context(), func(s *store.State) error {
		for i := range s.Stamps {
			s.Stamps[i].At = s.Stamps[i].At.Add(-span)
		}
		proof := cmp.Or(s.Consent, &store.Consent{Expires: time.Now()})
		proof.Expires = proof.Expires.Add(-span)
		if !s.Memory.Until.IsZero() {
			s.Memory.Until = s.Memory.Until.Add(-span)
		}
		return nil
	}))
}

// eventually waits for another process.
func (d *machine) eventually(what string, done func() bool) {
	d.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("still waiting for %s", what)
		}
	}
}

// same compares what a gjson path selects with the JSON that is wanted.
func (d *machine) same(reply gjson.Result, path, want string) {
	d.Helper()
	if diff := gocmp.Diff(gjson.Parse(want).Value(), reply.Get(path).Value()); diff != "" {
		d.Errorf("%s (-want +got):\n%s", path, diff)
	}
}
