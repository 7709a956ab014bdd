package qa

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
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
		s.Code, s.Basis = nil, store.Basis{Seal: s.Seal, Environment: s.Environment, Since: time.Now()}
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
	files, err := r.SealedFiles(s)
	if err != nil {
		return sealedRun{}, err
	}
	p, model, err := decodePlan(files)
	return sealedRun{r, s, p, model, r.agentOf(s)}, err
}

// closingTime is the end of a smoke run's time, in which no conversation starts.
const closingTime = 5 * time.Minute

// An admittedRun is a sealed run on whose agent one command may act.
type admittedRun struct{ sealedRun }

// admit is the one way in for the commands that act on the agent.
func (r *Run) admit(ctx context.Context) (admittedRun, error) {
	sealed, err := r.openSealed()
	if err != nil {
		return admittedRun{}, err
	}
	t := admittedRun{sealed}
	if err := t.allowed(); err != nil {
		return admittedRun{}, err
	}
	code, _ := project.Fingerprint(r.Project) // without one, the run is not known to be of any code
	return t, r.Update(ctx, func(s *store.State) error {
		if len(s.Code) == 0 && (r.Blob("runs").Exists() || r.Blob("mechanics").Exists()) {
			s.Code = []string{""} // a release that kept no fingerprint began it
		}
		if !slices.Contains(s.Code, code) {
			s.Code = append(s.Code, code)
		}
		if len(s.Memory.Restore) > 0 {
			s.Memory.Renew(time.Now())
		}
		return nil
	})
}

// recheck is asked before each spawn, with all that the spawn will be given. A
// command may have waited or worked since it was admitted, so it checks everything afresh.
func (t admittedRun) recheck(what string, inputs ...string) error {
	current, err := t.openSealed()
	if err != nil {
		return err
	}
	if current.state.Seal != t.state.Seal || current.state.Environment != t.state.Environment {
		return fault.New(store.PlanChanged, "another plan or environment was approved while this command ran").
			Try("Repeat the command.")
	}
	t.sealedRun = current
	if err := t.allowed(); err != nil {
		return err
	}
	return plan.CheckData(t.state.Allowed, what, inputs...)
}

// recheckChat is recheck for messages. A log scan made before them would miss what they cause, so it is dropped.
func (t admittedRun) recheckChat(what string, messages ...string) error {
	current, err := t.State()
	if err != nil {
		return err
	}
	if err := cmp.Or(t.recheck(what, messages...), memoryStillOff(current)); err != nil {
		return err
	}
	return t.LogScan().Remove()
}

// openThread opens a thread in the run's environment, and notes it for the cleanup.
func (t admittedRun) openThread(ctx context.Context, label string) (probe.Thread, error) {
	thread, err := t.agent.Open(ctx, t.state.Environment, label)
	if err != nil {
		return thread, err
	}
	return thread, t.Update(context.WithoutCancel(ctx), func(s *store.State) error {
		s.Threads = append(s.Threads, thread.ID)
		if thread.Session != nil {
			s.Sessions = append(s.Sessions, *thread.Session)
		}
		return nil
	})
}

// mayStart reports why no new conversation may start, if there is a reason.
func (t admittedRun) mayStart() error {
	if !t.timeToStart(time.Now()) {
		return outOfTime("no new conversation starts in its last five")
	}
	return memoryStillOff(t.state)
}

// memoryStillOff refuses a conversation that would wrongly pass for one played with memory off.
func memoryStillOff(s store.State) error {
	if s.Memory.Lapsed() {
		return fault.New(store.MemoryNotOff, "this run turned the agent's memory off, and it has been turned back on").
			Try("Ask the user: `qa memory off` needs their consent again, " +
				"and `qa memory keep` goes on with a caveat in the report.")
	}
	return nil
}

func (t admittedRun) allowed() error {
	if t.state.Environment.Live() {
		if err := verifyToken(t.state.Consent, t.Token, time.Now(), t.caller.Env.Headless()); err != nil {
			return err
		}
	}
	if !t.timeToWork(time.Now()) {
		return outOfTime("they are over")
	}
	return nil
}

// timeToStart reports whether the clock allows a new conversation.
func (r sealedRun) timeToStart(now time.Time) bool { return r.timeToWork(now.Add(closingTime)) }

// timeToWork reports whether the clock allows a turn or a test. Only the smoke tier's is hard.
func (r sealedRun) timeToWork(now time.Time) bool {
	approved, _ := r.state.Approved()
	return r.state.Tier != store.Smoke || now.Sub(approved) <= time.Duration(store.Smoke.Rules().Minutes)*time.Minute
}

func outOfTime(why string) error {
	return fault.New(store.TimeBudget, "a smoke run has %d minutes from the plan's approval, and %s",
		store.Smoke.Rules().Minutes, why).
		Try("Report what was played. If the user wants the rest, " +
			"`qa gate plan` restarts the clock and keeps the results.")
}
