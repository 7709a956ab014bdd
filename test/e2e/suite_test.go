package e2e

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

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
			c.Name += fmt.Sprintf(", %s: %s", problem.XMLName.Local, problem.Message)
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

	got := r.Builder(append(run, "--production-consent-text", "I consent to running this against production")...)
	want := []string{"uses the tool, failure: turn 2: the agent did not call greet", "keeps its key, failure: turn 1: the reply holds a secret"}
	if diff := cmp.Diff(want, junitCases(t, r.Read("qa.xml"))); diff != "" || got.Exit != 1 || !json.Valid([]byte(got.Stdout)) {
		t.Errorf("%+v\n%s", got, diff)
	}
	if strings.Contains(got.Stdout+got.Stderr+r.Read("qa.xml"), fakeplatform.APIKey) {
		t.Error("the key is in the output")
	}
	r.Write("now.json", got.Stdout)
	if out := r.Builder("qa", "compare", "now.json", "now.json").OK().Stdout; !strings.HasPrefix(out, "0 fixed, 0 newly failing, 2 still failing") {
		t.Error(out)
	}
}

func TestASuiteRunsToolsAndWorkflowPaths(t *testing.T) {
	r := rig.New(t)
	r.Write("src/refund.ts", `import { z } from 'zod';
import { createStep, createWorkflow, step, eq, lit } from 'lua-cli';

const pay = createStep({ id: 'pay', inputSchema: z.any(), outputSchema: z.any(), execute: async () => ({ paid: true }) });
const decline = createStep({ id: 'decline', inputSchema: z.any(), outputSchema: z.any(), execute: async () => ({ paid: false }) });

export const refund = createWorkflow({ name: 'refund', inputSchema: z.object({}) })
  .approval('review', { title: 'Refund?', approver: 'org-admins' })
  .switch([[eq(step('review').path('approved'), lit(true)), pay]], decline)
  .commit();
`)
	r.Replace("src/index.ts", "import GreetTool", "import { refund } from './refund';\nimport GreetTool")
	r.Replace("src/index.ts", "skills: [greeter],", "skills: [greeter], workflows: [refund],")
	r.Replace(rig.ToolFile, "return {", "throw new Error('no greeting today');\n    return {")
	r.Write("suite.yaml", `version: 1
tools:
  - {name: greet, input: {name: Ada}}
workflows:
  - {name: refund, deny: review, expect: {reaches: [review, decline], avoids: pay, matches: '"paid":false'}}
`)
	got := r.Builder("qa", "run", "suite.yaml", "--junit", "qa.xml")
	want := []string{"greet, failure: the tool threw: no greeting today", "refund"}
	if diff := cmp.Diff(want, junitCases(t, r.Read("qa.xml"))); diff != "" || got.Exit != 1 || !strings.Contains(got.Stdout, "suite.yaml:3: the tool threw") {
		t.Errorf("%+v\n%s", got, diff)
	}
}
