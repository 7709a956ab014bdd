// Package cleanup lists and removes what a QA run left on the platform. It goes
// by the run's guarded state, so it touches only what the run itself opened.
package cleanup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/ledger"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// The kinds of leftover.
const (
	thread  = "thread"
	session = "test-session"
	memory  = "memory"
	effect  = "effect"
)

// atOnce is how many lua-cli processes clear threads together.
const atOnce = 4

// List saves and returns what the run has left behind, with what an earlier cleanup removed.
func List(run *store.Run) (store.Cleanup, error) { return list(run, nil) }

// Apply erases the run's threads and closes its test sessions. What fails, or
// what ctx has no time for, stays listed for the next call.
func Apply(ctx context.Context, run *store.Run, agent probe.Agent) (store.Cleanup, error) {
	state, err := run.State()
	if err != nil {
		return store.Cleanup{}, err
	}
	if agent.ID() != state.AgentID {
		return store.Cleanup{}, fault.New(fault.AgentChanged, "the run tested agent %s, and the project now names %s", state.AgentID, agent.ID()).
			Try("Change it back to clean up.")
	}
	tried := make([]store.Leftover, len(state.Threads)+len(state.Sessions))
	var group errgroup.Group
	group.SetLimit(atOnce)
	try := func(i int, kind, name string, remove func() error) {
		group.Go(func() error {
			tried[i] = store.Leftover{Kind: kind, Name: name, Done: true}
			if err := remove(); err != nil {
				tried[i].Done, tried[i].Error = false, agent.Redact(err.Error())
				return nil
			}
			return forget(ctx, run, name)
		})
	}
	for i, id := range state.Threads {
		try(i, thread, id, func() error { return agent.Clear(ctx, id) })
	}
	for i, s := range state.Sessions {
		try(len(state.Threads)+i, session, s.ID, func() error { return agent.Close(ctx, s) })
	}
	if err := group.Wait(); err != nil {
		return store.Cleanup{}, err
	}
	return list(run, tried)
}

// Release closes a thread's test session, if it has one. One that will not close stays listed.
func Release(ctx context.Context, run *store.Run, agent probe.Agent, t probe.Thread) {
	state, err := run.State()
	if err == nil && t.Session != nil && slices.Contains(state.Sessions, *t.Session) && agent.Close(ctx, *t.Session) == nil {
		_ = forget(ctx, run, t.Session.ID) // at worst, it is closed twice
	}
}

func forget(ctx context.Context, run *store.Run, id string) error {
	return run.Update(context.WithoutCancel(ctx), func(s *store.State) error {
		s.Threads = slices.DeleteFunc(s.Threads, func(t string) bool { return t == id })
		s.Sessions = slices.DeleteFunc(s.Sessions, func(open store.Session) bool { return open.ID == id })
		return nil
	})
}

// list joins what was just tried, if anything was, with all the rest.
func list(run *store.Run, tried []store.Leftover) (store.Cleanup, error) {
	state, errState := run.State()
	earlier, errEarlier := run.Cleanup().Find()
	effects, errEffects := run.Ledger().Load()
	if err := cmp.Or(errState, errEarlier, errEffects); err != nil {
		return store.Cleanup{}, err
	}
	c := store.Cleanup{Applied: tried != nil, Items: []store.Leftover{}}
	if earlier != nil {
		c.Applied = c.Applied || earlier.Applied
		c.Items = append(c.Items, slices.DeleteFunc(earlier.Items, func(item store.Leftover) bool { return !item.Done })...)
	}
	c.Items = append(c.Items, tried...)
	left := func(kind, name string) {
		if !slices.ContainsFunc(tried, func(item store.Leftover) bool { return item.Name == name }) {
			c.Items = append(c.Items, store.Leftover{Kind: kind, Name: name})
		}
	}
	for _, id := range state.Threads {
		left(thread, id)
	}
	for _, s := range state.Sessions {
		left(session, s.ID)
	}
	for _, feature := range state.Memory.Restore {
		left(memory, feature)
	}
	for _, row := range effects {
		if row.Source != ledger.TestSession {
			left(effect, fmt.Sprintf("%s: %s", row.ID, row.Detail))
		}
	}
	return c, run.Cleanup().Save(c)
}
