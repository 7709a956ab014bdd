package modules

import (
	"cmp"
	"errors"
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

const cjsonDigits = 14

// A cjson is the settings of one instance of lua-cjson's interface, with OpenResty's additions.
type cjson struct {
	arrayMetatable, emptyArrayMetatable *vm.Table
	// precision is the digits of a fraction, or 0 until the script sets it.
	precision                                  int
	emptyAsObject, escapeSlash, sparseAsObject bool
}

// cjsonModule makes an instance. A safe one returns nil and a message instead of raising an error.
func cjsonModule(safe bool) *vm.Table {
	j := &cjson{arrayMetatable: vm.Record(), emptyArrayMetatable: vm.Record(), emptyAsObject: true, escapeSlash: true}
	convert := func(do func(vm.Call) (lua.LValue, error)) vm.Func {
		return func(c vm.Call) int {
			value, err := do(c)
			if err != nil && safe {
				return c.Return(lua.LNil, lua.LString(err.Error()))
			}
			return checked(c)(value, err)
		}
	}
	return vm.Funcs{
		"decode": convert(j.decode),
		"encode": convert(j.encode),
		"new":    func(c vm.Call) int { return c.Return(cjsonModule(safe)) },

		"encode_empty_table_as_object": setting(&j.emptyAsObject),
		"encode_escape_forward_slash":  setting(&j.escapeSlash),
		"encode_sparse_array":          setting(&j.sparseAsObject),
		"encode_number_precision":      j.setPrecision,

		// These two change nothing: there is no buffer to keep, and a decoded array always stays one.
		"encode_keep_buffer":         setting(new(true)),
		"decode_array_with_array_mt": setting(new(true)),
	}.Table().
		SetField("null", Null).
		SetField("empty_array", vm.List()).
		SetField("array_mt", j.arrayMetatable).
		SetField("empty_array_mt", j.emptyArrayMetatable)
}

func setting(value *bool) vm.Func {
	return func(c vm.Call) int {
		if c.Has(1) {
			*value = c.Arg(1) != lua.LFalse && c.Arg(1) != lua.LString("off")
		}
		return c.Return(lua.LBool(*value))
	}
}

func (j *cjson) setPrecision(c vm.Call) int {
	digits := c.OptInt(1, cmp.Or(j.precision, cjsonDigits))
	if digits < 1 || digits > 17 {
		c.BadArg(1, "expected integer between 1 and 17")
	}
	j.precision = digits
	return c.ReturnInt(digits)
}

func (*cjson) decode(c vm.Call) (lua.LValue, error) {
	document, ok := c.ToString(c.Any(1))
	if !ok {
		return nil, errors.New("bad argument #1 to 'decode' (string expected, got " + c.Arg(1).Type().String() + ")")
	}
	d := jsonDecoderOf(c)
	d.keepsNull = true
	return d.json(document)
}

func (j *cjson) encode(c vm.Call) (lua.LValue, error) {
	document, err := (&encoder{c: c, limit: vm.MaxString, cjson: j}).document(c.Any(1))
	return lua.LString(document), err
}

// appendNumber writes a whole number in full, where lua-cjson would round it too.
func (j *cjson) appendNumber(c vm.Call, out []byte, n float64) []byte {
	c.NoteDigits(n)
	if n == math.Trunc(n) && math.Abs(n) <= number.MaxWhole {
		return number.Append(out, n)
	}
	numeral := strconv.FormatFloat(n, 'g', cmp.Or(j.precision, cjsonDigits), 64)
	if written, _ := number.Parse(numeral); written != n && j.precision == 0 {
		c.Note("cjson.encode rounded a number to 14 digits, as lua-cjson does. vulcan.json.encode keeps them all.")
	}
	return append(out, numeral...)
}

// arrayLength returns how many items a table is written with, or -1 if it is an object.
func (j *cjson) arrayLength(t *vm.Table) (int, error) {
	if t.Metatable == j.arrayMetatable {
		return t.Len(), nil
	}
	var length, count lua.LNumber
	for key := range t.All() {
		n, ok := key.(lua.LNumber)
		if !ok || n < 1 || float64(n) != math.Trunc(float64(n)) {
			return -1, nil
		}
		length, count = max(length, n), count+1
	}
	isSparse := length > max(2*count, 10)
	switch shape := t.Shape(); {
	case isSparse && !j.sparseAsObject:
		return 0, errors.New("cannot serialise table: excessively sparse array; see encode_sparse_array")
	case count == 0 && t.Metatable == j.emptyArrayMetatable:
	case isSparse, count == 0 && (shape == vm.RecordShape || shape == vm.AnyShape && j.emptyAsObject):
		return -1, nil
	}
	return int(length), nil
}
