// Package modules converts between Lua values and JSON. What a conversion cannot
// keep exactly is either an error or a loss that it reports.
package modules

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// maxDepth is how deep tables can nest in either direction.
const maxDepth = 200

var errTooDeep = fmt.Errorf("tables nest more than %d deep", maxDepth)

// The sentences on what a conversion changed.
const (
	Rounded   = "A whole number in JSON was rounded, since it is beyond 2^53. Pass such an ID as a string."
	NotFinite = "NaN or an infinity was written as null, since JSON has neither."
	NotUTF8   = "Bytes that are not UTF-8 were written as U+FFFD."
)

// A Codec converts values, and collects what was lost on the way.
type Codec struct{ Losses []string }

func (c *Codec) lose(loss string) {
	if !slices.Contains(c.Losses, loss) {
		c.Losses = append(c.Losses, loss)
	}
}

// Decode returns the value of a document. A null is nil.
func (c *Codec) Decode(document string) (lua.LValue, error) {
	document = strings.TrimPrefix(document, "\uFEFF")
	if raw := []byte(document); !json.Valid(raw) {
		err := json.Unmarshal(raw, new(json.RawMessage))
		if fault := (*json.SyntaxError)(nil); errors.As(err, &fault) {
			err = fmt.Errorf("%w, at byte %d", err, fault.Offset)
		}
		return nil, fmt.Errorf("invalid JSON: %w", err)
	}
	return c.decode(gjson.Parse(document), 0)
}

func (c *Codec) decode(node gjson.Result, depth int) (lua.LValue, error) {
	switch node.Type {
	case gjson.Null:
		return lua.LNil, nil
	case gjson.True, gjson.False:
		return lua.LBool(node.Bool()), nil
	case gjson.String:
		return lua.LString(node.Str), nil
	case gjson.Number:
		return c.decodeNumber(node)
	}
	if depth == maxDepth {
		return nil, errTooDeep
	}
	var record *vm.Table
	var items []lua.LValue
	if node.IsObject() {
		record = vm.Record()
	}
	for key, child := range node.ForEach {
		switch value, err := c.decode(child, depth+1); {
		case err != nil:
			return nil, err
		case record != nil:
			record.SetField(key.Str, value)
		default:
			items = append(items, value)
		}
	}
	if record == nil {
		return vm.List(items...), nil
	}
	return record, nil
}

func (c *Codec) decodeNumber(node gjson.Result) (lua.LValue, error) {
	if math.IsInf(node.Num, 0) {
		return nil, fmt.Errorf("the number %.40s is too large", node.Raw)
	}
	if math.Abs(node.Num) >= 1<<53 && !strings.ContainsAny(node.Raw, ".eE") && strconv.FormatFloat(node.Num, 'f', 0, 64) != node.Raw {
		c.lose(Rounded)
	}
	return lua.LNumber(node.Num), nil
}
