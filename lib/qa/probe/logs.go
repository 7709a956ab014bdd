package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/store"
)

// The log has a few rows for each call of a tool. They name no thread, so a call
// is given to the turn during which it began. Every command that chats notes its
// turns in one journal, which shows when that could as well be another thread's.

const (
	// LogDelayVariable sets how long a row may take to appear in the log, such as 30s.
	LogDelayVariable = "LUA_PLUGIN_LOG_DELAY"
	// usualLogDelay is what the platform's maker waits before taking no rows for no call.
	usualLogDelay = 10 * time.Second
	// clockSlack allows for what is left of the difference between the platform's clock and ours.
	clockSlack = 3 * time.Second
	// longestTurn is how long a turn counts as going on if its command was killed.
	longestTurn = 6 * time.Minute
	// journalLife is longer than any run.
	journalLife = 24 * time.Hour

	inputRow, resultRow, endRow = "Calling tool with input ", "Tool result ", "Execute function completed"
)

// A journal holds the recent turns of one agent's chats on this machine.
type journal struct {
	Turns []span `json:"turns"`
	// CallsInHistory is when a thread's history outside the sandbox last held a call.
	CallsInHistory time.Time `json:"callsInHistory,omitzero"`
}

type span struct {
	Thread  string    `json:"thread"`
	Sandbox bool      `json:"sandbox,omitempty"`
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
}

// distance is how far a time lies outside the span. It is negative inside.
func (s span) distance(at time.Time) time.Duration { return max(s.From.Sub(at), at.Sub(s.To)) }

func (t Thread) span(from, to time.Time) span {
	return span{t.ID, t.Environment.Place == store.Sandbox, from, to}
}

// noteTurn notes that a thread is in use, until end is given the turns that were taken.
func (a Agent) noteTurn(ctx context.Context, thread Thread) (end func(...store.Turn), err error) {
	now := time.Now()
	open := thread.span(now, now.Add(longestTurn))
	return func(turns ...store.Turn) {
			_ = a.journal.Update(context.WithoutCancel(ctx), func(j *journal) { // at worst, it stays open
				j.Turns = slices.DeleteFunc(j.Turns, func(s span) bool {
					return s.Thread == thread.ID && s.To.Equal(open.To)
				})
				for _, turn := range turns {
					if !turn.At.IsZero() {
						j.Turns = append(j.Turns, thread.span(turn.At, turn.Ended()))
					}
				}
			})
		}, a.journal.Update(ctx, func(j *journal) {
			j.Turns = slices.DeleteFunc(j.Turns, func(s span) bool { return now.Sub(s.To) > journalLife })
			for i, s := range j.Turns {
				if s.Sandbox && open.Sandbox && s.To.After(now) { // we hold the sandbox, so its command was killed
					j.Turns[i].To = now
				}
			}
			j.Turns = append(j.Turns, open)
		})
}

// historyHoldsCalls reports whether a history without a call shows that there was none. In the
// sandbox it never holds any. Elsewhere it is believed once it has been seen to hold one.
func (a Agent) historyHoldsCalls(ctx context.Context, thread Thread, calls [][]store.ToolCall) (holds bool) {
	holds = len(slices.Concat(calls...)) > 0
	if thread.Environment.Place != store.Sandbox && thread.Session == nil {
		_ = a.journal.Update(ctx, func(j *journal) { // without the journal, the log decides
			if holds {
				j.CallsInHistory = time.Now()
			}
			holds = time.Since(j.CallsInHistory) < journalLife
		})
	}
	return holds
}

// AwaitLogs waits until the rows of what happened up to a time have had their time to arrive.
func (a Agent) AwaitLogs(ctx context.Context, until time.Time) {
	select {
	case <-time.After(time.Until(until.Add(a.logDelay))):
	case <-ctx.Done():
	}
}

// readLogs gives the turns the calls that the log has for them. An error says why some may be missing.
func (a Agent) readLogs(ctx context.Context, thread Thread, turns []store.Turn, wait bool) error {
	last := slices.MaxFunc(turns, func(a, b store.Turn) int { return a.Ended().Compare(b.Ended()) }).Ended()
	if wait {
		a.AwaitLogs(ctx, last)
	}
	early := time.Since(last) < a.logDelay
	logs, errLogs := a.Logs(ctx, turns[0].At.Add(-clockSlack))
	j, errJournal := a.journal.Load()
	if err := cmp.Or(errLogs, errJournal); err != nil {
		return fmt.Errorf("the agent's log cannot be read: %w", err)
	}
	err := place(executionsIn(logs.Entries, thread), thread, turns, j.Turns)
	switch {
	case !logs.Covered:
		return errors.New("the agent's log holds more than can be read")
	case early:
		return errors.New("the agent's log may not have all its rows yet")
	}
	return err
}

// An execution is the rows of one call.
type execution struct {
	store.ToolCall
	began time.Time
	// isCall is false if the rows are only what the tool's code printed.
	isCall, returned bool
}

// executionsIn returns the calls that may be a thread's, oldest first.
func executionsIn(newestFirst []platform.LogEntry, thread Thread) (all []execution) {
	rows := slices.DeleteFunc(slices.Clone(newestFirst), func(row platform.LogEntry) bool {
		from := row.Origin
		if thread.Session != nil { // how a test session's rows are marked is not known
			return from.ToolName == ""
		}
		// Outside the sandbox real users chat too, but not on dev, the channel of lua-cli.
		ofAUser := thread.Environment.Place != store.Sandbox && cmp.Or(from.Channel, "dev") != "dev"
		return from.ToolName == "" || ofAUser || Elsewhere(from, thread.Environment)
	})
	slices.Reverse(rows)
	slices.SortStableFunc(rows, func(a, b platform.LogEntry) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Origin.Sequence, b.Origin.Sequence))
	})
	index := map[[2]string]int{}
	for _, row := range rows {
		key := [2]string{row.Origin.ToolName, row.Origin.ExecutionID}
		if _, open := index[key]; !open || key[1] == "" && strings.HasPrefix(row.Message, inputRow) {
			index[key] = len(all)
			all = append(all, execution{ToolCall: store.ToolCall{Tool: key[0], NoResult: true}, began: row.Time})
		}
		all[index[key]].read(row)
	}
	return all
}

// read takes in one row. What the tool printed is no part of its result, and
// an error that it printed before it returned is no failure.
func (e *execution) read(row platform.LogEntry) {
	input, isInput := strings.CutPrefix(row.Message, inputRow)
	result, isResult := strings.CutPrefix(row.Message, resultRow)
	switch {
	case isInput && e.Input == nil && json.Valid([]byte(input)):
		e.Input = json.RawMessage(input)
	case isResult:
		cutShort := strings.HasPrefix(result, "{") && !json.Valid([]byte(result))
		e.Output, e.Error, e.returned = result, failureIn(gjson.Parse(result)), true
		e.NoResult = cutShort && e.Error == ""
	case row.Level == "error" && !e.returned:
		e.Error, e.NoResult = cmp.Or(row.Message, noMessage), false
	case !isInput && !strings.HasPrefix(row.Message, endRow):
		return
	}
	e.isCall = true
}

// Elsewhere reports whether a row comes from the other environment. A tool's row
// that names none is production's. Any other that names none may be from either.
func Elsewhere(from platform.LogOrigin, e store.Environment) bool {
	if from.Environment == "" && from.ToolName == "" {
		return false
	}
	return (from.Environment == string(store.Sandbox)) != (e.Place == store.Sandbox)
}

// place gives each execution to the nearest turn, unless another thread's is nearer.
func place(executions []execution, thread Thread, turns []store.Turn, journal []span) (doubt error) {
	own := make([]span, len(turns))
	for i, turn := range turns {
		own[i] = thread.span(turn.At, turn.Ended())
	}
	others := slices.DeleteFunc(journal, func(s span) bool {
		return s.Thread == thread.ID || s.Sandbox != own[0].Sandbox
	})
	found := make([][]store.ToolCall, len(turns))
	for _, e := range executions {
		ours := slices.MinFunc(own, func(a, b span) int {
			return cmp.Compare(a.distance(e.began), b.distance(e.began))
		})
		at, distance, shared, theirs := slices.Index(own, ours), ours.distance(e.began), false, false
		for _, other := range others {
			if other.distance(e.began) <= clockSlack && other.From.Before(ours.To) && ours.From.Before(other.To) {
				shared = true
			} else if other.distance(e.began) < distance {
				theirs = true
			}
		}
		soonAfter := slices.ContainsFunc(own, func(s span) bool {
			return e.began.After(s.To) && s.distance(e.began) <= usualLogDelay
		})
		switch {
		case distance > clockSlack && soonAfter && !theirs && !shared: // a row may be stamped when it arrives
			doubt = fmt.Errorf("the log has a call of %s just after a reply, and names no thread", e.Tool)
		case distance > clockSlack, theirs && !shared:
		case shared && !turns[at].CallsListed:
			doubt = fmt.Errorf("another chat was going on when %s was called, and the log names no thread", e.Tool)
		case !e.isCall:
			doubt = fmt.Errorf("the log has rows of %s, but neither its input nor its result", e.Tool)
		default:
			found[at] = append(found[at], e.ToolCall)
		}
	}
	for i := range turns {
		if turns[i].CallsListed {
			found[i] = fillIn(turns[i].ToolCalls, found[i])
		}
		turns[i].ToolCalls = found[i]
	}
	return doubt
}

// fillIn gives the calls that a reply listed their inputs and results, where the log has just as many of that tool.
func fillIn(listed, logged []store.ToolCall) (calls []store.ToolCall) {
	of := func(all []store.ToolCall, tool string) []store.ToolCall {
		return slices.DeleteFunc(slices.Clone(all), func(c store.ToolCall) bool { return c.Tool != tool })
	}
	for i, call := range listed {
		calls = append(calls, store.ToolCall{Tool: call.Tool, NoResult: true})
		if same := of(logged, call.Tool); len(same) == len(of(listed, call.Tool)) {
			calls[i] = same[len(of(listed[:i], call.Tool))]
		}
	}
	return calls
}
