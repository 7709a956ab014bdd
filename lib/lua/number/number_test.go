package number

import (
	"math"
	"testing"
)

func TestFormat(t *testing.T) {
	for want, n := range map[string]float64{
		"1234567.89": 1234567.89, "0.3": 0.30000000000000004, "100000000000000": 1e14, "99999999999999": 1e14 - 1,
		"-9007199254740992": -1 << 53, "9.007199254741e+15": 1<<53 + 2, "1e+15": 1e15 + 0.5,
		"1e-05": 1e-5, "-0": math.Copysign(0, -1), "0": 0, "-inf": math.Inf(-1), "nan": math.NaN(),
	} {
		if got := Format(n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]float64{
		"010": 10, "1e3": 1000, "\t10\r": 10, "-0x1F": -31, "0x.8p1": 1, "5.": 5, "12345678901234567890": 12345678901234567890,
	} {
		if got, ok := Parse(text); !ok || got != want {
			t.Errorf("%q: got %v, %v, want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", " ", "1_000", "1,5", "0x", "1e", "1 2", "--1", "1\x00"} {
		if got, ok := Parse(text); ok {
			t.Errorf("%q: got %v, want no number", text, got)
		}
	}
}

func TestFunctionsGiveTheNearestFloat(t *testing.T) {
	for i, c := range []struct{ got, want float64 }{
		{Pow(10, -5), 1e-5}, {Pow(10, 308), 1e308}, {Pow(27, 1.0/3), 3}, {Pow(-2, 3), -8},
		{Log10(1000), 3}, {LogBase(125, 5), 3}, {Exp(1), math.E}, {Log(math.E), 1},
		{Sin(math.Pi), 1.2246467991473532e-16}, {Acos(-1), math.Pi}, {Atan2(1, 1), math.Pi / 4},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}
