// Package memory turns an agent's memory across chats off for a QA run, and on
// again however the run ends. The switch is the same one that real users have.
//
// A run is many short processes, so no deferred call can restore it. Instead the
// list of what to restore is saved before anything changes, with a lease that
// each command of the run renews. The commands that end a run restore at once,
// a detached watcher restores when the lease runs out, and the session hooks
// cover a client that closes and a machine that lost power.
package memory

import (
	"context"
	"errors"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/consent"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/remote"
	"lua-agent-builder/lib/qa/store"
)

const lockName = "memory"

// A Switch works on the agent that a run was started for, whatever the project names now.
type Switch struct {
	Run     *store.Run
	Environ host.Env
}

// Off turns memory off, with a person's consent. It calls watch, which starts
// the watcher, before it changes anything.
func (s Switch) Off(ctx context.Context, consentText string, caller gates.Caller, watch func() error) error {
	state, err := gates.Passed(s.Run, store.PlanGate)
	if err != nil {
		return err
	}
	if err := consent.Memory.Check(consentText, caller.Headless); err != nil {
		return err
	}
	unlock, err := s.Run.Lock(ctx, lockName)
	if err != nil {
		return err
	}
	defer unlock()
	features, err := s.features(ctx, state.AgentID)
	if err != nil {
		return err
	}
	if len(features) == 0 {
		return fault.New(fault.MemoryNotOff, "the platform lists no memory feature for this agent").Try("Go on as it is: the report will carry a caveat.")
	}
	on := named(features, true)
	if err := s.Run.Update(ctx, func(state *store.State) error {
		state.Memory.Restore = slices.Compact(slices.Sorted(slices.Values(append(state.Memory.Restore, on...))))
		state.Memory.Renew(caller.Now())
		return nil
	}); err != nil {
		return err
	}
	if err = watch(); err == nil {
		err = s.set(ctx, state.AgentID, on, false)
	}
	if err != nil {
		return errors.Join(fault.New(fault.MemoryNotOff, "memory could not be turned off: %v", err).
			Try("Go on with memory on: the report will carry a caveat."), s.restore(ctx))
	}
	return s.Run.Update(ctx, func(state *store.State) error {
		switch m := &state.Memory; {
		case m.Status != store.MemoryTurnedOff && s.Run.Blob("runs").Exists(): // some of the run was played as it was
		case len(m.Restore) == 0:
			m.Status = store.MemoryOff
		default:
			m.Status = store.MemoryTurnedOff
		}
		return nil
	})
}

// Restore turns on what the run turned off. If that is nothing, it sends nothing.
func (s Switch) Restore(ctx context.Context) error {
	unlock, err := s.Run.Lock(context.WithoutCancel(ctx), lockName)
	if err != nil {
		return err
	}
	defer unlock()
	return s.restore(ctx)
}

// Keep restores memory and lets the run go on with it, which earns the report a caveat.
func (s Switch) Keep(ctx context.Context) error {
	if err := s.Restore(ctx); err != nil {
		return err
	}
	return s.Run.Update(ctx, func(state *store.State) error {
		if state.Memory.Lapsed() {
			state.Memory.Status = store.MemoryOn
		}
		return nil
	})
}

func (s Switch) restore(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx) // an interrupt is one of the ends that it is for
	state, err := s.Run.State()
	if err != nil || len(state.Memory.Restore) == 0 {
		return err
	}
	if err := s.set(ctx, state.AgentID, state.Memory.Restore, true); err != nil {
		return fault.New(fault.MemoryStillOff, "%s of agent %s is still off, for its real users too: %v", strings.Join(state.Memory.Restore, " and "), state.AgentID, err).
			Try("Tell the user. Once the platform answers, run `lua-builder qa memory restore --run-dir " + s.Run.ID + "`.")
	}
	return s.Run.Update(ctx, func(state *store.State) error {
		state.Memory = store.Memory{Status: state.Memory.Status}
		return nil
	})
}

// set switches the features, and believes only what the platform then lists.
func (s Switch) set(ctx context.Context, agentID string, names []string, active bool) error {
	writer := remote.New(s.Environ, s.Run.Project, agentID)
	var failures error
	for _, name := range names {
		failures = errors.Join(failures, writer.SetFeature(ctx, name, active))
	}
	features, err := s.features(ctx, agentID)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.Contains(named(features, active), name) {
			return errors.Join(errors.New("the platform did not switch "+name), failures)
		}
	}
	return nil
}

// features lists the agent's memory features. The flow model names them too, but it is a file that anyone can edit.
func (s Switch) features(ctx context.Context, agentID string) ([]platform.Feature, error) {
	client, err := platform.New(s.Environ, s.Run.Project).Connect(ctx)
	if err != nil {
		return nil, err
	}
	features, err := client.Features(ctx, agentID)
	return slices.DeleteFunc(features, func(f platform.Feature) bool { return !strings.Contains(strings.ToLower(f.Name), "memory") }), err
}

func named(features []platform.Feature, active bool) (names []string) {
	for _, feature := range features {
		if feature.Active == active {
			names = append(names, feature.Name)
		}
	}
	return names
}
