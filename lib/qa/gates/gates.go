// Package gates starts a QA run, passes its four gates in order, and admits
// the commands that then act on the agent. All that it trusts is in the run's
// guarded state; the project's files only ever have to match that.
package gates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/store"
)

// Options are the choices that a run starts with.
type Options struct {
	// Tier is a tier's name or alias, and Bar is written PASSES/RUNS. Both have defaults.
	Tier, Bar string
	Interview bool
}

// State returns the state that a run with these options starts in, but for its agent and time.
func (o Options) State() (store.State, error) {
	tier, ok := store.ParseTier(cmp.Or(o.Tier, string(store.Medium)))
	if !ok {
		return store.State{}, fault.New(fault.Usage, "there is no tier %q", o.Tier).Try("Choose smoke, medium or production-ready.")
	}
	var allowed []string
	for _, bar := range tier.Rules().Bars {
		name := fmt.Sprintf("%d/%d", bar.Passes, bar.Runs)
		if o.Bar == "" || o.Bar == name {
			return store.State{Tier: tier, Bar: bar, Interview: o.Interview, Memory: store.Memory{Status: store.MemoryUnknown}}, nil
		}
		allowed = append(allowed, name)
	}
	return store.State{}, fault.New(fault.Usage, "the %s tier has no bar %q; it has %v", tier, o.Bar, allowed)
}

// Discovery passes the first gate: the user has confirmed the flow model.
func Discovery(ctx context.Context, run *store.Run, now time.Time) error {
	return pass(ctx, run, store.DiscoveryGate, now, func(s *store.State) error {
		model, err := Model(run)
		if err == nil && s.Memory.Status != store.MemoryTurnedOff && len(s.Memory.Restore) == 0 {
			s.Memory.Status = cmp.Or(store.MemoryStatus(model.Memory.State), store.MemoryUnknown)
		}
		return err
	})
}

// Model loads the run's flow model.
func Model(run *store.Run) (*discovery.Model, error) {
	model, err := store.FileIn[discovery.Model](run, store.FlowModelFile).Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.GateOrder, "the agent has not been discovered yet").Try("Run `lua-builder qa discover`.")
	}
	return &model, err
}

// Passed returns the run's state, if the gate stands and the project still names the run's agent.
func Passed(run *store.Run, gate store.Gate) (store.State, error) {
	s, err := run.State()
	if err != nil {
		return s, err
	}
	return s, cmp.Or(stamped(s, slices.Index(store.Gates(), gate)+1), sameAgent(run, s))
}

// pass stamps a gate if check agrees, and clears the later ones with what they granted.
func pass(ctx context.Context, run *store.Run, gate store.Gate, now time.Time, check func(*store.State) error) error {
	earlier := slices.Index(store.Gates(), gate)
	return run.Update(ctx, func(s *store.State) error {
		if err := cmp.Or(stamped(*s, earlier), sameAgent(run, *s)); err != nil {
			return err
		}
		s.Seal = ""
		if gate != store.PlanGate {
			s.Consent = nil
		}
		stamp := store.Stamp{Gate: gate, At: now}
		s.Stamps, s.History = append(s.Stamps[:earlier], stamp), append(s.History, stamp)
		return check(s)
	})
}

// stamped checks that the first n gates stand.
func stamped(s store.State, n int) error {
	if len(s.Stamps) >= n {
		return nil
	}
	next := store.Gates()[len(s.Stamps)]
	return fault.New(fault.GateOrder, "the %s gate has not been passed", next).
		Try(fmt.Sprintf("Once the user agrees, run `lua-builder qa gate %s`.", next))
}

func sameAgent(run *store.Run, s store.State) error {
	p, err := project.Load(run.Project)
	if err == nil && p.AgentID != s.AgentID {
		return fault.New(fault.AgentChanged, "the run was approved for agent %s, and %s now names %q", s.AgentID, project.ConfigFile, p.AgentID).
			Try("Change it back, or start a new run with `lua-builder qa init`.")
	}
	return err
}
