package qa

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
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

const (
	memoryLock = "memory"
	// memoryFeature is the one switch of memory across chats. The other luaMemory
	// features do nothing without it, and observationalMemory works within one thread.
	memoryFeature = "luaMemoryCrossChatEnabled"
)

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
	features, err := r.agentOf(state).Features(ctx)
	if err != nil {
		return err
	}
	if _, listed := features[memoryFeature]; !listed {
		return fault.New(store.MemoryNotOff, "the platform lists no feature %s for this agent", memoryFeature).
			Try("Go on as it is: the report will carry a caveat.")
	}
	var on []string
	if features[memoryFeature] {
		on = []string{memoryFeature}
	}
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
	features, err := agent.Features(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if on, listed := features[name]; !listed || on != active {
			return errors.Join(errors.New("the platform did not switch "+name), failures)
		}
	}
	return nil
}

const (
	watchPoll = time.Second
	// A restore that fails is tried again this often, for this long.
	retryGap, retryFor = time.Minute, 24 * time.Hour
)

// WatchMemory restores memory when the run's lease ends, or when ctx does, as at a
// shutdown. It returns as soon as there is nothing left to restore.
func (r *Run) WatchMemory(ctx context.Context) error {
	for {
		state, err := r.State()
		if err != nil || len(state.Memory.Restore) == 0 {
			return err
		}
		pause := watchPoll
		if late := time.Since(state.Memory.Until); late >= 0 {
			if err := r.RestoreMemory(ctx); err == nil || late > retryFor {
				return err
			}
			pause = retryGap
		}
		select {
		case <-ctx.Done():
			return r.RestoreMemory(ctx)
		case <-time.After(pause):
		}
	}
}

// startWatcher starts a process for WatchMemory that outlives this one and its process group.
func (r *Run) startWatcher() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "qa", "memory", "watch", "--run-dir", r.ID)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = r.Project, r.caller.Env, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// RestoreAllMemory restores memory for each of the project's runs, and returns for how many.
// With spareLive it leaves alone a run whose lease still holds.
func (c Caller) RestoreAllMemory(ctx context.Context, spareLive bool) (restored int, failures error) {
	runs, _ := store.All(c.root(), c.Env.StateDir()) // a folder that cannot be read holds no run
	for _, run := range runs {
		state, err := run.State()
		if err != nil || len(state.Memory.Restore) == 0 || spareLive && state.Memory.Until.After(time.Now()) {
			continue // a state that cannot be read is reported by the commands of its own run
		}
		if err := (&Run{Run: run, caller: c}).RestoreMemory(ctx); err != nil {
			failures = errors.Join(failures, err)
		} else {
			restored++
		}
	}
	return restored, failures
}
