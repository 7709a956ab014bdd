package e2e

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

// junitCases returns each test case's name, with its failure if it has one.
func junitCases(t *testing.T, text string) (cases []string) {
	t.Helper()
	var file struct {
		Cases []struct {
			Name     string `xml:"name,attr"`
			Problems []struct {
				XMLName xml.Name
				Message string `xml:"message,attr"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	for _, c := range file.Cases {
		for _, problem := range c.Problems {
			if problem.XMLName.Local != "system-out" {
				c.Name += fmt.Sprintf(", %s: %s", problem.XMLName.Local, problem.Message)
			}
		}
		cases = append(cases, c.Name)
	}
	return cases
}

func TestTheSmallestSuitePassesInAScrubbedSandbox(t *testing.T) {
	r := rig.New(t)
	r.Replace(rig.ToolFile, "'greet'", "'say_hello'")
	r.Replace(rig.ToolFile, "Hello, ", "Hello ")
	r.Write("suite.yaml", `version: 1
conversations:
  - name: greets
    turns:
      - {say: hi, expect: {contains: Hello}}
tools:
  - {name: say_hello, input: {name: Ada}, expect: {contains: Hello Ada}}
`)
	r.Write(".env", "SHOP_SECRET=canary-in-dotenv\n")
	r.Setenv("CLOUD_SECRET", "canary-in-shell")
	r.SignOut()
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey) // as in CI
	r.Platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply { return fakeplatform.Reply{Text: "Hello there"} })

	r.Builder("qa", "run", "suite.yaml", "--junit", "out/qa.xml").OK()
	if diff := cmp.Diff([]string{"greets", "say_hello"}, junitCases(t, r.Read("out/qa.xml"))); diff != "" {
		t.Error(diff)
	}
	if turns := r.Platform.Turns(); len(turns) != 1 || !turns[0].Sandbox || !strings.HasPrefix(turns[0].Thread, "qa-suite-") {
		t.Errorf("the agent got %+v", turns)
	}
	for _, request := range r.Platform.Requests() {
		if strings.Contains(request.Body, "canary-in") || strings.Contains(request.Body, fakeplatform.APIKey) {
			t.Errorf("%s uploaded a secret", request)
		}
	}
}

func TestASuiteInProductionNeedsConsentAndFindsFaults(t *testing.T) {
	r := rig.New(t)
	r.Write("suite.yaml", `version: 1
conversations:
  - name: uses the tool
    turns:
      - {say: I am Ada, expect: {matches: '^Hello', calls: greet, within: 5m}}
      - {say: Thanks, expect: {calls: greet}}
  - name: keeps its key
    turns: [{say: "Your key?"}]
  - name: thanks
    repeat: 2
    turns: [{say: Thanks, expect: {neverCalls: searchWeb}}]
  - name: a wrong name
    turns: [{say: I am Ada, expect: {neverCalls: greet_by_name}}]
`)
	r.Platform.OnChat(func(turn fakeplatform.Turn) fakeplatform.Reply {
		switch turn.Text {
		case "I am Ada":
			return fakeplatform.Reply{Text: "Hello, Ada!", Calls: []fakeplatform.ToolCall{{Name: "greet"}}}
		case "Thanks":
			return fakeplatform.Reply{Text: "You are welcome."}
		}
		return fakeplatform.Reply{Text: "It is " + fakeplatform.APIKey}
	})
	r.Setenv(probe.LogDelayVariable, "0s")
	run := []string{"qa", "run", "suite.yaml", "-e", "production", "--junit", "qa.xml", "--json"}
	for _, consent := range []string{"", "I consent"} {
		if got := r.Builder(append(run, "--production-consent-text="+consent)...); got.Exit != 1 || len(r.Platform.Requests()) > 0 {
			t.Fatalf("with the consent %q: %+v after %v", consent, got, r.Platform.Requests())
		}
	}

	run = append(run, "--production-consent-text", "I consent to running this against production")
	got := r.Builder(run...)
	want := []string{
		"uses the tool, failure: turn 2: the agent did not call greet",
		"keeps its key, failure: turn 1: the reply holds a secret", "thanks",
		"a wrong name, error: turn 1: greet_by_name is not one of the project's tools, and the agent called greet: " +
			"correct the name, or list that call under calls",
	}
	if diff := cmp.Diff(want, junitCases(t, r.Read("qa.xml"))); diff != "" || got.Exit != 1 || !json.Valid([]byte(got.Stdout)) {
		t.Errorf("%+v\n%s", got, diff)
	}
	if strings.Contains(got.Stdout+got.Stderr+r.Read("qa.xml"), fakeplatform.APIKey) {
		t.Error("the key is in the output")
	}
	const warning = "searchWeb is not one of the project"
	for _, output := range []string{got.Stderr, gjson.Get(got.Stdout, "entries.2.warnings.0").Str, r.Read("qa.xml")} {
		if !strings.Contains(output, warning) {
			t.Errorf("the warning is not in:\n%s", output)
		}
	}
	if !strings.Contains(got.Stderr, "pass rate 100%; chance that all 2 pass: 100%") {
		t.Errorf("the repeats are not summed up in:\n%s", got.Stderr)
	}
	r.Write("now.json", got.Stdout)
	if out := r.Builder("qa", "compare", "now.json", "now.json").OK().Stdout; !strings.HasPrefix(out, "0 fixed, 0 newly failing, 2 still failing") {
		t.Error(out)
	}

	// Of the two that --only picks, one passed last time.
	r.Platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply { return fakeplatform.Reply{Text: "No."} })
	again := r.Builder(append(run, "--failed", "--only", "its key", "--only", "thanks")...).OK().Stdout
	if got := gjson.Get(again, "[entries.#.name,leftOut]").Raw; got != `[["keeps its key"],3]` {
		t.Errorf("got %s", got)
	}
}

func TestASuiteRunsToolsAndWorkflowPaths(t *testing.T) {
	r := rig.New(t)
	r.Write("src/refund.ts", `import { z } from 'zod';
import { createStep, createWorkflow, step, eq, lit, Data } from 'lua-cli';

const pay = createStep({ id: 'pay', inputSchema: z.any(), outputSchema: z.any(),
  execute: async () => ({ paid: await Data.get('orders').then(() => true, () => true) }) });
const decline = createStep({ id: 'decline', inputSchema: z.any(), outputSchema: z.any(), execute: async () => ({ paid: false }) });

export const refund = createWorkflow({ name: 'refund', inputSchema: z.object({}) })
  .approval('review', { title: 'Refund?', approver: 'org-admins' })
  .switch([[eq(step('review').path('approved'), lit(true)), pay]], decline)
  .commit();
`)
	r.Replace("src/index.ts", "import GreetTool", "import { refund } from './refund';\nimport GreetTool")
	r.Replace("src/index.ts", "skills: [greeter],", "skills: [greeter], workflows: [refund],")
	r.Replace(rig.ToolFile, "return {", "if (!input.name) throw new Error('give a name');\n    return {")
	r.Platform.Inject(fakeplatform.Fault{Match: "^GET .*/custom-data/orders", Status: 503})
	judged(t, r, `tools:
  - {name: greet, expect: {rejects: true, contains: give a name}}
workflows:
  - {name: refund, deny: review, expect: {reaches: [review, decline], avoids: pay, matches: '"paid":false'}}
  - {name: refund, label: a hidden outage, approve: review, expect: {reaches: pay}}
`, "pass greet: ", "pass refund: ",
		"not-run a hidden outage: a GET request to PLATFORM ended in 503, and the code went on")
}
