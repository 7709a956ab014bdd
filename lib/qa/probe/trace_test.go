package probe

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func twoTurns() Trace {
	return Trace{Contamination: store.Unverified, Turns: []store.Turn{
		{User: "one", At: noon, LatencyMS: 2000}, {User: "two", At: noon.Add(time.Minute), LatencyMS: 2000},
	}}
}

func said(texts ...string) (history []platform.Message) {
	for _, text := range texts {
		history = append(history, platform.Message{Role: "user", Content: []platform.MessagePart{{Text: text}}})
	}
	return history
}

func TestHistoryShowsWhoWrote(t *testing.T) {
	twoAuthors := said("one", "two")
	twoAuthors[0].Author.UserID, twoAuthors[1].Author.UserID = "a", "b"
	for name, c := range map[string]struct {
		history []platform.Message
		want    store.Contamination
	}{
		"as sent":         {said("one", "two"), store.Clean},
		"retried":         {said("one", "one", "two"), store.Clean},
		"one blocked":     {said("two"), store.Clean},
		"rewritten":       {said("one", "TWO!"), store.Unverified},
		"empty":           {nil, store.Unverified},
		"another message": {said("one", "psst", "two"), store.Contaminated},
		"another author":  {twoAuthors, store.Contaminated},
	} {
		trace := twoTurns()
		if trace.readHistory(c.history); trace.Contamination != c.want {
			t.Errorf("%s: got %s, want %s", name, trace.Contamination, c.want)
		}
	}
}

func TestHistoryGivesCallsToTheirTurn(t *testing.T) {
	part := platform.MessagePart{ToolName: "pay", Input: json.RawMessage(`{}`), Output: json.RawMessage(`{"status": "error", "error": "down"}`)}
	trace, want := twoTurns(), twoTurns()
	trace.readHistory(append(said("one", "two"), platform.Message{Role: "assistant", Content: []platform.MessagePart{{Text: "Sorry"}, part}}))
	want.Contamination, want.CallsKnown = store.Clean, true
	want.Turns[1].ToolCalls = []store.ToolCall{{Tool: "pay", Input: part.Input, Output: `{"status":"error","error":"down"}`, Error: "down"}}
	if diff := cmp.Diff(want, trace); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestALogEntryWithoutAThreadIsPlacedOnlyInTheSandbox(t *testing.T) {
	entry := func(second int, level, message, thread string) platform.LogEntry {
		return platform.LogEntry{Time: noon.Add(time.Duration(second) * time.Second), Level: level, Message: message, Origin: platform.LogOrigin{ToolName: "pay", ThreadID: thread}}
	}
	newestFirst := []platform.LogEntry{
		entry(70, "error", "late", "qa-mine"), entry(61, "complete", "theirs", "qa-other"), entry(30, "complete", "between turns", ""),
		entry(2, "start", "again", ""), entry(1, "complete", "paid", ""), entry(1, "start", `input {"n":1}`, ""),
	}
	for place, first := range map[store.Place][]store.ToolCall{
		store.Sandbox:    {{Tool: "pay", Input: json.RawMessage(`{"n":1}`), Output: "paid"}, {Tool: "pay"}},
		store.Production: nil,
	} {
		trace, want := twoTurns(), twoTurns()
		trace.readLogs(Thread{ID: "qa-mine", Environment: store.Environment{Place: place}}, newestFirst)
		want.Turns[0].ToolCalls, want.Turns[1].ToolCalls, want.CallsKnown = first, []store.ToolCall{{Tool: "pay", Error: "late"}}, first != nil
		if diff := cmp.Diff(want, trace); diff != "" {
			t.Errorf("%s (-want +got):\n%s", place, diff)
		}
	}
}

func TestAHistoryThatIgnoresTheThreadProvesNothing(t *testing.T) {
	p := fakeplatform.Start()
	defer p.Close()
	p.Inject(fakeplatform.Fault{Match: "/chat/history/", Status: 200, Body: `[{"role":"user"},{"role":"user"},{"role":"user"}]`})
	agent := Agent{id: fakeplatform.AgentID, reader: platform.New([]string{"LUA_API_URL=" + p.URL, "LUA_API_KEY=" + fakeplatform.APIKey}, t.TempDir())}
	want := twoTurns()
	want.CallsKnown, want.Reason = true, "the thread's history cannot be used: the platform gave 3 messages for a thread that has none"
	if diff := cmp.Diff(want, agent.Trace(t.Context(), Thread{ID: "qa-mine"}, twoTurns().Turns)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
