// Package number converts between Lua numbers and text, and computes the
// functions for which Go's math package is a digit off from C's.
package number

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Space holds the characters that C's isspace accepts.
const Space = " \t\n\v\f\r"

// MaxWhole is the number up to which a float holds every whole number.
const MaxWhole = 1 << 53

// MaxLength is room for any number as text.
const MaxLength = 24

// Format returns n as Lua 5.1 prints it, which is C's %.14g, but a whole number
// up to MaxWhole in full: two IDs of 16 digits must not become the same text.
func Format(n float64) string {
	var buffer [MaxLength]byte
	return string(Append(buffer[:0], n))
}

// Append appends what Format returns.
func Append(text []byte, n float64) []byte {
	switch {
	case n != 0 && math.Abs(n) <= MaxWhole && n == math.Trunc(n):
		return strconv.AppendInt(text, int64(n), 10)
	case math.IsNaN(n):
		return append(text, "nan"...)
	case math.IsInf(n, 1):
		return append(text, "inf"...)
	case math.IsInf(n, -1):
		return append(text, "-inf"...)
	}
	return strconv.AppendFloat(text, n, 'g', 14, 64)
}

// Parse reads a decimal or hexadecimal numeral with an optional sign and
// surrounding space, as tonumber does.
func Parse(text string) (float64, bool) {
	text = strings.Trim(text, Space)
	if strings.Contains(text, "_") { // Go's digit separator
		return 0, false
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0" // Go requires the exponent of a hexadecimal numeral
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

// IsRounded tells whether a numeral is a whole number that its float, n, does not hold.
func IsRounded(numeral string, n float64) bool {
	if !(math.Abs(n) >= MaxWhole) || math.IsInf(n, 0) {
		return false
	}
	base := 10
	if strings.ContainsAny(numeral, "xX") {
		base = 0
	}
	whole, ok := new(big.Int).SetString(strings.Trim(numeral, Space), base)
	return ok && new(big.Float).SetInt(whole).Cmp(big.NewFloat(n)) != 0
}

// ParseBase reads a whole number in a base from 2 to 36.
func ParseBase(text string, base int) (float64, bool) {
	text = strings.ToLower(strings.Trim(text, Space))
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if base == 16 {
		text = strings.TrimPrefix(text, "0x")
	}
	whole, err := strconv.ParseUint(text, base, 64)
	if negative {
		return -float64(whole), err == nil
	}
	return float64(whole), err == nil
}

// Mod is Lua 5.1's % operator.
func Mod(a, b float64) float64 {
	return a - float64(math.Floor(a/b)*b) // the conversion forbids a fused multiply-add
}

// ExactMod is Lua 5.3's % operator.
func ExactMod(a, b float64) float64 {
	var rest float64
	if x, y := int64(a), int64(b); float64(x) == a && float64(y) == b && y != 0 {
		rest = float64(x % y)
	} else {
		rest = math.Mod(a, b)
	}
	if rest != 0 && (rest < 0) != (b < 0) {
		return rest + b
	}
	return rest
}
