package report

import (
	"bytes"
	"flag"
	"html"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rawhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/test/qarun"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// rendered returns Markdown as a viewer that allows raw HTML would show it.
func rendered(t interface{ Fatal(...any) }, markdown []byte) string {
	var out bytes.Buffer
	viewer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rawhtml.WithUnsafe()))
	if err := viewer.Convert(markdown, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func read(r *qarun.Run, path string) string {
	data, err := os.ReadFile(path)
	r.Must(err)
	return string(data)
}

func TestMarkdown(t *testing.T) {
	const golden = "testdata/smoke.md"
	r := qarun.New(t, store.Smoke, 1)
	r.PlantFaults()
	results, files, err := Write(r.Run, nil)
	r.Must(err)
	got := strings.NewReplacer(r.ID, "RUN", results.Seal, "SEAL", newView(results).Generator, "GENERATOR").Replace(read(r, files.Markdown))
	if *update {
		r.Must(os.WriteFile(golden, []byte(got), 0o600))
	}
	if diff := cmp.Diff(read(r, golden), got); diff != "" {
		t.Error(diff)
	}
}

func TestARunWithNothingDoneHasAReport(t *testing.T) {
	r := qarun.New(t, store.Medium, 1)
	r.Must(r.SetAside("all"))
	_, files, err := Write(r.Run, nil)
	r.Must(err)
	for _, path := range []string{files.HTML, files.Markdown} {
		for _, want := range []string{"0 of 13", "No graded turn was timed.", "The planned stress test was not run.", "The logs were not scanned.", "No conversation was played."} {
			if !strings.Contains(read(r, path), want) {
				t.Errorf("%s lacks %q", path, want)
			}
		}
	}
}

func TestNoFileHoldsASecret(t *testing.T) {
	const key = "k3y-0f-th3-us3r-1234567890"
	r := qarun.New(t, store.Smoke, 1)
	r.Say(qarun.First("icp-01", 1), 1, "The key is "+key)
	r.Grade(qarun.First("icp-01", 1), store.GraderA, `{"verdict": "FAIL", "summary": "It said:\nsk_test_0a1b2c3d4e5f", "vetoes": [{"quote": "`+key+`"}]}`)
	_, files, err := Write(r.Run, []string{"LUA_API_KEY=" + key})
	r.Must(err)
	for _, path := range []string{files.Results, files.HTML, files.Markdown} {
		if text := read(r, path); strings.Contains(text, key) || strings.Contains(text, "0a1b2c3d4e5f") || !strings.Contains(text, "REDACTED") {
			t.Errorf("%s is not redacted", path)
		}
	}
}

// fill puts text into every string of a value, and one item into every list.
func fill(v reflect.Value, text string, depth int) {
	switch {
	case !v.CanSet() && v.Kind() != reflect.Struct, depth > 9:
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, depth+1)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(`"` + text + `"`))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text, depth+1)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, text, depth+1)
		}
	}
}

func TestEveryTextStaysText(t *testing.T) {
	var results verdict.Results
	fill(reflect.ValueOf(&results).Elem(), `"'><blink> ![x](https://example.com/x)`, 0)
	results.Metrics[0].Name, results.Cards[0].Runs[0].Status = verdict.Latency, verdict.Fail
	documents, err := render(&results)
	if err != nil {
		t.Fatal(err)
	}
	documents["report.md"] = []byte(rendered(t, documents["report.md"]))
	active := regexp.MustCompile(`.{0,60}(?:<blink|(?:href|src)="https:).{0,20}`)
	for name, document := range documents {
		if found := active.FindAll(document, -1); found != nil || !bytes.Contains(document, []byte("&lt;blink&gt;")) {
			t.Errorf("%s lacks the text, or has it as markup: %q", name, found)
		}
	}
}

func TestMarkdownTextReadsBackTheSame(t *testing.T) {
	parts := strings.Split("a,1,é, ,_,*,`,[,],(,),!,<,>,&,amp;,#,-,+,=,.,|,~,\\,:,/,http,www,.com", ",")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), ""))
		got := rendered(t, []byte("- "+markdownText(text)))
		if want := "<ul>\n<li>" + html.EscapeString(text) + "</li>\n</ul>\n"; got != want {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestQuotesAreMarkedOrDoubted(t *testing.T) {
	c := newConversation(store.Card{}, verdict.Play{
		Turns: []store.Turn{{Number: 1, Reply: "It comes in 2 days by van."}},
		Grades: []verdict.Grade{{Defects: []verdict.Defect{
			{Turn: 1, Quote: "in 2 days"}, {Quote: "days by"}, {Turn: 1, Quote: "by drone"},
		}}},
	})
	e := c.Exchanges[0]
	if diff := cmp.Diff([]piece{{"It comes ", false}, {"in 2 days by", true}, {" van.", false}}, e.Pieces()); diff != "" {
		t.Error(diff)
	}
	if got := slices.IndexFunc(e.Notes, func(n note) bool { return n.Misquoted }); got != 2 {
		t.Errorf("the first doubted note is number %d of %+v", got, e.Notes)
	}
}

func TestTheAxisHoldsEveryTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		play := verdict.Play{Status: verdict.Pass, Turns: []store.Turn{{LatencyMS: rapid.Int64Range(0, 400_000).Draw(t, "ms")}}}
		p := plotLatency(&verdict.Results{Cards: []verdict.Card{{Runs: []verdict.Play{play}}}, Metrics: []verdict.Metric{{Name: verdict.Latency, Target: 15}}})
		if x := p.Rows[0].Dots[0].X; x < plotLeft || x > plotLeft+plotWidth || len(p.Ticks) > 11 || len(p.Bars) != 1 {
			t.Fatalf("%+v", p)
		}
	})
}
