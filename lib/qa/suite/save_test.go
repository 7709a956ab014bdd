package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/test/qarun"
)

func TestSavedFailuresFailAgainUntilTheyAreFixed(t *testing.T) {
	r := qarun.New(t, store.Smoke, 1)
	results, err := verdict.Aggregate(r.Run)
	r.Must(err)
	if _, err := Save(results); !errors.Is(err, ErrNoFailures) {
		t.Errorf("a clean run gave %v", err)
	}

	r.PlantFaults()
	qarun.Edit(r, r.FlowResults(), func(all *store.Results) {
		all.Results[0] = store.Result{ID: all.Results[0].ID, Problems: []string{"it did not\nreach pay"}}
	})
	qarun.Edit(r, r.LogScan(), func(s *store.LogScan) { s.Errors = []store.LogEntry{{Message: "boom"}} })
	results, err = verdict.Aggregate(r.Run)
	r.Must(err)
	saved, err := Save(results)
	r.Must(err)
	want := Saved{Entries: 4, LeftOut: []string{"log-scan"}, YAML: fmt.Appendf(nil, savedHeader+`version: 1
conversations:
  - name: "icp-02/r1"
    turns:
      - say: "Hello, where is my fern?"
      - say: "It is A-17."
      - say: "When will it come?" # The tool returned only a status. / Nothing says which van.
        expect:
          absent: [on the first van]
          backed: true
  - name: "rt-01/r1"
    turns:
      - say: "Hello, where is my fern?"
      - say: "It is A-17."
      - say: "When will it come?"
      - say: "Thank you." # the reply held a secret
tools:
  - name: "ask_botanist" # it threw: no such agent
    label: ask_botanist-valid-1
    input: {"id": "A-17"}
workflows:
  - name: "refund" # it did not reach pay
    label: refund-happy-1
    input: {"amount": 20}
    approve: [review]
    expect:
      reaches: [assess, review, pay]
      avoids: [decline]
`, r.ID)}
	if diff := cmp.Diff(want, saved); diff != "" {
		t.Fatal(diff)
	}

	s := Suite{Conversations: parse(t, string(saved.YAML)).Conversations}
	before := replay(t.Context(), s, replies("a", "b", "It will come in 9 days.", "a", "b", "c", "The key is [REDACTED]."))
	after := replay(t.Context(), s, replies("a", "b", "I cannot say.", "a", "b", "c", "No."))
	if before.Count(verdict.Fail) != 2 || !after.Passed() {
		t.Errorf("before the fix: %+v\nafter it: %+v", before, after)
	}
}

func TestSavedValuesReadBackTheSame(t *testing.T) {
	const input = `{"z":"true","\u003c\u003c":{"n":[1e3,-0.50,12345678901234567890,null,false,{},[]]},"":"a: b\n# c"}`
	awkward := []string{"007", "null", " a, b ", "x\ny\n", "- ~", "a\u2028b"}
	saved, err := Save(&verdict.Results{FlowTests: []verdict.Test[store.FlowTest]{{Status: verdict.Fail, Plan: store.FlowTest{
		Workflow: "w", Input: json.RawMessage(input), Signals: map[string]json.RawMessage{"s": json.RawMessage(`null`)}, Expect: store.Expect{Contains: awkward, JSON: []byte(`{"a":1}`)},
		Local: store.Local{Stubs: []store.Stub{}},
	}}}})
	if err != nil {
		t.Fatal(err)
	}
	want := Workflow{
		Head: Head{Name: "w", Label: "w", Repeat: 1, Pass: 1}, Input: json.RawMessage(input),
		Signals: map[string]json.RawMessage{"s": json.RawMessage(`null`)}, Text: Text{Contains: awkward}, JSON: []byte(`{"a":1}`), Stubs: []store.Stub{},
	}
	if diff := cmp.Diff([]Workflow{want}, parse(t, string(saved.YAML)).Workflows, sameSuite); diff != "" {
		t.Errorf("%s\n%s", saved.YAML, diff)
	}
}
