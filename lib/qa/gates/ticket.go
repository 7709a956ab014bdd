package gates

import (
	"cmp"
	"context"
	"time"

	"lua-agent-builder/lib/qa/consent"
	"lua-agent-builder/lib/qa/fakedata"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// wrapUp is the end of a smoke run's time, in which no conversation starts.
const wrapUp = 5 * time.Minute

// A Caller is what a command brings to a gate.
type Caller struct {
	Now      func() time.Time
	Headless bool
	// Token is the consent token, if the command has one.
	Token string
}

// A Ticket lets one command act on the agent.
type Ticket struct {
	Sealed
	Caller
}

// Admit is the one way in for the commands that act on the agent.
func Admit(ctx context.Context, run *store.Run, caller Caller) (Ticket, error) {
	sealed, err := Unseal(run)
	if err != nil {
		return Ticket{}, err
	}
	t := Ticket{sealed, caller}
	if err := t.allowed(); err != nil {
		return Ticket{}, err
	}
	if len(t.State.Memory.Restore) == 0 {
		return t, nil
	}
	return t, run.Update(ctx, func(s *store.State) error {
		s.Memory.Renew(caller.Now())
		return nil
	})
}

// Clear is asked before each spawn, with all that the spawn will be given. A
// command may have waited or worked since it was admitted, so it checks everything afresh.
func (t Ticket) Clear(what string, inputs ...string) error {
	current, err := Unseal(t.Run)
	if err != nil {
		return err
	}
	if current.State.Seal != t.State.Seal || current.State.Environment != t.State.Environment {
		return fault.New(fault.PlanChanged, "another plan or environment was approved while this command ran").Try("Repeat the command.")
	}
	t.Sealed = current
	if err := t.allowed(); err != nil {
		return err
	}
	return fakedata.Check(t.State.Allowed, what, inputs...)
}

// ClearChat is Clear for messages. A log scan made before them would miss what they cause, so it is dropped.
func (t Ticket) ClearChat(what string, messages ...string) error {
	current, err := t.Run.State()
	if err != nil {
		return err
	}
	if err := cmp.Or(t.Clear(what, messages...), memoryHeld(current)); err != nil {
		return err
	}
	return t.Run.LogScan().Remove()
}

// Open opens a thread in the run's environment, and notes it for the cleanup.
func (t Ticket) Open(ctx context.Context, agent probe.Agent, label string) (probe.Thread, error) {
	thread, err := agent.Open(ctx, t.State.Environment, label)
	if err != nil {
		return thread, err
	}
	return thread, t.Run.Update(context.WithoutCancel(ctx), func(s *store.State) error {
		s.Threads = append(s.Threads, thread.ID)
		if thread.Session != nil {
			s.Sessions = append(s.Sessions, *thread.Session)
		}
		return nil
	})
}

// MayStart reports why no new conversation may start, if there is a reason.
func (t Ticket) MayStart() error {
	if !t.TimeToStart(t.Now()) {
		return outOfTime("no new conversation starts in its last five")
	}
	return memoryHeld(t.State)
}

// memoryHeld refuses a conversation that would wrongly pass for one played with memory off.
func memoryHeld(s store.State) error {
	if s.Memory.Lapsed() {
		return fault.New(fault.MemoryNotOff, "this run turned the agent's memory off, and it has been turned back on").
			Try("Ask the user: `qa memory off` needs their consent again, and `qa memory keep` goes on with a caveat in the report.")
	}
	return nil
}

func (t Ticket) allowed() error {
	if t.State.Environment.Live() {
		if err := consent.Verify(t.State.Consent, t.Token, t.Now(), t.Headless); err != nil {
			return err
		}
	}
	if !t.TimeToWork(t.Now()) {
		return outOfTime("they are over")
	}
	return nil
}

// TimeToStart reports whether the clock allows a new conversation.
func (s Sealed) TimeToStart(now time.Time) bool { return s.TimeToWork(now.Add(wrapUp)) }

// TimeToWork reports whether the clock allows a turn or a test. Only the smoke tier's is hard.
func (s Sealed) TimeToWork(now time.Time) bool {
	approved, _ := s.State.Stamped(store.PlanGate)
	return s.State.Tier != store.Smoke || now.Sub(approved) <= time.Duration(store.Smoke.Rules().Minutes)*time.Minute
}

func outOfTime(why string) error {
	return fault.New(fault.TimeBudget, "a smoke run has %d minutes from the plan's approval, and %s", store.Smoke.Rules().Minutes, why).
		Try("Report what was played. If the user wants the rest, `qa gate plan` restarts the clock and keeps the results.")
}
