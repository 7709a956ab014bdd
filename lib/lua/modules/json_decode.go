package modules

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/gjson"
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

// maxDepth is how deep tables can nest in either direction.
const maxDepth = 200

var errTooDeep = fmt.Errorf("tables nest more than %d deep", maxDepth)

const roundedNote = `A whole number in the data was rounded, since it is beyond 2^53. ` +
	`Pass such an ID as a string, or decode the text with {big = "string"}.`

// JSON returns a library whose objects have nil for a null, and whose encoder drops nothing.
func JSON() *vm.Table {
	return vm.Funcs{
		"decode": func(c vm.Call) int { return checked(c)(jsonDecoderOf(c).json(c.String(1))) },
		"encode": func(c vm.Call) int {
			document, err := EncodeJSON(c, c.Arg(1), vm.MaxString)
			return checked(c)(lua.LString(document), err)
		},
	}.Table().SetField("null", Null)
}

// checked makes a function that returns a result, or raises its error.
func checked(c vm.Call) func(lua.LValue, error) int {
	return func(value lua.LValue, err error) int {
		c.Check(err)
		return c.Return(value)
	}
}

// DecodeJSON returns the value of a document. A null is Null in an array, and nil elsewhere.
func DecodeJSON(c vm.Call, document string) (lua.LValue, error) { return decoder{c: c}.json(document) }

type decoder struct {
	c vm.Call
	// big is what a whole number beyond 2^53 becomes: "string", "bigint", or else the nearest float.
	big string
	// keepsNull makes every null a Null.
	keepsNull bool
}

func decoderOf(c vm.Call, options *vm.Table) decoder {
	switch big := options.Field("big"); big {
	case lua.LString("string"), lua.LString("bigint"):
		return decoder{c: c, big: big.String()}
	case lua.LNil:
	default:
		c.BadArg(2, `big must be "string" or "bigint"`)
	}
	return decoder{c: c}
}

// jsonDecoderOf ignores a second argument that is no table, such as the other result of gsub or assert.
func jsonDecoderOf(c vm.Call) decoder {
	if vm.AsTable(c.Arg(2)) == nil {
		return decoder{c: c}
	}
	return decoderOf(c, options(c, "big"))
}

func (d decoder) json(document string) (lua.LValue, error) {
	document = WithoutMark(document)
	if raw := []byte(document); !json.Valid(raw) {
		err := json.Unmarshal(raw, new(json.RawMessage))
		if invalid, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("%w, at byte %d", err, invalid.Offset)
		}
		return nil, fmt.Errorf("invalid JSON: %w", err)
	}
	value, err := d.value(gjson.Parse(document), 0)
	if value == Null && !d.keepsNull {
		return lua.LNil, nil
	}
	return value, err
}

func (d decoder) value(node gjson.Result, depth int) (lua.LValue, error) {
	switch node.Type {
	case gjson.Null:
		return Null, nil
	case gjson.True, gjson.False:
		return lua.LBool(node.Bool()), nil
	case gjson.String:
		return lua.LString(node.Str), nil
	case gjson.Number:
		return d.number(node.Raw, node.Num)
	}
	if depth == maxDepth {
		return nil, errTooDeep
	}
	t, count := vm.List(), 0
	if node.IsObject() {
		t = vm.Record()
	}
	for key, child := range node.ForEach {
		switch value, err := d.value(child, depth+1); {
		case err != nil:
			return nil, err
		case t.Shape() == vm.ListShape:
			count++
			t.SetAt(count, value)
		case value == Null && !d.keepsNull:
			t.SetNull(key.Str)
		default:
			t.SetField(key.Str, value)
		}
	}
	return t, nil
}

// number returns the value of a decimal numeral, given its nearest float.
func (d decoder) number(numeral string, n float64) (lua.LValue, error) {
	isBig := math.Abs(n) >= number.MaxWhole && !strings.ContainsAny(numeral, ".eE")
	switch {
	case isBig && d.big == "string":
		return lua.LString(numeral), nil
	case isBig && d.big == "bigint":
		return newBigint(d.c, parseWhole(d.c, numeral, 10)), nil
	case math.IsInf(n, 0):
		return nil, fmt.Errorf("the number %.40s is too large", numeral)
	case number.IsRounded(numeral, n):
		d.c.Note(roundedNote)
	}
	return lua.LNumber(n), nil
}
