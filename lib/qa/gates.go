package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
)

// PassDiscovery passes the first gate: the user has confirmed the flow model.
func (r *Run) PassDiscovery(ctx context.Context) error {
	return r.pass(ctx, store.DiscoveryGate, func(s *store.State) error {
		model, err := r.loadModel()
		if err == nil && s.Memory.Status != store.MemoryTurnedOff && len(s.Memory.Restore) == 0 {
			s.Memory.Status = cmp.Or(store.MemoryStatus(model.Memory.State), store.MemoryUnknown)
		}
		return err
	})
}

// loadModel loads the run's flow model.
func (r *Run) loadModel() (*discovery.Model, error) {
	model, err := store.FileIn[discovery.Model](r.Run, store.FlowModelFile).Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(store.GateOrder, "the agent has not been discovered yet").
			Try("Run `lua-builder qa discover`.")
	}
	return &model, err
}

// passed returns the run's state, if the gate stands and the project still names the run's agent.
func (r *Run) passed(gate store.Gate) (store.State, error) {
	s, err := r.State()
	if err != nil {
		return s, err
	}
	return s, cmp.Or(stamped(s, slices.Index(store.Gates(), gate)+1), r.sameAgent(s))
}

// pass stamps a gate if check agrees, and clears the later ones with what they granted.
func (r *Run) pass(ctx context.Context, gate store.Gate, check func(*store.State) error) error {
	earlier := slices.Index(store.Gates(), gate)
	return r.Update(ctx, func(s *store.State) error {
		if err := cmp.Or(stamped(*s, earlier), r.sameAgent(*s)); err != nil {
			return err
		}
		s.Seal = ""
		if gate != store.PlanGate {
			s.Consent = nil
		}
		stamp := store.Stamp{Gate: gate, At: time.Now()}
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
	return fault.New(store.GateOrder, "the %s gate has not been passed", next).
		Try(fmt.Sprintf("Once the user agrees, run `lua-builder qa gate %s`.", next))
}

func (r *Run) sameAgent(s store.State) error {
	p, err := project.Load(r.Project)
	if err == nil && p.AgentID != s.AgentID {
		return fault.New(store.AgentChanged, "the run was approved for agent %s, and %s now names %q", s.AgentID,
			project.ConfigFile, p.AgentID).
			Try("Change it back, or start a new run with `lua-builder qa init`.")
	}
	return err
}
