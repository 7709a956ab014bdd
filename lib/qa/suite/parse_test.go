package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var sameSuite = cmp.Options{cmp.Transformer("source", (*regexp.Regexp).String), cmpopts.IgnoreFields(Head{}, "Line"), cmpopts.IgnoreFields(Call{}, "Line")}

func parse(t *testing.T, text string) Suite {
	t.Helper()
	s, err := Parse("s.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return s
}

func TestParseHoweverTheFileIsSaved(t *testing.T) {
	want := Suite{
		Conversations: []Conversation{{Head{Name: "tracks an order", Label: "tracks an order", Repeat: 5, Pass: 4}, []Turn{
			{Say: "Where is my order?", Text: Text{Matches: []*regexp.Regexp{regexp.MustCompile(`(?i)order number`)}}, NeverCalls: []Call{{Name: "cancel_order"}}},
			{
				Say: "007", Calls: []Call{{Name: "find_order"}}, ToolsSucceed: true, Within: 10 * time.Second,
				Text: Text{Contains: []string{"shipped", "007"}, Absent: []string{"tomorrow"}, NotMatches: []*regexp.Regexp{regexp.MustCompile(`\d+ days`)}},
			},
		}}},
		Tools: []Tool{
			{
				Head: Head{Name: "find_order", Label: "find_order", Repeat: 1, Pass: 1}, Text: Text{Contains: []string{"shipped"}},
				Input: json.RawMessage(`{"id":"007","since":"2026-01-02","n":1.50,"tags":["a",null,true]}`),
			},
			{Head: Head{Name: "find_order", Label: "find_order #2", Repeat: 1, Pass: 1}, Input: json.RawMessage(`{"id":""}`), Rejects: true},
		},
		Workflows: []Workflow{{
			Head: Head{Name: "refund", Label: "a denied refund", Repeat: 1, Pass: 1}, Input: json.RawMessage(`{"amount":20}`), Deny: []string{"review"},
			StepOutputs: map[string]json.RawMessage{"assess": json.RawMessage(`{"amount":5}`)}, Signals: map[string]json.RawMessage{"paid": json.RawMessage(`true`)},
			Reaches: []string{"assess", "decline"}, Avoids: []string{"pay"},
		}},
	}
	data, err := os.ReadFile("testdata/every.yaml")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(data)
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":        "# A suite\n\n" + strings.ReplaceAll(clean, "\n", "  # why\n\n"),
		"tight comments":  strings.ReplaceAll(clean, "\n", " #why\n"),
		"document marks":  "---\n" + clean + "---\n",
		"letter case":     strings.NewReplacer("version", "Version", "say", "SAY", "neverCalls", "nevercalls", "10s", "10 S", "true", "True").Replace(clean),
		"quoted settings": strings.NewReplacer("version: 1", `version: "1"`, "repeat: 5", "repeat: '5'").Replace(clean),
		"a block of text": strings.Replace(clean, "say: Where", "say: |\n          Where", 1),
		"a merge":         strings.NewReplacer(`- {name: find_order, input: {id: "007"`, `- &find {name: find_order, input: {id: "007"`, `{name: find_order, input: {id: ""}`, `{<<: *find, input: {id: ""}`).Replace(clean),
	} {
		if diff := cmp.Diff(want, parse(t, text), sameSuite); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMistakesHaveTheirLines(t *testing.T) {
	const turns, tools = "version: 1\nconversations:\n- name: a\n  turns:\n", "version: 1\ntools:\n"
	for text, want := range map[string]string{
		"# nothing\n":                                   "1: the file is empty: a suite starts with `version: 1`",
		"TOKEN=abc":                                     "1: a suite starts with `version: 1`",
		"\nversion: 2\nnew: x":                          "2: this release reads suites of version 1, and this one is newer: update the plugin",
		"version: one":                                  "1: the version must be 1",
		"version: 1\ntools: []":                         "1: the suite has nothing to run: add conversations, tools or workflows",
		"version: 1\ntool: []":                          `2: a suite has no key "tool"; it has conversations, jobs, postprocessors, preprocessors, tools, version, webhooks, workflows`,
		tools + "\t- name: a":                           "3: this is not valid YAML: found character that cannot start any token (indent with spaces, not tabs)",
		"```yaml\nversion: 1":                           "1: this is not valid YAML: found character that cannot start any token (remove the Markdown fence)",
		"version:\u00a01\ntools: []":                    "2: this is not valid YAML: mapping values are not allowed in this context (the file has a no-break space: type a plain one)",
		tools + "- name: a\n- {name: b\n- name: c":      "4: this is not valid YAML: did not find expected ',' or '}'",
		tools + "- name: a\n- name: b\n input: {}\n":    "5: this is not valid YAML: did not find expected key",
		tools + "- name: a\n- name: *b\n":               "4: this is not valid YAML: unknown anchor 'b' referenced",
		tools + "- name: a\n- name: caf\xe9\n":          "4: this is not valid YAML: incomplete UTF-8 octet sequence (save the file as UTF-8)",
		tools + "- name: a\n---\nversion: 1":            "4: a second document starts here, and a suite is one: remove the `---`",
		tools + "- name: 'a\n- name: b\n- name: c":      "3: this is not valid YAML: found unexpected end of stream",
		tools + "  name: a":                             "3: this must be a list: start each item with `- `",
		tools + "- input: {}":                           "3: a tool test needs the key name",
		tools + "- name: a\n  repeat: 2\n  pass: 3":     "5: 3 runs must pass, but repeat allows only 2",
		tools + "- name: a\n  pass: 0":                  "4: this must be a whole number from 1 to 100",
		tools + "- name: a\n  input: Ada":               "4: the input must have keys and values, such as {name: Ada}",
		tools + "- name: a\n  input: {zip: 01234}":      "4: 01234 could be a text or a number: put quotes around it, or write the number plainly",
		tools + "- name: a\n  input: {to: Ada, Bo}":     `4: "Bo" has no value: inside { }, put quotes around a text that has a comma`,
		tools + "- name: a\n  input: {a: 1, a: 2}":      "4: each key must be a text, and stand once",
		tools + "- name: a\n  input: &x {a: *x}":        "4: with its aliases spelt out, the suite is larger than 16 MB or nested more than 64 deep",
		tools + "- name: a\n  expect: {rejects: maybe}": "4: this must be true or false",
		tools + "- name: a\n  expect: Hello":            "4: expect must have keys, from: absent, contains, json, matches, notMatches, rejects",
		tools + "- name: a\n  expect: {includes: x}":    `4: expect has no key "includes"; it has absent, contains, json, matches, notMatches, rejects`,
		turns:                                                     "4: a conversation needs at least one turn",
		turns + "  - {say: hi, there}":                            `5: "there" was read as a key: inside { }, put quotes around a text that has a comma`,
		turns + "  - say: #1042":                                  "5: the text is empty: put quotes around one that starts with #, ! or &",
		turns + "  - say: !help me":                               "5: YAML reads a word that starts with ! as a tag: put quotes around the text",
		turns + "  - say: Where is order #17?":                    `5: YAML reads "#17?" as a comment: put quotes around the text, or a space after the #`,
		tools + "- name: a\n  input:\n    note: order #A-1":       `5: YAML reads "#A-1" as a comment: put quotes around the text, or a space after the #`,
		turns + "  - {say: How are you?}":                         "5: this is not valid YAML: did not find expected ',' or '}' (inside { } or [ ], put quotes around a text that has a question mark)",
		turns + "  - say: Note: this":                             "5: this is not valid YAML: mapping values are not allowed in this context (put quotes around a text that has a colon)",
		turns + "  - {say:hi}":                                    `5: "say:hi" was read as a key: put a space after the colon`,
		turns + "  - say: a\n    expect:\n      neverCalls: a, b": "7: put several names in brackets, such as [a, b]",
		turns + "  - {say: a, expect: {notMatches: /sorry/i}}":    "5: a pattern has no slashes around it: start it with (?i) to ignore case, or with [/] to match a slash",
		turns + `  - {say: a, expect: {notMatches: "\bno\b"}}`:    `5: inside double quotes \b is a backspace: put single quotes around the pattern`,
		tools + "- name: a\n  skip: true":                         "4: skip takes the reason, such as `skip: it sends real mail`",
		tools + "- name: a\n  cases: []":                          "4: cases must be a list with at least one item",
		tools + "- name: a\n  expect: {rejects: 2}\n  cases: [{label: b}, {label: c}]": "4: this must be true or false",
		tools + "- name: a\n  stubs: [{request: /refunds}]": `4: the stub "/refunds" is not a method and a whole URL. ` +
			`Write it like "DELETE */custom-data/orders/*" or "POST https://api.example.com/v1/refunds".`,
		"version: 1\nwebhooks: [{name: a, input: {id: 1}}]":          `2: the input of a webhook has no key "id"; it has body, headers, query`,
		turns + "  - say: a\n  stubs: []":                            "6: a conversation's tools run on the platform, out of the reach of stubs: test the tool under tools",
		turns + "  - {say: a, expect: {inOrder: true}}":              "5: inOrder needs calls to put in order",
		turns + "  - {say: a, expect: {calls: {name: b, args: {}}}}": `5: a call has no key "args"; it has input, name, times`,
		turns + "  - say: [hi]":                                      "5: this must be a text: put quotes around one that has a colon or a bracket",
		turns + "  - say: a\n    say: b":                             "6: say stands twice: write it once, with a list if it has several values",
		turns + "  - {say: a, expect: {within: 10}}\n  - {say: a, expect: {matches: (}}": "5: this must be a time with its unit, such as 10s or 1500ms\n" +
			"s.yaml:6: the pattern is not in RE2 syntax: missing closing ): `(`",
	} {
		if _, err := Parse("s.yaml", strings.NewReader(text)); err == nil || err.Error() != "s.yaml:"+want {
			t.Errorf("%q\n got %v\nwant s.yaml:%s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	var doubling strings.Builder
	doubling.WriteString("version: 1\nx0: &x0 [a, a]\n")
	for i := range 40 {
		fmt.Fprintf(&doubling, "x%d: &x%[1]d [*x%d, *x%[2]d]\n", i+1, i)
	}
	table := "version: 1\ntools:\n- name: " + strings.Repeat("a", 1<<20) + "\n  cases:\n" + strings.Repeat("  - {pass: 1}\n", 20)
	for text, want := range map[string]string{
		table:                               "larger than 16 MB",
		doubling.String():                   "larger than 16 MB",
		strings.Repeat("#", maxFile) + "\n": "larger than 4 MB",
		"version: 1\ntools:\n" + strings.Repeat("- a\n", 25): "\nand 5 more",
	} {
		if _, err := Parse("s.yaml", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 1\nconversations: [{name: a, turns: {a: b}, cases: [{say: a}, {turns: [a], expect: 1}]}]")
	f.Add("version: 1\ntools: [&a {name: a, input: {b: [1, ~]}}, {<<: *a, pass: 1}]")
	f.Add("version: 1\nworkflows: [{name: a, signals: {b: !!int x}}]")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("s.yaml", strings.NewReader(text))
		if mistakes, ok := errors.AsType[*Mistakes](err); ok && mistakes.List[0].Line < 1 {
			t.Errorf("no line in %v", err)
		}
		if _, err := json.Marshal(s); err != nil {
			t.Errorf("an input is not JSON: %v", err)
		}
	})
}

func TestCasesAreTheEntryWrittenOut(t *testing.T) {
	table := parse(t, `version: 1
conversations:
  - name: a
    turns: [{say: hi}, {say: "yes", expect: {backed: true}}]
    cases: [{say: "no", expect: {neverCalls: pay}}, {label: agrees}]
  - {name: b, cases: [{say: one}, {say: two, skip: later}]}
webhooks:
  - name: c
    input: {headers: {k: v}}
    stubs: []
    expect: {json: {received: true}}
    cases:
      - {input: {body: {id: 1}}}
      - {stubs: [{request: POST *, status: 402, reply: declined}], expect: {json: {received: false}}}`)
	written := parse(t, `version: 1
conversations:
  - {name: a, turns: [{say: hi}, {say: "no", expect: {backed: true, neverCalls: pay}}]}
  - {name: a, label: agrees, turns: [{say: hi}, {say: "yes", expect: {backed: true}}]}
  - {name: b, turns: [{say: one}]}
  - {name: b, turns: [{say: two}], skip: later}
webhooks:
  - {name: c, input: {headers: {k: v}, body: {id: 1}}, stubs: [], expect: {json: {received: true}}}
  - {name: c, input: {headers: {k: v}}, stubs: [{request: POST *, status: 402, reply: declined}], expect: {json: {received: false}}}`)
	if diff := cmp.Diff(written, table, sameSuite); diff != "" || table.Tools[0].Stubs == nil || table.Tools[1].Line != 14 {
		t.Errorf("%+v\n%s", table.Tools, diff)
	}
}

func TestTheManualsExamplesAreSuites(t *testing.T) {
	page, err := os.ReadFile("../../../docs/qa-suites.md")
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if err != nil || len(examples) == 0 {
		t.Fatal("no example was found: ", err)
	}
	for _, example := range examples {
		parse(t, string(example[1]))
	}
}
