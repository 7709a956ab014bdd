package compile

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// An Action is what an instruction attempts, in the words of an error message.
type Action string

// The actions that can fail for the type of an operand.
const (
	Indexing   Action = "index"
	Calling    Action = "call"
	Arithmetic Action = "perform arithmetic on"
	Bitwise    Action = "perform bitwise operation on"
	Joining    Action = "concatenate"
	Measuring  Action = "get length of"
)

// A Site is what an error message needs to know of an instruction.
type Site struct {
	Chunk    string
	Line     int
	Action   Action
	Operands []Operand
}

// An Operand is a value that an instruction works on.
type Operand struct {
	// Kind is local, upvalue, global, field or method, or empty for a value without a name.
	Kind, Name string
}

// Describe names the operand, given its value, as Lua's messages do.
func (o Operand) Describe(value lua.LValue) string {
	if o.Kind == "" {
		return fmt.Sprintf("a %s value", value.Type())
	}
	return fmt.Sprintf("%s '%s' (a %s value)", o.Kind, o.Name, value.Type())
}

// sites travels with a function as its first constant.
type sites map[int]Site

func (sites) String() string       { return "sites" }
func (sites) Type() lua.LValueType { return lua.LTUserData }

// SiteAt returns the site of an instruction.
func SiteAt(proto *lua.FunctionProto, pc int) Site {
	site := proto.Constants[0].(sites)[pc]
	site.Chunk, site.Line = proto.SourceName, proto.DbgSourcePositions[pc]
	return site
}

// attempt notes what the next instruction does.
func (f *function) attempt(line int, action Action, operands ...Operand) {
	f.line = line
	f.sites[f.next()] = Site{Action: action, Operands: operands}
}

// named describes an expression.
func (f *function) named(e syntax.Expr) (o Operand) {
	switch e := e.(type) {
	case *syntax.Paren:
		return f.named(e.Inner)
	case *syntax.Global:
		o.Kind, o.Name = "global", e.Name
	case *syntax.Local:
		o.Kind, o.Name = "upvalue", e.Variable.Name
		if f.isOwnLocal(e) {
			o.Kind = "local"
		}
	case *syntax.Index:
		o.Kind, o.Name = "field", "?"
		if key, ok := e.Key.(*syntax.String); ok {
			o.Name = key.Value
		}
	}
	return o
}
