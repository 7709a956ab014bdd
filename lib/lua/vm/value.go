package vm

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
)

// IsNil is a faster value == lua.LNil.
func IsNil(value lua.LValue) bool {
	_, ok := value.(*lua.LNilType)
	return ok
}

// A Userdata makes the struct that embeds it a Lua value.
type Userdata struct{ Metatable *Table }

func (u *Userdata) String() string { return fmt.Sprintf("userdata: %p", u) }

// Type makes it a Lua value.
func (*Userdata) Type() lua.LValueType { return lua.LTUserData }

func (u *Userdata) metatable() *Table { return u.Metatable }

// IsBigNumber tells whether a value is a userdata that formats itself as a whole number.
func IsBigNumber(value lua.LValue) bool {
	_, formats := value.(fmt.Formatter)
	return formats && value.Type() == lua.LTUserData
}

// ToNumber converts a number or a numeral.
func (c Call) ToNumber(value lua.LValue) (float64, bool) {
	switch value := value.(type) {
	case lua.LNumber:
		return float64(value), true
	case lua.LString:
		n, ok := number.Parse(string(value))
		if ok && number.IsRounded(string(value), n) {
			c.Note(Inexact)
		}
		return n, ok
	}
	return 0, false
}

// ToString converts a string or a number.
func (c Call) ToString(value lua.LValue) (string, bool) {
	switch value := value.(type) {
	case lua.LString:
		return string(value), true
	case lua.LNumber:
		c.NoteDigits(float64(value))
		return number.Format(float64(value)), true
	}
	return "", false
}

// Metatable returns a value's metatable, even a protected one, or nil.
func (c Call) Metatable(value lua.LValue) *Table {
	switch value := value.(type) {
	case *Table:
		return value.Metatable
	case lua.LString:
		return c.machine().Strings
	case interface{ metatable() *Table }:
		return value.metatable()
	}
	return nil
}

// Meta returns a field of a value's metatable, or nil.
func (c Call) Meta(value lua.LValue, event string) lua.LValue {
	if metatable := c.Metatable(value); metatable != nil {
		return metatable.Field(event)
	}
	return lua.LNil
}

// Text returns what tostring does.
func (c Call) Text(value lua.LValue) string {
	if text, ok := c.ToString(value); ok {
		return text
	}
	convert := c.Meta(value, "__tostring")
	if IsNil(convert) {
		return value.String()
	}
	text, ok := c.ToString(c.Invoke(convert, value))
	if !ok {
		c.Fail("'__tostring' must return a string")
	}
	return text
}
