// Package qa tests an agent: it is the steps of a QA run, and the replay of a
// suite. It is the one door to the packages below it.
//
// A run passes four gates in order, the last of which seals its plan. Then its
// conversations are played and graded, its tests run, and its report written.
// Each step is a short process of its own. All that a step trusts is in the
// run's guarded state; the project's files only ever have to match that.
package qa

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/text"
)

// A Caller is the process that asks for a step.
type Caller struct {
	Env host.Env
	// Dir is the current folder, which is in the project.
	Dir   string
	Stdin io.Reader
	// Progress is told of a slow step, and of a warning.
	Progress func(string)
}

// A Run is a QA run, as one caller has opened it.
type Run struct {
	*store.Run
	// Token is the consent token, if the caller has one.
	Token  string
	caller Caller
}

// Open finds a run of the project by its folder or ID, or the newest if name is empty.
func (c Caller) Open(name string) (*Run, error) {
	run, err := store.Open(c.root(), c.Env.StateDir(), name)
	return &Run{Run: run, caller: c}, err
}

// root returns the project's folder, or else the current one: a run can be
// ended even if its project's configuration is broken.
func (c Caller) root() string {
	if p, err := project.Find(c.Dir); err == nil {
		return p.Dir
	}
	return c.Dir
}

// Options are the choices that a run starts with.
type Options struct {
	// Tier is a tier's name or alias, and Bar is written PASSES/RUNS. Both have defaults.
	Tier, Bar string
	Interview bool
}

// state returns the state that a run with these options starts in, but for its agent and time.
func (o Options) state() (store.State, error) {
	tier, ok := store.ParseTier(cmp.Or(o.Tier, string(store.Medium)))
	if !ok {
		return store.State{}, fault.New(fault.Usage, "there is no tier %q", o.Tier).
			Try("Choose smoke, medium or production-ready.")
	}
	var allowed []string
	for _, bar := range tier.Rules().Bars {
		name := fmt.Sprintf("%d/%d", bar.Passes, bar.Runs)
		if o.Bar == "" || o.Bar == name {
			return store.State{Tier: tier, Bar: bar, Interview: o.Interview,
				Memory: store.Memory{Status: store.MemoryUnknown}}, nil
		}
		allowed = append(allowed, name)
	}
	return store.State{}, fault.New(fault.Usage, "the %s tier has no bar %q; it has %v", tier, o.Bar, allowed)
}

// Init starts a run. It first checks what every run needs, without the network.
func (c Caller) Init(ctx context.Context, o Options) (Status, error) {
	first, err := o.state()
	if err != nil {
		return Status{}, err
	}
	p, errProject := project.FindLinked(c.Dir)
	_, errLua := luaexec.Locate(c.Env)
	if err := cmp.Or(errProject, errLua); err != nil {
		return Status{}, fault.New(store.Preflight, "%v", err)
	}
	if _, err := credential.Find(c.Env, p.Dir); err != nil {
		return Status{}, fault.New(store.Preflight, "%v", err).Try(credential.SignInHint)
	}
	// Otherwise this run would take what an earlier one turned off for the agent's own setting.
	if _, err := c.RestoreAllMemory(ctx, false); err != nil {
		return Status{}, err
	}
	first.AgentID, first.Created = p.AgentID, time.Now()
	run, err := store.Create(p.Dir, c.Env.StateDir(), first)
	if err != nil {
		return Status{}, err
	}
	return (&Run{Run: run, caller: c}).Status()
}

// agentOf returns the agent that the run was started for, whatever the project names now.
func (r *Run) agentOf(s store.State) probe.Agent {
	return probe.New(r.caller.Env, r.Project, s.AgentID)
}

// The helper runs unprompted, and what it reads may be sent or shown. So it
// reads no file of secrets, and writes only inside the project.

// maxInput bounds what is read from standard input.
const maxInput = 4 << 20

// An Input is text that comes in a flag, so that a model needs no leave to write a file, or in a file.
type Input struct {
	// What names it in messages, and Flag is the flag for Text.
	What, Flag string
	// File is a file of the project, or "-" for standard input.
	Text, File string
}

// Given reports whether there is anything to read.
func (in Input) Given() bool { return in.Text != "" || in.File != "" }

func (r *Run) read(in Input) ([]byte, error) {
	switch {
	case !in.Given():
		return nil, fault.New(fault.Usage, "give %s with --%s", in.What, in.Flag)
	case in.File == "":
		return []byte(in.Text), nil
	case in.File == "-":
		data, err := io.ReadAll(io.LimitReader(r.caller.Stdin, maxInput+1))
		if len(data) > maxInput {
			return nil, fault.New(fault.Usage, "%s is over %d MB", in.What, maxInput>>20)
		}
		return bytes.TrimPrefix(data, []byte("\uFEFF")), err
	}
	file := r.ProjectFile(in.File)
	target, err := filepath.EvalSymlinks(file.Path)
	if err != nil {
		return nil, fault.New(fault.Usage, "%s cannot be read: %v", in.What, err)
	}
	if secret.IsEnvName(filepath.Base(target)) || secret.KindOf(file.Path, r.Project, r.caller.Env) != secret.None {
		return nil, fault.New(fault.BadFile, "%s may hold secrets, so it was not read", in.File).
			Try("Put " + in.What + " in a file of its own.")
	}
	data, err := file.Read()
	if errors.Is(err, project.ErrNotWritable) {
		return nil, fault.New(fault.BadFile, "%s is not one of the project's own files", in.File).
			Try("Move it into the project, or give it on standard input.")
	}
	return data, err
}

func decode[T any](r *Run, in Input) (value T, err error) {
	data, err := r.read(in)
	if err != nil {
		return value, err
	}
	return store.Decode[T](in.What, data)
}

// outputPath resolves the name of a file to write, which must be in the project.
func (c Caller) outputPath(name string) (string, error) {
	path, err := project.Writable(c.root(), host.Under(c.Dir, name))
	if err != nil {
		return "", fault.New(fault.Usage, "%v", err)
	}
	return path, nil
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// Refusal gives a step's error one of the codes that QA documents. The layers below have more, which
// are all FAILED here.
func Refusal(err error) error {
	const own = `USAGE NO_RUN BAD_FILE NEWER_FORMAT NO_HOME PREFLIGHT_FAILED GATE_ORDER PLAN_INVALID OVER_BUDGET
		PLAN_CHANGED AGENT_CHANGED CONSENT_REQUIRED CONSENT_INVALID CONSENT_EXPIRED REAL_DATA TIME_BUDGET TURN_LIMIT
		WRONG_PLAYER RUN_STATE SANDBOX_BUSY BUSY MEMORY_NOT_OFF MEMORY_NOT_RESTORED`
	failure := fault.Of(err)
	if !text.Listed(own, string(failure.Code)) {
		failure.Code = fault.Failed
	}
	return failure
}
