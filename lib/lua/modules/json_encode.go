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

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

// ErrTooLong comes with as much of the document as its limit allows.
var ErrTooLong = errors.New("the JSON is too long")

// NotUTF8 is the note on text that had to be changed.
const NotUTF8 = "Bytes that are not UTF-8 were written as U+FFFD."

const notFiniteNote = "NaN or an infinity was written as null, since JSON has neither."

// EncodeJSON returns a compact document of at most limit bytes.
func EncodeJSON(c vm.Call, value lua.LValue, limit int) (string, error) {
	return (&encoder{c: c, limit: limit}).document(value)
}

// ShowJSON returns an indented document for a reader. What JSON has no form for,
// such as a function or a cycle, is named in a string.
func ShowJSON(c vm.Call, value lua.LValue, limit int) (string, error) {
	return (&encoder{c: c, limit: limit, showing: true}).document(value)
}

// ValidText returns a string as valid UTF-8.
func ValidText(c vm.Call, s string) string {
	if utf8.ValidString(s) {
		return s
	}
	c.Note(NotUTF8)
	return strings.ToValidUTF8(s, "\uFFFD")
}

type encoder struct {
	c       vm.Call
	out     []byte
	limit   int
	showing bool
	cjson   *cjson      // if its conventions apply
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
	case *lua.LNilType, *null:
		e.out = append(e.out, "null"...)
	case lua.LBool:
		e.out = strconv.AppendBool(e.out, bool(value))
	case lua.LNumber:
		return e.number(float64(value))
	case *bigint:
		e.out = value.n.Append(e.out, 10)
	case lua.LString:
		e.quote(string(value))
	case *vm.Table:
		return e.table(value)
	default:
		return e.foreign(value.Type().String(), "a "+value.Type().String())
	}
	return nil
}

func (e *encoder) number(n float64) error {
	switch isFinite := math.Abs(n) <= math.MaxFloat64; {
	case !isFinite && e.cjson != nil:
		return errors.New("cannot serialise number: must not be NaN or Inf")
	case !isFinite:
		e.c.Note(notFiniteNote)
		return e.value(Null)
	case e.cjson != nil:
		e.out = e.cjson.appendNumber(e.c, e.out, n)
	default:
		e.out = appendNumber(e.c, e.out, n)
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
func appendNumber(c vm.Call, out []byte, n float64) []byte {
	switch size := math.Abs(n); {
	case n == 0: // of either sign
		return append(out, '0')
	case !(size <= math.MaxFloat64):
		return number.Append(out, n)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(out, n, 'g', -1, 64)
	case size >= number.MaxWhole: // which looks more exact than it is
		c.NoteDigits(n)
		return strconv.AppendFloat(out, n, 'f', 0, 64)
	}
	return strconv.AppendFloat(out, n, 'f', -1, 64)
}

func (e *encoder) quote(s string) {
	e.out = append(e.out, '"')
	escaped := "\"\\\n\r\t" // a prefix of the letters below
	if e.cjson == nil {
		s = ValidText(e.c, s)
	} else if escaped += "\b\f"; e.cjson.escapeSlash {
		escaped += "/"
	}
	for i := 0; i < len(s) && len(e.out) <= e.limit; i++ {
		if b := s[i]; b >= ' ' && b != '"' && b != '\\' && b != '/' && (b != 0x7f || e.cjson == nil) {
			e.out = append(e.out, b)
		} else if short := strings.IndexByte(escaped, b); short >= 0 {
			e.out = append(e.out, '\\', `"\nrtbf/`[short])
		} else if b == '/' {
			e.out = append(e.out, b)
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
	length, err := e.arrayLength(t)
	if err != nil {
		return err
	} else if length >= 0 {
		return e.sequence(t, "[]", length, func(i int) error { return e.value(t.At(i + 1)) })
	}
	keys := sortedKeys(t)
	return e.sequence(t, "{}", len(keys), func(i int) error {
		name, err := e.name(t, keys[i])
		if err != nil {
			return err
		}
		e.quote(name)
		if e.out = append(e.out, ':'); e.showing {
			e.out = append(e.out, ' ')
		}
		return e.value(t.Get(keys[i]))
	})
}

// arrayLength returns how many items a table is written with, or -1 if it is an object.
func (e *encoder) arrayLength(t *vm.Table) (int, error) {
	if e.cjson != nil {
		return e.cjson.arrayLength(t)
	} else if items, ok := asArray(t); ok {
		return len(items), nil
	}
	return -1, nil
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
	return slots[:length], only && dense && (length > 0 || t.Shape() != vm.RecordShape)
}

// sortedKeys returns the keys of an object: numbers by value, then the rest by name.
func sortedKeys(t *vm.Table) []lua.LValue {
	return slices.SortedFunc(t.Keys(), func(a, b lua.LValue) int {
		x, aIsNumber := a.(lua.LNumber)
		y, bIsNumber := b.(lua.LNumber)
		switch {
		case aIsNumber && bIsNumber:
			return cmp.Compare(x, y)
		case aIsNumber:
			return -1
		case bIsNumber:
			return 1
		}
		return strings.Compare(a.String(), b.String())
	})
}

// name returns what a key of a table is called in JSON.
func (e *encoder) name(t *vm.Table, key lua.LValue) (string, error) {
	var name string
	switch key := key.(type) {
	case lua.LString:
		return string(key), nil
	case lua.LNumber:
		name = string(appendNumber(e.c, nil, float64(key)))
	default:
		if !e.showing && (key.Type() != lua.LTBool || e.cjson != nil) {
			return "", fmt.Errorf("JSON has no form for a key that is a %s", key.Type())
		}
		name = key.String()
	}
	if t.Field(name) == lua.LNil {
		return name, nil
	} else if e.showing {
		return "[" + name + "]", nil
	}
	return "", fmt.Errorf("the keys %s and %q would have the same name in JSON", name, name)
}
