package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/qa/store"
)

// clockSlack allows for the platform's clock being a little off this machine's.
const clockSlack = time.Second

// A Trace is what the platform knows of a conversation.
type Trace struct {
	// Turns are the turns given, with their tool calls.
	Turns []store.Turn
	// CallsKnown is false if a turn without calls may have had some.
	CallsKnown bool
	// Contamination says whether anyone else wrote in the thread, and Reason why it is not Clean.
	Contamination store.Contamination
	Reason        string
}

// Trace finds the tool calls of a thread's turns. The thread's history has them
// with their inputs and outputs. Where it does not, the log may.
func (a Agent) Trace(ctx context.Context, thread Thread, turns []store.Turn) Trace {
	t := Trace{Turns: slices.Clone(turns), Contamination: store.Unverified}
	if len(turns) == 0 {
		t.Reason = "nothing was said"
		return t
	}
	if history, err := a.history(ctx, thread); err != nil {
		t.Reason = "the thread's history cannot be used: " + err.Error()
	} else {
		t.readHistory(history)
	}
	if logs, err := a.Logs(ctx, platform.Window{Since: turns[0].At.Add(-clockSlack)}); err == nil && logs.Covered {
		t.readLogs(thread, logs.Entries)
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
			part.Text, part.Input, part.Output = a.Redact(part.Text), a.redactJSON(part.Input), a.redactJSON(
				part.Output)
			message.Content[i] = part
		}
	}
	return history, err
}

func (t *Trace) readHistory(history []platform.Message) {
	var written, strange, next int
	var current *store.Turn
	authors := map[string]bool{}
	for _, message := range history {
		if message.Role != "user" {
			if current != nil {
				current.ToolCalls = append(current.ToolCalls, callsIn(message)...)
			}
			continue
		}
		written++
		authors[message.Author.UserID] = true
		said := func(turn store.Turn) bool { return wrote(message, turn.User) }
		if at := slices.IndexFunc(t.Turns[next:], said); at >= 0 {
			current, next = &t.Turns[next+at], next+at+1
			current.ToolCalls = nil
		} else if !slices.ContainsFunc(t.Turns, said) { // one of ours again is lua-cli's retry
			current, strange = nil, strange+1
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
		t.Contamination, t.CallsKnown = store.Clean, written >= len(t.Turns)
	}
}

func wrote(message platform.Message, text string) bool {
	return slices.ContainsFunc(message.Content, func(part platform.MessagePart) bool {
		return strings.TrimSpace(part.Text) == strings.TrimSpace(text)
	})
}

func callsIn(message platform.Message) (calls []store.ToolCall) {
	for _, part := range message.Content {
		if part.ToolName == "" {
			continue
		}
		output := gjson.ParseBytes(part.Output)
		call := store.ToolCall{Tool: part.ToolName, Input: part.Input, Output: compact(output)}
		if output.Get("status").Str == "error" {
			call.Error = cmp.Or(output.Get("error").String(), "an error without a message")
		}
		calls = append(calls, call)
	}
	return calls
}

// readLogs gives each turn without calls those that the log has for it. An
// entry that names no thread can be placed only in the sandbox, where one
// turn runs at a time; elsewhere it may be another player's or a real user's.
func (t *Trace) readLogs(thread Thread, entries []platform.LogEntry) {
	alone, placed := thread.Environment.Place == store.Sandbox, true
	byTurn := make([][]platform.LogEntry, len(t.Turns))
	for _, entry := range slices.Backward(entries) {
		from := entry.Origin
		if from.ToolName == "" || alone && from.Environment == string(store.Production) ||
			from.ThreadID != "" && !strings.Contains(from.ThreadID, thread.ID) {
			continue
		}
		at, during := t.turnAt(entry.Time)
		switch {
		case from.ThreadID != "", during && alone:
			byTurn[at] = append(byTurn[at], entry)
		case during:
			placed = false
		}
	}
	for i, logged := range byTurn {
		if len(t.Turns[i].ToolCalls) == 0 {
			t.Turns[i].ToolCalls = callsFrom(logged)
		}
	}
	t.CallsKnown = t.CallsKnown || placed
}

// turnAt returns the turn nearest to a time, and whether the time falls within it.
func (t *Trace) turnAt(when time.Time) (nearest int, during bool) {
	distance := func(turn store.Turn) time.Duration {
		return max(turn.At.Sub(when), when.Sub(turn.At.Add(time.Duration(turn.LatencyMS)*time.Millisecond)))
	}
	for i, turn := range t.Turns {
		if distance(turn) < distance(t.Turns[nearest]) {
			nearest = i
		}
	}
	return nearest, distance(t.Turns[nearest]) <= clockSlack
}

// callsFrom groups entries into calls: by execution, or else by tool, from one start to the next.
func callsFrom(entries []platform.LogEntry) (calls []store.ToolCall) {
	open := map[[2]string]int{}
	for _, entry := range entries {
		key := [2]string{entry.Origin.ToolName, entry.Origin.ExecutionID}
		if _, known := open[key]; !known || entry.Level == "start" && entry.Origin.ExecutionID == "" {
			open[key], calls = len(calls), append(calls, store.ToolCall{Tool: entry.Origin.ToolName})
		}
		switch call := &calls[open[key]]; entry.Level {
		case "start":
			if at := strings.IndexByte(entry.Message, '{'); at >= 0 && json.Valid([]byte(entry.Message[at:])) {
				call.Input = json.RawMessage(entry.Message[at:])
			}
		case "error":
			call.Error = strings.TrimSpace(call.Error + "\n" + entry.Message)
		default:
			call.Output = strings.TrimSpace(call.Output + "\n" + entry.Message)
		}
	}
	return calls
}
