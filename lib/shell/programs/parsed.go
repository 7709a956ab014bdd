package programs

import "lua-agent-builder/lib/shell"

import "slices"

// Parsed is a program's arguments, for a caller that has rules about them.
type Parsed struct {
	Operands []shell.Word
	found    options
}

// Parse reads arguments as GNU programs do. valued lists the options that take a value.
func Parse(args []shell.Word, valued string) Parsed {
	found, operands, after := anywhere(args, valued)
	return Parsed{slices.Concat(operands, after), found}
}

// Has reports whether one of the listed options is there.
func (p Parsed) Has(names string) bool { return p.found.has(names) }

// Values returns each value of the listed options.
func (p Parsed) Values(names string) []shell.Word { return p.found.all(names) }

// ValuesBut returns the value of each option that has one and is not listed.
func (p Parsed) ValuesBut(names string) (values []shell.Word) {
	for _, o := range p.found {
		if !o.value.Is("") && !listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}
