package vm

import (
	"math"
	"slices"

	"lua-agent-builder/lib/lua/number"
)

// The notes of the machine itself.
const (
	// Inexact is the note on a whole number that a float may not hold.
	Inexact = `A whole number of 2^53 or more was used, so its last digits may be wrong. require("bigint") is exact.`
	envNote = "_ENV is an ordinary variable in this dialect, so the globals did not change. Use setfenv."
	keyNote = "A bigint was a table's key, where an equal bigint does not find it. Use tostring(n) as the key."
)

// Note records that a result may not be what the script means, where the dialect allows no error.
func (m *Machine) Note(sentence string) {
	if !slices.Contains(m.Notes, sentence) {
		m.Notes = append(m.Notes, sentence)
	}
}

// Note adds to the machine's notes.
func (c Call) Note(sentence string) { c.machine().Note(sentence) }

// NoteDigits notes a number that becomes text, if it may be a rounded ID or count.
// From 1e21 on it is taken for a measurement, as in JavaScript.
func (c Call) NoteDigits(n float64) {
	if size := math.Abs(n); size >= number.MaxWhole && size < 1e21 {
		c.Note(Inexact)
	}
}

// NoteInexact notes a number whose last digits decide a result, if it may have been rounded.
func (c Call) NoteInexact(n float64) {
	if math.Abs(n) >= number.MaxWhole && !math.IsInf(n, 0) {
		c.Note(Inexact)
	}
}

// NeedExact raises an error if an operand of something is past 2^53, where it may
// have been rounded. 2^53 itself is exact, but is also what 2^53+1 is rounded to.
func (c Call) NeedExact(what string, n float64) {
	if size := math.Abs(n); size > number.MaxWhole && !math.IsInf(n, 0) {
		c.Fail(`%s of %s would not be exact: numbers are 64-bit floats, which lose digits past 2^53; `+
			`use require("bigint")`, what, number.Format(n))
	}
	c.NoteInexact(n)
}
