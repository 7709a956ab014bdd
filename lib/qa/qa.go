// Package qa tests an agent: it is the steps of a QA run, and the replay of a
// suite. It is the one door to the packages below it.
//
// A run passes four gates in order, the last of which seals its plan. Then its
// conversations are played and graded, its tests run, and its report written.
// Each step is a short process of its own. All that a step trusts is in the
// run's guarded state; the project's files only ever have to match that.
package qa

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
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
