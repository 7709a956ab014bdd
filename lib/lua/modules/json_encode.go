package modules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// ErrTooLong comes with as much of the document as its limit allows.
var ErrTooLong = errors.New("the JSON is too long")

// Encode returns a compact document of at most limit bytes.
func (c *Codec) Encode(value lua.LValue, limit int) (string, error) {
	return (&encoder{Codec: c, limit: limit}).document(value)
}

// Show returns an indented document for a reader. What JSON has no form for, such
// as a function or a cycle, is named in a string.
func (c *Codec) Show(value lua.LValue, limit int) (string, error) {
	return (&encoder{Codec: c, limit: limit, showing: true}).document(value)
}

// Text returns a string as valid UTF-8.
func (c *Codec) Text(s string) string {
	if !utf8.ValidString(s) {
		c.lose(NotUTF8)
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

type encoder struct {
	*Codec
	out     []byte
	limit   int
	showing bool
	open    []*vm.Table // the tables that are being written
}

func (e *encoder) document(value lua.LValue) (string, error) {
	err := e.value(value)
	if len(e.out) > e.limit {
		return strings.ToValidUTF8(string(e.out[:e.limit]), ""), ErrTooLong
	}
	return string(e.out), err
}

func (e *encoder) value(value lua.LValue) error {
	if len(e.out) > e.limit {
		return ErrTooLong
	}
	switch value := value.(type) {
	case *lua.LNilType:
		e.out = append(e.out, "null"...)
	case lua.LBool:
		e.out = strconv.AppendBool(e.out, bool(value))
	case lua.LNumber:
		if n := float64(value); math.IsNaN(n) || math.IsInf(n, 0) {
			e.lose(NotFinite)
			return e.value(lua.LNil)
		}
		e.out = appendNumber(e.out, float64(value))
	case lua.LString:
		e.quote(string(value))
	case *vm.Table:
		return e.table(value)
	default:
		return e.foreign(value.Type().String(), "a "+value.Type().String())
	}
	return nil
}

func (e *encoder) foreign(name, what string) error {
	if !e.showing {
		return errors.New("JSON has no form for " + what)
	}
	e.quote("<" + name + ">")
	return nil
}

// appendNumber writes the fewest digits that read back as the same number.
func appendNumber(out []byte, n float64) []byte {
	switch size := math.Abs(n); {
	case n == 0: // of either sign
		return append(out, '0')
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(out, n, 'g', -1, 64)
	case size >= 1<<53:
		return strconv.AppendFloat(out, n, 'f', 0, 64)
	}
	return strconv.AppendFloat(out, n, 'f', -1, 64)
}

func (e *encoder) quote(s string) {
	e.out = append(e.out, '"')
	s = e.Text(s)
	for i := 0; i < len(s) && len(e.out) <= e.limit; i++ {
		if b := s[i]; b >= ' ' && b != '"' && b != '\\' {
			e.out = append(e.out, b)
		} else if short := strings.IndexByte("\"\\\n\r\t", b); short >= 0 {
			e.out = append(e.out, '\\', `"\nrt`[short])
		} else {
			e.out = fmt.Appendf(e.out, `\u%04x`, b)
		}
	}
	e.out = append(e.out, '"')
}

func (e *encoder) table(t *vm.Table) error {
	if slices.Contains(e.open, t) {
		return e.foreign("cycle", "a table that holds itself")
	}
	if len(e.open) == maxDepth {
		return errTooDeep
	}
	if items, ok := asArray(t); ok {
		return e.sequence(t, "[]", len(items), func(i int) error { return e.value(items[i]) })
	}
	members, err := e.members(t)
	if err != nil {
		return err
	}
	return e.sequence(t, "{}", len(members), func(i int) error {
		e.quote(members[i].name)
		if e.out = append(e.out, ':'); e.showing {
			e.out = append(e.out, ' ')
		}
		return e.value(t.Get(members[i].key))
	})
}

// sequence writes the parts of a table between brackets.
func (e *encoder) sequence(t *vm.Table, brackets string, count int, part func(i int) error) error {
	e.out, e.open = append(e.out, brackets[0]), append(e.open, t)
	for i := range count {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.indent()
		if err := part(i); err != nil {
			return err
		}
	}
	if e.open = e.open[:len(e.open)-1]; count > 0 {
		e.indent()
	}
	e.out = append(e.out, brackets[1])
	return nil
}

func (e *encoder) indent() {
	if e.showing {
		e.out = append(append(e.out, '\n'), strings.Repeat("  ", len(e.open))...)
	}
}

// asArray returns the items of a table that is a list. One that was made as a
// list may have holes, unless it is long and they are the greater part.
func asArray(t *vm.Table) ([]lua.LValue, bool) {
	const short = 16
	slots, only := t.Slots()
	length, filled := 0, 0
	for i, value := range slots {
		if value != lua.LNil {
			length, filled = i+1, filled+1
		}
	}
	dense := length == filled || !t.WasSparse() && length <= max(2*filled, short)
	return slots[:length], only && dense && (length > 0 || !t.IsRecord())
}

type member struct {
	name string
	key  lua.LValue
}

// members returns the keys of an object: numbers by value, then the rest by name.
func (e *encoder) members(t *vm.Table) ([]member, error) {
	var members []member
	for key := range t.All() {
		name, err := e.name(key)
		if err != nil {
			return nil, err
		}
		if key.Type() != lua.LTString && t.Field(name) != lua.LNil {
			if !e.showing {
				return nil, fmt.Errorf("the keys %s and %q would have the same name in JSON", name, name)
			}
			name = "[" + name + "]"
		}
		members = append(members, member{name, key})
	}
	rank := func(m member) lua.LNumber {
		if n, ok := m.key.(lua.LNumber); ok {
			return n
		}
		return lua.LNumber(math.Inf(1))
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.name, b.name)) })
	return members, nil
}

func (e *encoder) name(key lua.LValue) (string, error) {
	if n, ok := key.(lua.LNumber); ok {
		return string(appendNumber(nil, float64(n))), nil
	}
	if kind := key.Type(); kind != lua.LTString && kind != lua.LTBool && !e.showing {
		return "", fmt.Errorf("JSON has no form for a key that is a %s", kind)
	}
	return key.String(), nil
}
