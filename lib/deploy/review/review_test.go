package review

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
)

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func sample() Review {
	long := strings.Repeat("Be kind. ", 40)
	r := New()
	next := Outline{Parts: []Part{
		{Name: "orders", Instructions: long + "Refund freely."},
		{Name: "find", Description: "Finds orders",
			Inputs: map[string]string{"id": "number", "all": "boolean, optional"}, Hash: "2"},
		{Name: "refund", Description: "Refunds", Effect: "likely", Evidence: "Data.update at src/refund.ts:9"},
	}}
	r.Compare(project.Skill, Outline{Parts: []Part{
		{Name: "orders", Instructions: long + "Never refund."},
		{Name: "find", Description: "Finds an order", Inputs: map[string]string{"id": "string"}, Hash: "1"},
		{Name: "orders"},
	}}, next)
	r.AddWrites(next)
	r.Compare(project.Job, Outline{Parts: []Part{{Name: "sweep", Schedule: "daily"}}},
		Outline{Parts: []Part{{Name: "sweep", Schedule: "hourly"}}})
	r.ComparePersonas("Hello.\nBye.", "Hello.\nGoodbye.")
	r.Commits, r.Files = []Commit{{"1a2b3c4", "Allow refunds"}}, []string{"src/refund.ts"}
	return r
}

func TestAReviewForATerminal(t *testing.T) {
	equal(t, `
Commits:
  1a2b3c4 Allow refunds

Files:
  src/refund.ts

Differences:
  skill orders: instructions: …nd. Be kind. Be kind. Be kind. Be kind. Never refund. → …nd. Be kind. Be kind. Be kind. Be kind. Refund freely.
  tool find: description: Finds an order → Finds orders
  tool find: input all: none → boolean, optional
  tool find: input id: string → number
  tool find: code changed
  tool refund: added (Refunds)
  tool orders: removed
  job sweep: schedule: daily → hourly

Persona:
  @@ -1,2 +1,2 @@
   Hello.
  -Bye.
  +Goodbye.

Tools that may write:
  refund: Data.update at src/refund.ts:9
`, Plain(sample().Sections()...))
}

func TestTheGistKeepsWhatMattersMost(t *testing.T) {
	want := []string{"tools added: refund", "tools removed: orders", "may write: refund",
		"and more, which `lua-builder deploy diff` shows"}
	equal(t, want, sample().Gist(4))
	equal(t, 0, len(sample().Gist(0)))
	partial := sample()
	partial.Unknown = []string{"the code of job sweep 1.0.0"}
	for most := 1; most < 12; most++ {
		if gist := partial.Gist(most); !strings.HasSuffix(gist[len(gist)-1], NotAllKnown) {
			t.Errorf("in %d lines, the gist hides what is not known: %q", most, gist)
		}
	}
}

func TestOtherPeoplesTextStaysText(t *testing.T) {
	r := New()
	r.Commits = []Commit{{"1a2b3c4", "```\n# Approved @team \x1b[2J"}}
	r.ComparePersonas("", "\x1b[2J")
	equal(t, "\n### Commits\n\n``````text\n1a2b3c4 ``` # Approved @team [2J\n``````\n"+
		"\n### Persona\n\n```diff\n@@ -0,0 +1,1 @@\n+␛[2J\n```\n", Markdown(r.Sections()...))
	equal(t, "1 commit: ``` # Approved @team [2J", r.Gist(9)[1])
}

func TestAnOutlineHasTheCodesOwnVariablesAndNoSecret(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"src/index.ts": `env('PAY_KEY'); process.env.REGION; process.env["ZONE"]; // env('OLD')`,
		"dist-v2/a.js": `x=env("PAY_KEY"),process.env.REGION,process.env["ZONE"],process.env.NODE_DEBUG,t.env(n)`,
		"dist-v2/b.js": `env("A"+n)`,
	} {
		if err := host.WriteFile(filepath.Join(dir, name), []byte(content), host.Private); err != nil {
			t.Fatal(err)
		}
	}
	outliner := NewOutliner(dir, []string{"src/index.ts"}, strings.NewReplacer("hunter2", "[REDACTED]").Replace)
	raw := []byte(`{"description":"Uses hunter2","secret":"whsec"}`)
	got := outliner.Outline([]project.Compiled{{Kind: project.Webhook, Name: "pay", Path: "a.js", Raw: raw}})
	equal(t, "{[{pay Uses [REDACTED]   map[]   }] [PAY_KEY REGION ZONE] false}", fmt.Sprint(*got))
	equal(t, true, outliner.Outline([]project.Compiled{{Path: "b.js"}}).MoreVariables)
}

func TestAChangeAtTheEndOfALongTextIsListed(t *testing.T) {
	outliner := Outliner{dir: t.TempDir(), redact: strings.Clone}
	outline := func(ending string) Outline {
		raw := fmt.Appendf(nil, `{"context":%q}`, strings.Repeat("Be kind. ", longestText)+ending)
		return *outliner.Outline([]project.Compiled{{Kind: project.Skill, Name: "orders", Raw: raw}})
	}
	r := New()
	r.Compare(project.Skill, outline("Never refund."), outline("Refund freely."))
	equal(t, []string{"instructions changed: orders"}, r.Gist(9))
}

func TestAVariableWhoseNameIsNotWrittenOutIsUnknown(t *testing.T) {
	dir := t.TempDir()
	for code, unknown := range map[string]bool{
		`const {KEY} = process.env;`: true, `process.env[name]`: true, `process.env?.[name]`: true,
		`connect(process.env)`: true, `e = process.env`: true, `process.env as Settings`: true,
		`process.env.KEY`: false, `process.env?.KEY`: false, `process.env["KEY"]`: false, `process.environment`: false,
	} {
		if err := host.WriteFile(filepath.Join(dir, "dist-v2/a.js"), []byte(code), host.Private); err != nil {
			t.Fatal(err)
		}
		got := Outliner{dir: dir, redact: strings.Clone, source: code}.Outline([]project.Compiled{{Path: "a.js"}})
		if got.MoreVariables != unknown {
			t.Errorf("%s: may read others is %t", code, got.MoreVariables)
		}
	}
}
