package qa

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// The kinds of leftover.
const (
	leftThread  = "thread"
	leftSession = "test-session"
	leftMemory  = "memory"
	leftEffect  = "effect"
)

// erasedAtOnce is how many lua-cli processes clear threads together.
const erasedAtOnce = 4

// CleanUp restores memory, and lists what else the run has left behind, with what an earlier cleanup removed.
// With apply it first removes what it can. It goes by the guarded state, so it touches only what the run opened.
func (r *Run) CleanUp(ctx context.Context, apply bool) (store.Cleanup, error) {
	switch err := r.RestoreMemory(ctx); {
	case err != nil:
		return store.Cleanup{}, err
	case !apply:
		return r.leftovers(nil)
	case r.caller.Env.Headless():
		return store.Cleanup{}, fault.New(store.ConsentNeeded,
			"LUA_PLUGIN_HEADLESS is set, so no person is there to agree to erasing threads").
			Try("Leave out --apply to list them.")
	}
	return r.erase(ctx)
}

// erase clears the run's threads and closes its test sessions. What fails, or
// what ctx has no time for, stays listed for the next call.
func (r *Run) erase(ctx context.Context) (store.Cleanup, error) {
	state, err := r.State()
	if err := cmp.Or(err, r.sameAgent(state)); err != nil {
		return store.Cleanup{}, err
	}
	agent := r.agentOf(state)
	tried := make([]store.Leftover, len(state.Threads)+len(state.Sessions))
	var group errgroup.Group
	group.SetLimit(erasedAtOnce)
	try := func(i int, kind, name string, remove func() error) {
		group.Go(func() error {
			tried[i] = store.Leftover{Kind: kind, Name: name, Done: true}
			if err := remove(); err != nil {
				tried[i].Done, tried[i].Error = false, agent.Redact(err.Error())
				return nil
			}
			return r.forget(ctx, name)
		})
	}
	for i, id := range state.Threads {
		try(i, leftThread, id, func() error { return agent.Clear(ctx, id) })
	}
	for i, s := range state.Sessions {
		try(len(state.Threads)+i, leftSession, s.ID, func() error { return agent.Close(ctx, s) })
	}
	if err := group.Wait(); err != nil {
		return store.Cleanup{}, err
	}
	return r.leftovers(tried)
}

// closeSession closes a thread's test session, if it has one. One that will not close stays listed.
func (r sealedRun) closeSession(ctx context.Context, t probe.Thread) {
	state, err := r.State()
	if err == nil && t.Session != nil && slices.Contains(state.Sessions, *t.Session) &&
		r.agent.Close(ctx, *t.Session) == nil {
		_ = r.forget(ctx, t.Session.ID) // at worst, it is closed twice
	}
}

func (r *Run) forget(ctx context.Context, id string) error {
	return r.Update(context.WithoutCancel(ctx), func(s *store.State) error {
		s.Threads = slices.DeleteFunc(s.Threads, func(t string) bool { return t == id })
		s.Sessions = slices.DeleteFunc(s.Sessions, func(open store.Session) bool { return open.ID == id })
		return nil
	})
}

// leftovers joins what was just tried, if anything was, with all the rest.
func (r *Run) leftovers(tried []store.Leftover) (store.Cleanup, error) {
	state, errState := r.State()
	earlier, errEarlier := r.Cleanup().Find()
	effects, errEffects := r.Ledger().Load()
	if err := cmp.Or(errState, errEarlier, errEffects); err != nil {
		return store.Cleanup{}, err
	}
	c := store.Cleanup{Applied: tried != nil, Items: []store.Leftover{}}
	if earlier != nil {
		c.Applied = c.Applied || earlier.Applied
		c.Items = append(c.Items,
			slices.DeleteFunc(earlier.Items, func(item store.Leftover) bool { return !item.Done })...)
	}
	c.Items = append(c.Items, tried...)
	left := func(kind, name string) {
		if !slices.ContainsFunc(tried, func(item store.Leftover) bool { return item.Name == name }) {
			c.Items = append(c.Items, store.Leftover{Kind: kind, Name: name})
		}
	}
	for _, id := range state.Threads {
		left(leftThread, id)
	}
	for _, s := range state.Sessions {
		left(leftSession, s.ID)
	}
	for _, feature := range state.Memory.Restore {
		left(leftMemory, feature)
	}
	for _, row := range effects {
		if row.Source != fromTestSession {
			left(leftEffect, fmt.Sprintf("%s: %s", row.ID, row.Detail))
		}
	}
	return c, r.Cleanup().Save(c)
}
