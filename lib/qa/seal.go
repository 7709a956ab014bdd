package qa

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strconv"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// A Proposal is a plan that waits for the user's approval.
type Proposal struct {
	plan.Review
	// Plan is left out when the caller has just given it.
	Plan *store.Plan `json:"plan,omitempty"`
}

// Propose saves a plan for the user to approve. One with a problem is not saved
// at all. Without an input, it returns the saved one.
func (r *Run) Propose(ctx context.Context, in Input) (Proposal, error) {
	if !in.Given() {
		s, err := r.passed(store.EnvironmentGate)
		if err != nil {
			return Proposal{}, err
		}
		saved, _, err := r.review(s)
		return saved, err
	}
	p, errPlan := decode[store.Plan](r, in)
	s, errGate := r.passed(store.EnvironmentGate)
	model, errModel := r.loadModel()
	if err := cmp.Or(errPlan, errGate, errModel); err != nil {
		return Proposal{}, err
	}
	p = plan.Complete(p, model, s)
	review := plan.Check(p, model, s)
	if err := review.Err(); err != nil {
		return Proposal{}, err
	}
	unlock, err := r.Lock(ctx, "plan")
	if err != nil {
		return Proposal{}, err
	}
	defer unlock()
	return Proposal{Review: review}, r.SavePlan(p)
}

// PassPlan passes the fourth gate: it seals the saved plan, and starts the clock.
// Results stay valid if the same plan is approved again for the same environment.
func (r *Run) PassPlan(ctx context.Context) error {
	return r.pass(ctx, store.PlanGate, func(s *store.State) (err error) {
		if _, s.Seal, err = r.review(*s); err != nil {
			return err
		}
		if s.Basis.Seal == s.Seal && s.Basis.Environment == s.Environment {
			return nil
		}
		s.Basis = store.Basis{Seal: s.Seal, Environment: s.Environment, Since: time.Now()}
		return r.SetAside(strconv.Itoa(len(s.History)))
	})
}

// review judges the saved plan, and returns the seal of the very bytes that it judged.
func (r *Run) review(s store.State) (saved Proposal, seal string, err error) {
	files, err := r.PlanFiles()
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.New(store.PlanInvalid, "the run has no plan yet").Try("Give one to `lua-builder qa plan`.")
	}
	if err != nil {
		return saved, "", err
	}
	p, model, err := decodePlan(files)
	if err != nil {
		return saved, "", err
	}
	saved = Proposal{plan.Check(p, model, s), &p}
	return saved, files.Seal(), saved.Err()
}

func decodePlan(files store.PlanFiles) (store.Plan, *discovery.Model, error) {
	p, err := files.Plan()
	if err != nil {
		return p, nil, err
	}
	model, err := store.Decode[discovery.Model](store.FlowModelFile, files[store.FlowModelFile])
	return p, &model, err
}

// A sealedRun is a run with the plan that its user approved.
type sealedRun struct {
	*Run
	state store.State
	plan  store.Plan
	model *discovery.Model
	agent probe.Agent
}

// openSealed opens a run whose gates all stand, and whose plan is still the approved one.
func (r *Run) openSealed() (sealedRun, error) {
	s, err := r.passed(store.PlanGate)
	if err != nil {
		return sealedRun{}, err
	}
	files, err := r.PlanFiles()
	if err != nil || files.Seal() != s.Seal {
		return sealedRun{}, fault.New(store.PlanChanged,
			"the cards, the test plans or the flow model changed after the user approved them").
			Try("Undo the edit, or show the user the new plan and run `lua-builder qa gate plan` again.")
	}
	p, model, err := decodePlan(files)
	return sealedRun{r, s, p, model, r.agentOf(s)}, err
}
