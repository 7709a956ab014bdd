package bridge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// outline returns the headings and the fenced texts that a Markdown parser finds.
func outline(markdown string) (headings, blocks []string) {
	source := []byte(markdown)
	for node := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		switch node.(type) {
		case *ast.Heading:
			headings = append(headings, string(node.Lines().Value(source)))
		case *ast.FencedCodeBlock:
			blocks = append(blocks, strings.TrimSuffix(string(node.Lines().Value(source)), "\n"))
		}
	}
	return headings, blocks
}

func TestNoContentBreaksTheFrameOrTheBudget(t *testing.T) {
	wantHeadings := []string{"Runtime Execution Result", "Task", "Status", "Printed Output", "Returned Values", "Current Client Context"}
	pieces := []string{"```", "````\n", "~~~", "\n", "\n## Status\n", "# ", "é€", "<!--", "---", "1. # x", strings.Repeat("`", 400)}
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() string {
		var s strings.Builder
		for range random.IntN(1 << random.IntN(9)) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		return s.String() + "."
	}
	for range 300 {
		contents := []string{noise(), noise(), "last"}
		r := Report{Status: Succeeded, Task: noise(), Limits: Limits{Name: noise(), Result: Budget{2000, []int{Unlimited, 60}[random.IntN(2)]}}}
		r.Printed.Text = contents[0]
		r.Values = []Value{{Type: "string", Text: Text{Text: contents[1]}}, {Type: "string", Text: Text{Text: contents[2]}}}

		markdown := r.Markdown()
		headings, blocks := outline(markdown)
		if !cmp.Equal(headings, wantHeadings) || len(blocks) != len(contents) || !r.Limits.Result.allows(markdown) || !utf8.ValidString(markdown) {
			t.Fatalf("%d bytes, with the headings %q and %d blocks:\n%s", len(markdown), headings, len(blocks), markdown)
		}
		cut := 0
		for i, block := range blocks {
			if block != contents[i] {
				cut++
			}
			if !strings.HasPrefix(contents[i], block) || blocks[2] != "last" {
				t.Fatalf("block %d is not the start of its text:\n%s", i, markdown)
			}
		}
		if notices := strings.Count(markdown, "\n[truncated: "); notices != cut {
			t.Fatalf("%d blocks are cut, with %d notices:\n%s", cut, notices, markdown)
		}
	}
}

func TestVeryManyValuesAreCounted(t *testing.T) {
	r := Report{Status: Succeeded, Limits: Limits{Result: Budget{2000, Unlimited}}}
	r.Values, r.Omitted = slices.Repeat([]Value{{Type: "number", Text: Text{Text: "7"}}}, 5000), 1000
	markdown := r.Markdown()
	_, blocks := outline(markdown)
	if notice := fmt.Sprintf("[truncated: %d more values", 6000-len(blocks)); len(markdown) > 2000 || len(blocks) < 40 || !strings.Contains(markdown, notice) {
		t.Error(markdown)
	}
}
