package qa

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// erasedAtOnce is how many lua-cli processes clear threads together.
const erasedAtOnce = 4

// CleanUp restores memory, and lists what else the run has left behind, with what an earlier cleanup removed.
// With apply it first removes what it can. It goes by the guarded state, so it touches only what the run opened.
func (r *Run) CleanUp(ctx context.Context, apply bool) (c store.Cleanup, err error) {
	errMemory := r.RestoreMemory(ctx)
	state, errState := r.State()
	earlier, errEarlier := r.Cleanup().LoadOrZero()
	effects, errEffects := r.Ledger().Load()
	if err := cmp.Or(errMemory, errState, errEarlier, errEffects); err != nil {
		return c, err
	}
	left := []store.Leftover{}
	for _, id := range state.Threads {
		left = append(left, store.Leftover{Kind: "thread", Name: id})
	}
	for _, s := range state.Sessions {
		left = append(left, store.Leftover{Kind: fromTestSession, Name: s.ID})
	}
	if apply && r.caller.Env.Headless() {
		return c, fault.New(store.ConsentNeeded,
			"LUA_PLUGIN_HEADLESS is set, so no person can agree to erasing threads").
			Try("Leave out --apply to list them.")
	} else if apply {
		if err = r.sameAgent(state); err == nil {
			err = r.erase(ctx, state, left)
		}
	}
	for _, row := range effects {
		if row.Source != fromTestSession {
			left = append(left, store.Leftover{Kind: "effect", Name: row.ID + ": " + row.Detail})
		}
	}
	removed := slices.DeleteFunc(earlier.Items, func(item store.Leftover) bool { return !item.Done })
	c = store.Cleanup{Applied: earlier.Applied || apply && err == nil, Items: slices.Insert(left, 0, removed...)}
	return c, cmp.Or(err, r.Cleanup().Save(c))
}

// erase clears the run's threads and closes its test sessions. What fails, or
// what ctx has no time for, stays listed for the next call.
func (r *Run) erase(ctx context.Context, state store.State, items []store.Leftover) error {
	agent := r.agentOf(state)
	var group errgroup.Group
	group.SetLimit(erasedAtOnce)
	for i, item := range items {
		group.Go(func() (err error) {
			if i < len(state.Threads) {
				err = agent.Clear(ctx, item.Name)
			} else {
				err = agent.Close(ctx, state.Sessions[i-len(state.Threads)])
			}
			if items[i].Done = err == nil; err != nil {
				items[i].Error = agent.Redact(err.Error())
				return nil
			}
			return r.forget(ctx, item.Name)
		})
	}
	return group.Wait()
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
