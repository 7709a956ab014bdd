package luacli

import (
	"strings"
	"testing"
)

// A Reading is how a parser splits a line.
type Reading struct {
	Command           string
	Operands, Options []string
}

// RealReadings returns how the installed lua-cli reads each of a JSON list of lines.
func RealReadings(t *testing.T, lines []byte) []*Reading {
	return preload[[]*Reading](t, "readings.cjs", lines)
}

// Reading returns how the call was split. Action words that the table knows
// are dropped from the operands, so they are counted instead.
func (c Call) Reading() (r Reading, actions int) {
	r.Command = c.command.verb
	for _, o := range c.operands {
		r.Operands = append(r.Operands, o.String())
	}
	for _, o := range c.options {
		if len(o.values) == 0 {
			r.Options = append(r.Options, o.long)
		}
		for _, value := range o.values {
			r.Options = append(r.Options, o.long+"="+value.String())
		}
	}
	return r, len(strings.Fields(c.Row.Verb)) - len(strings.Fields(c.command.verb))
}
