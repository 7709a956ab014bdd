package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/redact"
)

// sendingMark is what lua-cli prints when it has compiled and uploaded, and sends the message.
const sendingMark = "🌙 Response:"

// EmptyReply is the error of a turn in which the agent said nothing. It may still have called a tool.
const EmptyReply = "the reply was empty"

// A Thread is one conversation with the agent.
type Thread struct {
	Environment store.Environment
	ID          string
	// Session is set in a test session.
	Session *store.Session
}

// Open returns a new thread, in a test session of its own if the environment
// has them. label is a few letters, digits and hyphens that say whose it is.
func (a Agent) Open(ctx context.Context, e store.Environment, label string) (Thread, error) {
	thread := Thread{Environment: e, ID: "qa-" + label + "-" + store.Nonce() + store.Nonce()}
	if !e.TestSession {
		return thread, nil
	}
	session, err := a.openSession(ctx, e.AgentVersion)
	thread.Session = &session
	return thread, err
}

// Say sends one message. The latency leaves out lua-cli's start and its compile.
func (a Agent) Say(ctx context.Context, thread Thread, text string) (turn store.Turn, err error) {
	done, err := a.ready(ctx, thread)
	if err != nil {
		return store.Turn{}, err
	}
	defer func() { done(turn) }()
	turn = store.Turn{At: time.Now(), User: a.Redact(text)}
	var reply luaexec.Reply
	raw, sent := "", true
	if thread.Session != nil {
		reply.Text, err = a.sessionChat(ctx, thread, text, &turn)
		raw, turn.LatencyMS = reply.Text, time.Since(turn.At).Milliseconds()
	} else {
		watch := &stopwatch{}
		a.lua.Watch = watch
		reply, err = a.lua.Chat(ctx, thread.forLua(), text)
		if turn.At, sent = watch.when(sendingMark); sent {
			raw, turn.LatencyMS = watch.text.String(), watch.since(turn.At, err).Milliseconds()
		}
	}
	if err != nil && (!sent || denied(err)) {
		return store.Turn{}, err
	}
	turn.Reply, turn.Warnings = a.Redact(reply.Text), reply.Warnings
	// An agent may write the mark itself.
	turn.Redacted = strings.Count(turn.Reply, redact.Mark) > strings.Count(raw, redact.Mark)
	switch {
	case err != nil:
		turn.Error = a.Redact(err.Error())
	case reply.Blocked:
		turn.Reply = cmp.Or(turn.Reply, "(A preprocessor blocked the message without a word.)")
	case strings.TrimSpace(turn.Reply) == "":
		turn.Error = EmptyReply
	}
	return turn, nil
}

// ready makes the guard's check, and notes in the journal that the thread is in use until done. In the sandbox
// it first waits for other turns: each replaces the sandbox's code, and the log tells them apart only by time.
func (a *Agent) ready(ctx context.Context, thread Thread) (done func(...store.Turn), err error) {
	unlock := func() {}
	if thread.Environment.Place == store.Sandbox {
		if a.lua, unlock, err = a.lua.LockSandbox(ctx); err != nil {
			return nil, err
		}
	}
	var end func(...store.Turn)
	if err = a.guard(); err == nil {
		end, err = a.noteTurn(ctx, thread)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return func(turns ...store.Turn) {
		end(turns...)
		unlock()
	}, nil
}

// denied reports a failure that is the tester's, and not the agent's.
func denied(err error) bool {
	code := luaexec.CodeOf(err)
	return code == luaexec.ExitAuth || code == luaexec.ExitForbidden || exchange.Denied(err)
}

func (t Thread) forLua() luaexec.Thread {
	if t.Environment.Place == store.Sandbox {
		return luaexec.Thread{Environment: luaexec.Sandbox, ID: t.ID}
	}
	return luaexec.Thread{Environment: luaexec.Production, ID: t.ID, AgentVersion: t.Environment.AgentVersion}
}

// Clear erases the history of a thread that Open made.
func (a Agent) Clear(ctx context.Context, id string) error {
	_, err := a.lua.Run(ctx, luaexec.ClearThread(id))
	return err
}

const burstGap = 100 * time.Millisecond

// Burst sends messages in quick succession on one thread, and returns a turn for
// each that went out, without its reply. One that the platform absorbed into
// another's answer counts as answered.
func (a Agent) Burst(ctx context.Context, thread Thread, messages []string) (turns []store.Turn, err error) {
	done, err := a.ready(ctx, thread)
	if err != nil {
		return nil, err
	}
	defer func() { done(turns...) }()
	watch := &stopwatch{}
	a.lua.Watch = watch
	out, err := a.lua.Run(ctx, luaexec.Burst(thread.forLua(), messages, burstGap))
	for i, message := range messages {
		n := i + 1
		sent, ok := watch.when(fmt.Sprintf("] Sending msg %d:", n))
		if !ok {
			break
		}
		turn := store.Turn{Number: n, At: sent, User: a.Redact(message), Warnings: out.NotUploaded()}
		answered, ok := watch.when(fmt.Sprintf(" [msg %d] ", n)) // an error goes to stderr
		if _, empty := watch.when(fmt.Sprintf(" [msg %d] Responded: \n", n)); empty || !ok {
			turn.Error, answered = "there was no reply", time.Now()
		}
		turn.LatencyMS = answered.Sub(sent).Milliseconds()
		turns = append(turns, turn)
	}
	if len(turns) == 0 {
		return nil, err
	}
	return turns, store.NotUploaded(turns...)
}

// A stopwatch notes when each part of lua-cli's output arrived. It is read
// only after the process has ended.
type stopwatch struct {
	text strings.Builder
	// ends[i] bytes had arrived at times[i].
	ends  []int
	times []time.Time
}

func (s *stopwatch) Write(p []byte) (int, error) {
	s.text.Write(p)
	s.ends, s.times = append(s.ends, s.text.Len()), append(s.times, time.Now())
	return len(p), nil
}

// when returns the time at which a mark first appeared.
func (s *stopwatch) when(mark string) (time.Time, bool) {
	at := strings.Index(s.text.String(), mark)
	if at < 0 {
		return time.Time{}, false
	}
	write, _ := slices.BinarySearch(s.ends, at+len(mark))
	return s.times[write], true
}

// since returns the time from start to the last output, or to the present if the call failed.
func (s *stopwatch) since(start time.Time, failure error) time.Duration {
	if failure != nil {
		return time.Since(start)
	}
	return s.times[len(s.times)-1].Sub(start)
}
