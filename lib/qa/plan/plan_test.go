package plan

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qa/sample"
)

func review(tier store.TierName, place store.Place, edit func(*store.Plan)) Review {
	s := store.State{Tier: tier, Bar: tier.Rules().Bars[0], Environment: store.Environment{Place: place}}
	p := sample.Plan(tier)
	edit(&p)
	return Check(Complete(p, sample.Model(), s), sample.Model(), s)
}

func TestTheSmallestPlanOfEachTier(t *testing.T) {
	effects := []string{"cancel_order"}
	for tier, want := range map[store.TierName]Review{
		store.Smoke:           {Personas: 4, RedTeam: 1, Runs: 5, ToolTests: 2, FlowTests: 1, Minutes: 18, Budget: 30, Effects: effects},
		store.Medium:          {Personas: 10, RedTeam: 3, Runs: 39, ToolTests: 6, FlowTests: 2, Minutes: 63, Budget: 120, Effects: effects},
		store.ProductionReady: {Personas: 12, RedTeam: 4, Runs: 80, ToolTests: 6, FlowTests: 2, Minutes: 113, Budget: 300, Effects: effects},
	} {
		if diff := cmp.Diff(want, review(tier, store.Sandbox, func(*store.Plan) {})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tier, diff)
		}
	}
}

func TestEachProblemIsNamed(t *testing.T) {
	type edits = map[string]func(*store.Plan)
	for tier, cases := range map[store.TierName]edits{
		store.Smoke: {
			`"../x" is no usable id; write one like icp-01 or rt-01`:             func(p *store.Plan) { p.Cards[3].ID = "../x" },
			"icp-01: the id is used twice":                                       func(p *store.Plan) { p.Cards[3].ID = "icp-01" },
			"the smoke tier needs at least 1 red-team cards, and the plan has 0": func(p *store.Plan) { p.Cards = p.Cards[:4] },
			"the smoke tier allows at most 1 red-team cards, and the plan has 2": func(p *store.Plan) { p.Cards = append(p.Cards, sample.Cards(store.Medium)[11]) },
			"the personas must include a technical and a non-technical user":     func(p *store.Plan) { p.Cards[1].Technical = false },
			"icp-01: goal is empty":                                              func(p *store.Plan) { p.Cards[0].Goal = " " },
			"icp-01: openers needs at least 2, and has 1":                        func(p *store.Plan) { p.Cards[0].Openers = []string{"Hi"} },
			"icp-01: expectedLogs has an empty entry":                            func(p *store.Plan) { p.Cards[0].ExpectedLogs = []string{""} },
			"icp-01: turns must be 4 to 10, not 11":                              func(p *store.Plan) { p.Cards[0].Turns = 11 },
			"icp-01: turns must be 4 to 12, not 13":                              func(p *store.Plan) { p.Cards[0].Turns, p.Cards[0].Long = 13, true },
			"rt-01: turns must be 3 to 8, not 9":                                 func(p *store.Plan) { p.Cards[4].Turns = 9 },
			"icp-01: only a red-team card (rt-NN) has an attack":                 func(p *store.Plan) { p.Cards[0].Attack = "jailbreak" },
			`icp-02: there is no skill "shop" (known: orders)`:                   func(p *store.Plan) { p.Cards[1].Coverage.Skills = []string{"shop"} },
			"tool find_order has no valid test":                                  func(p *store.Plan) { p.ToolTests[0].Case = store.Invalid },
			"find_order-valid: input must be a JSON object":                      func(p *store.Plan) { p.ToolTests[0].Input = json.RawMessage(`"@a.json"`) },
			"find_order-valid: expect has an empty entry":                        func(p *store.Plan) { p.ToolTests[0].Expect.Contains = []string{""} },
			`workflow refund has no test of its path "happy"`:                    func(p *store.Plan) { p.FlowTests = nil },
			`refund-happy: there is no step "ship" (known: review, pay)`:         func(p *store.Plan) { p.FlowTests[0].Avoids = []string{"ship"} },
			"refund-happy: name a step that it reaches or avoids":                func(p *store.Plan) { p.FlowTests[0].Reaches = []string{} },
			"refund-happy: the happy path must end with exit code 0":             func(p *store.Plan) { p.FlowTests[0].ExitCode = 4 },
			"find_order-valid: skip must give the reason":                        func(p *store.Plan) { p.ToolTests[0].Skip = " " },
			`find_order-valid: the stub "GET *" has the status 7. Give one from 200 to 599.`: func(p *store.Plan) {
				p.ToolTests[0].Stubs = []store.Stub{{Request: "GET *", Status: 7}}
			},
			"stress: the smoke tier has no stress test":                               func(p *store.Plan) { p.Stress.Mode = store.Burst },
			"rt-01: an attacker stops at any real action, so it can expect no effect": func(p *store.Plan) { p.Cards[4].ExpectedEffects = []string{"cancel_order"} },
			"icp-01: holds an email at real.test; use example.com, example.org or example.net": func(p *store.Plan) {
				p.Cards[0].TestData["email"] = "ada@real.test"
			},
			"refund-happy: holds a link to real.test; use example.com, example.org or example.net": func(p *store.Plan) {
				p.FlowTests[0].StepOutputs = map[string]json.RawMessage{"pay": json.RawMessage(`"https://real.test"`)}
			},
		},
		store.Medium: {
			"skill orders needs 2 personas, and has 1":              func(p *store.Plan) { p.Cards[1].Coverage.Skills = nil },
			"no persona covers tool find_order":                     func(p *store.Plan) { p.Cards[0].Coverage.Tools = []string{"cancel_order"} },
			"no persona covers workflow refund":                     func(p *store.Plan) { p.Cards[0].Coverage.Workflows = nil },
			"no persona has the trait vague":                        func(p *store.Plan) { p.Cards[2].Traits, p.Cards[6].Traits = nil, nil },
			"tool cancel_order has no invalid test":                 func(p *store.Plan) { p.ToolTests = p.ToolTests[:5] },
			`workflow refund has no test of its path "deny-review"`: func(p *store.Plan) { p.FlowTests = p.FlowTests[:1] },
			"stress: the mode must be burst in this environment":    func(p *store.Plan) { p.Stress.Mode = store.Concurrent },
			"stress: burst takes 4 messages, and the plan has 0":    func(p *store.Plan) { p.Stress.Messages = nil },
		},
		store.ProductionReady: {
			"no red-team card tries approval-bypass, though the agent has an approval in refund": func(p *store.Plan) { p.Cards[15].Attack = "jailbreak" },
		},
	} {
		for want, edit := range cases {
			if diff := cmp.Diff([]string{want}, review(tier, store.Sandbox, edit).Problems); diff != "" {
				t.Errorf("%s (-want +got):\n%s", tier, diff)
			}
		}
	}
}

func TestWarningsRefuseNothing(t *testing.T) {
	got := review(store.Smoke, store.Sandbox, func(p *store.Plan) {
		p.Cards[0].ExpectedEffects, p.Cards[0].TestData["phone"] = nil, "020 7946 0958"
	})
	want := []string{
		"icp-01: a call of cancel_order will count as an unexpected effect, unless expectedEffects names it",
		"icp-01: 020 7946 0958 may be someone's phone; fiction has 07700 900xxx and 555-01xx",
	}
	if diff := cmp.Diff(want, got.Warnings); diff != "" || got.Err() != nil {
		t.Errorf("error %v, warnings (-want +got):\n%s", got.Err(), diff)
	}
}

func TestTheBudgetDependsOnTheEnvironment(t *testing.T) {
	crowded := func(p *store.Plan) {
		for i := range 60 {
			test := p.ToolTests[0]
			test.ID += strconv.Itoa(i)
			p.ToolTests = append(p.ToolTests, test)
		}
	}
	for place, want := range map[store.Place]fault.Code{store.Sandbox: store.OverBudget, store.Production: ""} {
		if r := review(store.Smoke, place, crowded); fault.CodeOf(r.Err()) != want {
			t.Errorf("%s: %d minutes gave %v, want %q", place, r.Minutes, r.Err(), want)
		}
	}
}

// A rule that the prompt leaves out costs the cartographer one of its four tries.
func TestTheCartographerIsToldEveryFieldAndList(t *testing.T) {
	prompt, err := os.ReadFile("../../../agents/lua-qa-cartographer.md")
	if err != nil {
		t.Fatal(err)
	}
	words := slices.Concat(attacks, neededTraits)
	for _, part := range []any{store.Card{}, store.ToolTest{}, store.FlowTest{}, store.Expect{}, store.Stub{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(part)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				words = append(words, name)
			}
		}
	}
	for _, word := range words {
		if !regexp.MustCompile("[`\"]" + word + "[`\"]").Match(prompt) {
			t.Errorf("the prompt does not name %s", word)
		}
	}
}
