package gates

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"time"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
)

// Propose saves a plan for the user to approve. One with a problem is not saved at all.
func Propose(ctx context.Context, run *store.Run, p store.Plan) (plan.Review, error) {
	s, err := Passed(run, store.EnvironmentGate)
	if err != nil {
		return plan.Review{}, err
	}
	model, err := Model(run)
	if err != nil {
		return plan.Review{}, err
	}
	p = plan.Complete(p, model, s)
	review := plan.Check(p, model, s)
	if err := review.Err(); err != nil {
		return review, err
	}
	unlock, err := run.Lock(ctx, "plan")
	if err != nil {
		return review, err
	}
	defer unlock()
	return review, run.SavePlan(p)
}

// Proposed returns the saved plan and its review.
func Proposed(run *store.Run) (store.Plan, plan.Review, error) {
	s, err := Passed(run, store.EnvironmentGate)
	if err != nil {
		return store.Plan{}, plan.Review{}, err
	}
	files, err := planFiles(run)
	if err != nil {
		return store.Plan{}, plan.Review{}, err
	}
	return review(files, s)
}

// Plan passes the fourth gate: it seals the saved plan, and starts the clock.
// Results stay valid if the same plan is approved again for the same environment.
func Plan(ctx context.Context, run *store.Run, now time.Time) error {
	return pass(ctx, run, store.PlanGate, now, func(s *store.State) error {
		files, err := planFiles(run)
		if err != nil {
			return err
		}
		if _, _, err := review(files, *s); err != nil {
			return err
		}
		s.Seal = files.Seal()
		if s.Basis.Seal == s.Seal && s.Basis.Environment == s.Environment {
			return nil
		}
		s.Basis = store.Basis{Seal: s.Seal, Environment: s.Environment, Since: now}
		return run.SetAside(strconv.Itoa(len(s.History)))
	})
}

func planFiles(run *store.Run) (store.PlanFiles, error) {
	files, err := run.PlanFiles()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.PlanInvalid, "the run has no plan yet").Try("Give one to `lua-builder qa plan`.")
	}
	return files, err
}

func review(files store.PlanFiles, s store.State) (store.Plan, plan.Review, error) {
	p, model, err := decode(files)
	if err != nil {
		return p, plan.Review{}, err
	}
	r := plan.Check(p, model, s)
	return p, r, r.Err()
}

func decode(files store.PlanFiles) (store.Plan, *discovery.Model, error) {
	p, err := files.Plan()
	if err != nil {
		return p, nil, err
	}
	model, err := store.Decode[discovery.Model](store.FlowModelFile, files[store.FlowModelFile])
	return p, &model, err
}

// Sealed is a run with the plan that its user approved.
type Sealed struct {
	Run   *store.Run
	State store.State
	Plan  store.Plan
	Model *discovery.Model
}

// Unseal opens a run whose gates all stand, and whose plan is still the approved one.
func Unseal(run *store.Run) (Sealed, error) {
	s, err := Passed(run, store.PlanGate)
	if err != nil {
		return Sealed{}, err
	}
	files, err := run.PlanFiles()
	if err != nil || files.Seal() != s.Seal {
		return Sealed{}, fault.New(fault.PlanChanged, "the cards, the test plans or the flow model changed after the user approved them").
			Try("Undo the edit, or show the user the new plan and run `lua-builder qa gate plan` again.")
	}
	p, model, err := decode(files)
	return Sealed{run, s, p, model}, err
}
