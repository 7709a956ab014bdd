package pattern

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRegexpMatchesAreThoseOfFindAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces ...string) (s string) {
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 5000 {
		source := join("a", "b*", "(a|)", "é?", ".", `\b`, `\B`, "^", "$", "(?m)", "|", `\s*?`, "(?i)A")
		subject := join("a", "ab", "b", " ", "\n", "é", "\xff")
		compiled, err := Regexp(source)
		if err != nil {
			t.Fatal(err)
		}
		var got [][]int
		for search := compiled.In(subject); search.From(0); {
			got = append(got, []int{search.Whole.Start, search.Whole.End})
		}
		if diff := cmp.Diff(regexp.MustCompile(source).FindAllStringIndex(subject, -1), got); diff != "" {
			t.Errorf("%q in %q (-want +got):\n%s", source, subject, diff)
		}
	}
}
