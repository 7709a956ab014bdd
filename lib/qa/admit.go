package qa

import (
	"cmp"
	"context"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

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
	if len(t.state.Memory.Restore) == 0 {
		return t, nil
	}
	return t, r.Update(ctx, func(s *store.State) error {
		s.Memory.Renew(time.Now())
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
	approved, _ := r.state.Stamped(store.PlanGate)
	return r.state.Tier != store.Smoke || now.Sub(approved) <= time.Duration(store.Smoke.Rules().Minutes)*time.Minute
}

func outOfTime(why string) error {
	return fault.New(store.TimeBudget, "a smoke run has %d minutes from the plan's approval, and %s",
		store.Smoke.Rules().Minutes, why).
		Try("Report what was played. If the user wants the rest, " +
			"`qa gate plan` restarts the clock and keeps the results.")
}
