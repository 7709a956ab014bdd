package qa

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// A run can turn the agent's memory across chats off, which it does for real users too.
//
// A run is many short processes, so no deferred call can restore it. Instead the
// list of what to restore is saved before anything changes, with a lease that
// each command of the run renews. The commands that end a run restore at once,
// a detached watcher restores when the lease runs out, and the session hooks
// cover a client that closes and a machine that lost power.

const memoryLock = "memory"

// TurnMemoryOff turns memory off, with a person's consent. It starts the watcher before it changes anything.
func (r *Run) TurnMemoryOff(ctx context.Context, consentText string) error {
	state, err := r.passed(store.PlanGate)
	if err != nil {
		return err
	}
	if err := MemoryConsent.check(consentText, r.caller.Env.Headless()); err != nil {
		return err
	}
	unlock, err := r.Lock(ctx, memoryLock)
	if err != nil {
		return err
	}
	defer unlock()
	features, err := memoryFeatures(ctx, r.agentOf(state))
	if err != nil {
		return err
	}
	if len(features) == 0 {
		return fault.New(store.MemoryNotOff, "the platform lists no memory feature for this agent").
			Try("Go on as it is: the report will carry a caveat.")
	}
	on := named(features, true)
	if err := r.Update(ctx, func(state *store.State) error {
		state.Memory.Restore = slices.Compact(slices.Sorted(slices.Values(append(state.Memory.Restore, on...))))
		state.Memory.Renew(time.Now())
		return nil
	}); err != nil {
		return err
	}
	if err = r.startWatcher(); err == nil {
		err = setFeatures(ctx, r.agentOf(state), on, false)
	}
	if err != nil {
		return errors.Join(fault.New(store.MemoryNotOff, "memory could not be turned off: %v", err).
			Try("Go on with memory on: the report will carry a caveat."), r.restore(ctx))
	}
	return r.Update(ctx, func(state *store.State) error {
		switch m := &state.Memory; {
		case m.Status != store.MemoryTurnedOff && r.Blob("runs").Exists(): // some of the run was played as it was
		case len(m.Restore) == 0:
			m.Status = store.MemoryOff
		default:
			m.Status = store.MemoryTurnedOff
		}
		return nil
	})
}

// RestoreMemory turns on what the run turned off. If that is nothing, it sends nothing.
func (r *Run) RestoreMemory(ctx context.Context) error {
	unlock, err := r.Lock(context.WithoutCancel(ctx), memoryLock)
	if err != nil {
		return err
	}
	defer unlock()
	return r.restore(ctx)
}

// KeepMemory restores memory and lets the run go on with it, which earns the report a caveat.
func (r *Run) KeepMemory(ctx context.Context) error {
	if err := r.RestoreMemory(ctx); err != nil {
		return err
	}
	return r.Update(ctx, func(state *store.State) error {
		if state.Memory.Lapsed() {
			state.Memory.Status = store.MemoryOn
		}
		return nil
	})
}

func (r *Run) restore(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx) // an interrupt is one of the ends that it is for
	state, err := r.State()
	if err != nil || len(state.Memory.Restore) == 0 {
		return err
	}
	if err := setFeatures(ctx, r.agentOf(state), state.Memory.Restore, true); err != nil {
		return fault.New(store.MemoryStillOff, "%s of agent %s is still off, for its real users too: %v",
			strings.Join(state.Memory.Restore, " and "), state.AgentID, err).
			Try("Tell the user. Once the platform answers, run `lua-builder qa memory restore --run-dir " + r.ID + "`.")
	}
	return r.Update(ctx, func(state *store.State) error {
		state.Memory = store.Memory{Status: state.Memory.Status}
		return nil
	})
}

// setFeatures switches the features, and believes only what the platform then lists.
func setFeatures(ctx context.Context, agent probe.Agent, names []string, active bool) error {
	var failures error
	for _, name := range names {
		failures = errors.Join(failures, agent.SetFeature(ctx, name, active))
	}
	features, err := memoryFeatures(ctx, agent)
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

// memoryFeatures lists the agent's memory features. The flow model names them too, but it is a file
// that anyone can edit.
func memoryFeatures(ctx context.Context, agent probe.Agent) ([]platform.Feature, error) {
	features, err := agent.Features(ctx)
	return slices.DeleteFunc(features,
		func(f platform.Feature) bool { return !strings.Contains(strings.ToLower(f.Name), "memory") }), err
}

func named(features []platform.Feature, active bool) (names []string) {
	for _, feature := range features {
		if feature.Active == active {
			names = append(names, feature.Name)
		}
	}
	return names
}
