// Package number converts between Lua numbers and text, and computes the
// functions for which Go's math package is a digit off from C's.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Space holds the characters that C's isspace accepts.
const Space = " \t\n\v\f\r"

// MaxLength is room for any number as text.
const MaxLength = 24

// Format returns n as Lua prints it, which is C's %.14g.
func Format(n float64) string {
	var buffer [MaxLength]byte
	return string(Append(buffer[:0], n))
}

// Append appends n as Lua prints it.
func Append(text []byte, n float64) []byte {
	switch {
	case n != 0 && math.Abs(n) < 1e14 && n == math.Trunc(n):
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
