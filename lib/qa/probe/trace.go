package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/qa/store"
)

// A Trace is what the platform knows of a conversation.
type Trace struct {
	// Turns are the turns given, with their tool calls.
	Turns []store.Turn
	// CallsUnknown says why a call may be missing from them. It is empty if none can be.
	CallsUnknown string
	// Contamination says whether anyone else wrote in the thread, and Reason why it is not Clean.
	Contamination store.Contamination
	Reason        string
}

// Trace finds the tool calls of a thread's turns, in its history or else in the log.
// Rows of the log come late, so only with wait can it show that a call was not made.
func (a Agent) Trace(ctx context.Context, thread Thread, turns []store.Turn, wait bool) Trace {
	t := Trace{Turns: slices.Clone(turns), Contamination: store.Unverified}
	if len(turns) == 0 {
		t.Reason = "nothing was said"
		return t
	}
	history, err := a.history(ctx, thread)
	if err != nil {
		t.Reason = "the thread's history cannot be used: " + err.Error()
	} else if calls := t.readHistory(history); calls != nil && a.historyHoldsCalls(ctx, thread, calls) {
		for i := range t.Turns {
			t.Turns[i].ToolCalls = calls[i]
		}
		return t
	}
	if err := a.readLogs(ctx, thread, t.Turns, wait); err != nil {
		t.CallsUnknown = a.Redact(err.Error())
	}
	if !slices.ContainsFunc(turns, func(turn store.Turn) bool { return !turn.CallsListed }) {
		t.CallsUnknown = "" // the log could only add how they ended
	}
	return t
}

// Effects lists what the agent has set off in a thread's test session, if it has one.
func (a Agent) Effects(ctx context.Context, thread Thread) ([]platform.SessionEffect, error) {
	if thread.Session == nil {
		return nil, nil
	}
	client, err := a.reader.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return client.SessionEffects(ctx, a.id, thread.Session.AgentVersion, thread.Session.ID)
}

// history reads a thread, after a thread that nobody has used shows that the platform filters at all.
func (a Agent) history(ctx context.Context, thread Thread) ([]platform.Message, error) {
	client, err := a.reader.Connect(ctx)
	if err != nil {
		return nil, err
	}
	control, err := client.History(ctx, a.id, "qa-unused-"+store.Nonce())
	if len(control) > 0 {
		return nil, fmt.Errorf("the platform gave %d messages for a thread that has none", len(control))
	}
	if err != nil && fault.CodeOf(err) != exchange.NotFound {
		return nil, err
	}
	history, err := client.History(ctx, a.id, thread.ID)
	for _, message := range history {
		for i, part := range message.Content {
			part.Text = a.Redact(part.Text)
			part.Input, part.Output = a.redactJSON(part.Input), a.redactJSON(part.Output)
			message.Content[i] = part
		}
	}
	return history, err
}

// readHistory judges who wrote in the thread. If it holds an answer to each turn, it returns their calls.
func (t *Trace) readHistory(history []platform.Message) (calls [][]store.ToolCall) {
	calls = make([][]store.ToolCall, len(t.Turns))
	written, strange, next, current := 0, 0, 0, -1
	authors, answered := map[string]bool{}, map[int]bool{}
	for _, message := range history {
		if message.Role != "user" {
			if current >= 0 {
				calls[current], answered[current] = append(calls[current], callsIn(message)...), true
			}
			continue
		}
		written++
		authors[message.Author.UserID] = true
		said := func(turn store.Turn) bool { return wrote(message, turn.User) }
		if at := slices.IndexFunc(t.Turns[next:], said); at >= 0 {
			current, next = next+at, next+at+1
		} else if !slices.ContainsFunc(t.Turns, said) { // one of ours again is lua-cli's retry
			current, strange = -1, strange+1
		}
	}
	delete(authors, "")
	switch {
	case len(authors) > 1, strange > 0 && written > len(t.Turns):
		t.Contamination, t.Reason = store.Contaminated, "someone other than the player wrote in the thread"
	case strange > 0:
		t.Reason = "the history has messages in other words than were sent, as a preprocessor may cause"
	case written == 0:
		t.Reason = "the thread's history is empty"
	default:
		t.Contamination = store.Clean
	}
	if len(answered) < len(t.Turns) {
		return nil
	}
	return calls
}

func callsIn(message platform.Message) (calls []store.ToolCall) {
	for _, part := range message.Content {
		if output := gjson.ParseBytes(part.Output); part.ToolName != "" {
			calls = append(calls, store.ToolCall{
				Tool: part.ToolName, Input: part.Input,
				Output: compact(output), Error: failureIn(output), NoResult: !output.Exists(),
			})
		}
	}
	return calls
}

func wrote(message platform.Message, text string) bool {
	return slices.ContainsFunc(message.Content, func(part platform.MessagePart) bool {
		return strings.TrimSpace(part.Text) == strings.TrimSpace(text)
	})
}
