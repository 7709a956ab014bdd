package probe

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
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
	part := platform.MessagePart{ToolName: "pay", Input: json.RawMessage(`{}`), Output: json.RawMessage(`{"ok": false, "error": "down"}`)}
	answer := func(parts ...platform.MessagePart) platform.Message {
		return platform.Message{Role: "assistant", Content: parts}
	}
	history := []platform.Message{said("one")[0], answer(), said("two")[0], answer(platform.MessagePart{Text: "Sorry"}, part)}
	trace := twoTurns()
	want := [][]store.ToolCall{nil, {{Tool: "pay", Input: part.Input, Output: `{"ok":false,"error":"down"}`, Error: "down"}}}
	if diff := cmp.Diff(want, trace.readHistory(history)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if calls := trace.readHistory(history[:3]); calls != nil {
		t.Errorf("a history without the last answer gave %v", calls)
	}
}

// row returns a row of the tool pay in the sandbox, so many seconds after noon.
func row(second float64, execution, level, message string) platform.LogEntry {
	return platform.LogEntry{
		Time: noon.Add(time.Duration(second * float64(time.Second))), Level: level, Message: message,
		Origin: platform.LogOrigin{ToolName: "pay", ExecutionID: execution, Environment: "sandbox", Channel: "dev"},
	}
}

var inSandbox = Thread{ID: "qa-mine", Environment: store.Environment{Place: store.Sandbox}}

func TestTheRowsOfACall(t *testing.T) {
	const input = `{"id":"ZX-9911"}`
	for name, c := range map[string]struct {
		rows []string
		want store.ToolCall
	}{
		"a result":            {[]string{"info about ZX-1", `info Tool result {"n":1}`, "debug " + endRow}, store.ToolCall{Output: `{"n":1}`}},
		"a throw":             {[]string{"error boom"}, store.ToolCall{Error: "boom"}},
		"a returned error":    {[]string{`info Tool result {"sent":false,"error":"no"}`}, store.ToolCall{Output: `{"sent":false,"error":"no"}`, Error: "no"}},
		"a printed error":     {[]string{"error retrying", "info Tool result 1", "error late"}, store.ToolCall{Output: "1"}},
		"no result yet":       {[]string{"info working"}, store.ToolCall{NoResult: true}},
		"a result cut off":    {[]string{`info Tool result {"a":"b`}, store.ToolCall{Output: `{"a":"b`, NoResult: true}},
		"a printed imitation": {[]string{"info " + inputRow + "{}", `info Tool result 1`, `info Tool result 2`}, store.ToolCall{Output: "2"}},
	} {
		// They share their time, and are served in no order.
		rows := []platform.LogEntry{row(1, "e", "info", inputRow+input)}
		for i, line := range c.rows {
			level, message, _ := strings.Cut(line, " ")
			rows = append(rows, row(1, "e", level, message))
			rows[i+1].Origin.Sequence = i + 1
		}
		c.want.Tool, c.want.Input = "pay", json.RawMessage(input)
		if got := executionsIn(rows, inSandbox); len(got) != 1 || !cmp.Equal(got[0].ToolCall, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestACallIsPlacedByItsTime(t *testing.T) {
	call := func(second float64) platform.LogEntry { return row(second, fmt.Sprint(second), "info", inputRow+"{}") }
	theirs := func(from, to time.Duration) []span {
		return []span{{"qa-other", true, noon.Add(from * time.Second), noon.Add(to * time.Second)}}
	}
	inProduction, ofAUser := call(1), call(1.5)
	inProduction.Origin.Environment, ofAUser.Origin.Environment, ofAUser.Origin.Channel = "", "", "whatsapp"
	if got := executionsIn([]platform.LogEntry{inProduction, ofAUser, call(2)}, Thread{}); len(got) != 1 {
		t.Errorf("a chat in production has the calls %+v", got)
	}
	for name, c := range map[string]struct {
		rows   []platform.LogEntry
		others []span
		want   string
	}{
		"each in its turn":          {[]platform.LogEntry{call(62.5), call(61), call(30), call(1)}, nil, "1 2 known"},
		"another thread's":          {[]platform.LogEntry{call(3.5), call(1)}, theirs(3, 5), "1 0 known"},
		"just after a reply":        {[]platform.LogEntry{call(8)}, nil, "0 0 unknown"},
		"just after, in another's":  {[]platform.LogEntry{call(8)}, theirs(7, 9), "0 0 known"},
		"at once with another":      {[]platform.LogEntry{call(1.5)}, theirs(1, 5), "0 0 unknown"},
		"production's and a user's": {[]platform.LogEntry{inProduction, ofAUser}, nil, "0 0 known"},
		"only what a tool printed":  {[]platform.LogEntry{row(1, "e", "info", "hello")}, nil, "0 0 unknown"},
	} {
		turns := twoTurns().Turns
		doubt := place(executionsIn(c.rows, inSandbox), inSandbox, turns, c.others)
		got := fmt.Sprint(len(turns[0].ToolCalls), len(turns[1].ToolCalls), map[bool]string{true: " known", false: " unknown"}[doubt == nil])
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNoRowsMeanNoCallOnlyOnceTheLogCanShowIt(t *testing.T) {
	const delay = 300 * time.Millisecond
	for name, c := range map[string]struct {
		logging fakeplatform.Logging
		fault   fakeplatform.Fault
		noWait  bool
		want    string
	}{
		"late rows":        {logging: fakeplatform.Logging{Delay: delay / 2}, want: "1 call"},
		"a clock ahead":    {logging: fakeplatform.Logging{Skew: time.Minute}, want: "1 call"},
		"a clock behind":   {logging: fakeplatform.Logging{Skew: -time.Minute}, want: "1 call"},
		"without the wait": {logging: fakeplatform.Logging{Delay: time.Hour}, noWait: true, want: "0 calls, the agent's log may not have all"},
		"a refused log":    {fault: fakeplatform.Fault{Match: "/logs$", Status: 403}, want: "0 calls, the agent's log cannot be read"},
		"a history that ignores the thread": {
			fault: fakeplatform.Fault{Match: "/chat/history/", Status: 200, Body: `[{"role":"user"},{"role":"user"}]`}, want: "1 call",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := fakeplatform.Start()
			defer p.Close()
			p.Edit(func(a *fakeplatform.Agent) { a.Logging = c.logging })
			if c.fault.Match != "" {
				p.Inject(c.fault)
			}
			agent := New([]string{"HOME=" + t.TempDir(), "LUA_API_URL=" + p.URL, "LUA_API_KEY=" + fakeplatform.APIKey}, t.TempDir(), fakeplatform.AgentID)
			agent.logDelay = map[bool]time.Duration{true: time.Hour, false: delay}[c.noWait]
			end, err := agent.noteTurn(t.Context(), inSandbox)
			if err != nil {
				t.Fatal(err)
			}
			turn := store.Turn{User: "hi", At: time.Now()}
			p.Log(fakeplatform.Log{Level: "info", Message: inputRow + "{}", ToolName: "pay", Environment: "sandbox"})
			turn.LatencyMS = time.Since(turn.At).Milliseconds()
			end(turn)
			trace := agent.Trace(t.Context(), inSandbox, []store.Turn{turn}, !c.noWait)
			got := text.Count(len(trace.Turns[0].ToolCalls), "call") + ", " + trace.CallsUnknown
			if !strings.HasPrefix(got, c.want) || (trace.CallsUnknown == "") != (c.want == "1 call") || trace.Contamination != store.Unverified {
				t.Errorf("got %s and %s, want %s", got, trace.Contamination, c.want)
			}
		})
	}
}
