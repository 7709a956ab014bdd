package pattern

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFirstMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, subject string
		want             []Span // the match, then its captures
	}{
		{"(%d+)-(%d*)", "a 12-", []Span{{2, 5}, {2, 4}, {5, 5}}},
		{"%f[%w]cat%f[%W]", "concat cat", []Span{{7, 10}}},
		{"[%w-_]+", "é a-b_c", []Span{{3, 8}}},
		{"<(.-)>()", "<a><b>", []Span{{0, 3}, {1, 2}, {3, Position}}},
		{`(["'])a?%1`, `"a' ''`, []Span{{4, 6}, {4, 5}}},
		{"%b()$", "(a) (b(c))", []Span{{4, 10}}},
		{"^b", "ab", nil},
		{"x[", "no match gets as far as the fault", nil},
	} {
		var got []Span
		search := Compile(c.pattern, true).In(c.subject)
		if search.From(0) {
			got = append([]Span{search.Whole}, search.Captures...)
		}
		if diff := cmp.Diff(c.want, got); diff != "" || search.Err != nil {
			t.Errorf("%q in %q: %v (-want +got):\n%s", c.pattern, c.subject, search.Err, diff)
		}
	}
}

func TestFaults(t *testing.T) {
	for pattern, want := range map[string]string{
		"a%":                       "malformed pattern (ends with '%')",
		"[a":                       "malformed pattern (missing ']')",
		"a)":                       "invalid pattern capture",
		"(a%1)":                    "invalid capture index",
		"%fa":                      "missing '[' after '%f' in pattern",
		strings.Repeat("()", 33):   "too many captures",
		strings.Repeat("a?", 1001): "pattern too complex (the limit is 1000 repetitions)",
	} {
		if search := Compile(pattern, true).In("a"); search.From(0) || search.Err == nil || search.Err.Error() != want {
			t.Errorf("%.20q: got %v, want %s", pattern, search.Err, want)
		}
	}
}
