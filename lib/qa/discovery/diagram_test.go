package discovery

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func shop(t *testing.T) *Model {
	t.Helper()
	model := new(Model)
	data, err := os.ReadFile("testdata/shop.json") // test/e2e holds it to what lua-cli compiles
	if err := errors.Join(err, json.Unmarshal(data, model)); err != nil {
		t.Fatal(err)
	}
	return model
}

type picture struct {
	Width  int `xml:"width,attr"`
	Height int `xml:"height,attr"`
	Rects  []struct {
		X int `xml:"x,attr"`
		Y int `xml:"y,attr"`
		W int `xml:"width,attr"`
		H int `xml:"height,attr"`
	} `xml:"rect"`
	Texts []string `xml:"text"`
}

func readSVG(t *testing.T, d Diagram) (p picture) {
	t.Helper()
	if err := xml.Unmarshal([]byte(d.SVG), &p); err != nil {
		t.Fatalf("%s: %v", d.File, err)
	}
	return p
}

func TestOutline(t *testing.T) {
	const golden = "testdata/shop.txt"
	got := Outline(shop(t))
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Error(err, diff)
	}
}

func TestBoxesStayApartAndInsideThePicture(t *testing.T) {
	model := shop(t)
	nested := model.Workflows[0]
	nested.Steps = []Step{{Kind: StepParallel, Arms: []Arm{{Steps: model.Workflows[0].Steps}, {Steps: model.Workflows[1].Steps}}}}
	model.Workflows = append(model.Workflows, nested)
	for _, d := range Diagrams(model, nil) {
		p := readSVG(t, d)
		boxes := p.Rects[1:] // after the background
		for i, a := range boxes {
			if a.X < 0 || a.Y < 0 || a.X+a.W > p.Width-2*margin || a.Y+a.H > p.Height-2*margin {
				t.Errorf("%s: %v leaves the picture", d.File, a)
			}
			for _, b := range boxes[:i] {
				if a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H {
					t.Errorf("%s: %v overlaps %v", d.File, a, b)
				}
			}
		}
	}
}

func TestStepsThatNoTestReachedAreMarked(t *testing.T) {
	refund := Diagrams(shop(t), map[string][]string{"refund": {"assess", "review", "pay", "decline"}})[3]
	want := []string{
		"refund", "likely side effect", "assess", "First that holds", "assess.amount > 100", "flag", "no test reached this", "otherwise",
		"review", "approval: Refund this", "order?", "First that holds", "review.approved = true", "pay", "side effect", "otherwise", "decline", "End",
	}
	if diff := cmp.Diff(want, readSVG(t, refund).Texts); diff != "" {
		t.Error(diff)
	}
}

func TestNamesStayText(t *testing.T) {
	model := &Model{Agent: Agent{Name: "\"><b>\x1b[2J\x00&"}}
	if diff := cmp.Diff([]string{"User's message", `"><b> [2J &`, "agent", "Reply"}, readSVG(t, Diagrams(model, nil)[0]).Texts); diff != "" {
		t.Error(diff)
	}
	if outline := Outline(model); strings.ContainsAny(outline, "\x1b\x00") {
		t.Errorf("the outline holds a control character: %q", outline)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":                        nil,
		"one two":                 {"one", "two"},
		"ab cde f":                {"ab cde", "f"},
		"unbreakable":             {"unbrea", "kable"},
		"注文を探す":                   {"注文を", "探す"},
		"one two three four five": {"one", "two", "three…"},
	} {
		if diff := cmp.Diff(want, wrap(text, 6)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}
