package stdlib

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		spec string
		n    float64
		want string
	}{
		{"05d", -42.9, "-0042"}, {"+.3d", 7, "+007"}, {"-4d", 1, "1   "}, {".0d", 0, ""}, {"#06X", 255, "0X00FF"},
		{"#o", 8, "010"}, {"x", -1, "ffffffffffffffff"},
		{"08.2f", -1.005, "-0001.00"}, {"#.0f", 2.5, "2."}, {"E", 1234.5, "1.234500E+03"}, {"05f", math.Inf(1), "  inf"},
		{"g", 1234567.891, "1.23457e+06"}, {"g", 100000, "100000"}, {"#.3g", 1, "1.00"}, {"a", 0.5, "0x1p-1"},
	} {
		spec, rest, err := parseSpec(c.spec + "!")
		got := spec.appendFloat(nil, c.n)
		if strings.ContainsAny(c.spec, "doxX") {
			got, _ = spec.appendInt(nil, c.n)
		}
		if string(got) != c.want || rest != "!" || err != nil {
			t.Errorf("%%%s of %v: got %q, %q and %v, want %q", c.spec, c.n, got, rest, err, c.want)
		}
	}
}

func TestTime(t *testing.T) {
	const want = "Fri Jan  1 00:05:09 2021|001 00 00 2020-53 5|12:05:09 AM|Monday %Q % %"
	if got := strftime("%c|%j %U %W %G-%V %u|%r|Monday %Q %% %", time.Date(2021, 1, 1, 0, 5, 9, 0, time.UTC)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
