// Package compile turns a syntax tree into code for gopher-lua's virtual machine.
//
// gopher-lua's own compiler miscomputes assignments, constructors and jumps, and
// some of the machine's instructions are wrong. Three rules avoid all of that:
//
//   - A value is computed in a fresh register, above every live one, and only
//     then stored. So a, b = b, a swaps.
//   - No upvalue is left open, since the machine closes them all at any error. A
//     closure copies the variables that never change; a variable that it shares
//     lives in a box, a table of one item, and the closure copies that.
//   - An operator whose instruction is wrong or missing becomes a call of a Go
//     function, which the caller provides.
package compile

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// The operators that have no symbol of their own. The others that become calls
// are named by theirs: # .. * / % ^ // & | ~ << >>.
const (
	Get        = "get"        // (object, key), for a key that is not a string literal
	Set        = "set"        // (object, key, value), likewise
	Fill       = "fill"       // (table, first index, items...)
	Bounds     = "bounds"     // (start, limit, step) of a loop, returned as numbers
	Complement = "complement" // the unary ~
)

// Operators holds the function for each operator that becomes a call.
type Operators map[string]*lua.LFunction

// The limits of the instruction format.
const (
	maxRegisters = 250
	maxUpvalues  = 255
	maxWide      = 1<<18 - 1   // the largest Bx operand
	maxJump      = maxWide / 2 // also the bias of a jump's distance
	constantBit  = 256         // marks an operand as a constant's index
	all          = -1          // as a count of values: as many as there are
)

// Chunk compiles a parsed chunk. The name stands before the line in messages.
func Chunk(chunk *syntax.Function, name string, operators Operators) (proto *lua.FunctionProto, err error) {
	defer syntax.Recover(&err)
	return newFunction(name, operators).compile(chunk), nil
}

// A function is the state of compiling one.
type function struct {
	proto     *lua.FunctionProto
	operators Operators
	sites     *sites
	line      int

	free      int // the first register that holds nothing
	registers map[*syntax.Variable]int
	upvalues  []*syntax.Variable

	// constants has the index of each constant. Numbers are keyed by their bits, as 0 == -0.
	constants map[constantKey]int
	strings   []string // the text of each constant that is a string

	breaks []int
	labels map[*syntax.Label]int
	gotos  map[int]*syntax.Label
}

type constantKey struct {
	value lua.LValue
	bits  uint64
}

func newFunction(chunk string, operators Operators) *function {
	f := &function{
		proto:     &lua.FunctionProto{},
		operators: operators,
		sites:     &sites{chunk: chunk, at: map[int]Site{}},
		registers: map[*syntax.Variable]int{},
		constants: map[constantKey]int{},
		labels:    map[*syntax.Label]int{},
		gotos:     map[int]*syntax.Label{},
	}
	f.constant(f.sites)
	return f
}

func (f *function) compile(source *syntax.Function) *lua.FunctionProto {
	f.line = max(source.Line, 1)
	f.declare(source.Parameters, f.reserve(len(source.Parameters)))
	f.block(source.Body)
	f.emit(lua.OP_RETURN, 0, 1, 0)
	for jump, label := range f.gotos {
		f.aim(jump, f.labels[label])
	}

	p := f.proto
	p.LineDefined, p.LastLineDefined = source.Line, source.LastLine
	p.NumParameters, p.NumUpvalues = uint8(len(source.Parameters)), uint8(len(f.upvalues))
	if source.Variadic {
		p.IsVarArg = lua.VarArgIsVarArg
	}
	// The machine looks names up in a private copy of the constants.
	private := reflect.ValueOf(p).Elem().FieldByName("stringConstants")
	reflect.NewAt(private.Type(), unsafe.Pointer(private.UnsafeAddr())).Elem().Set(reflect.ValueOf(f.strings))
	return p
}

func (f *function) limit(what string, count, most int) {
	if count > most {
		panic(&syntax.Error{Line: f.line, Message: fmt.Sprintf("function needs more than %d %s: split it up", most, what)})
	}
}

// reserve takes registers, and returns the first.
func (f *function) reserve(n int) int {
	f.free += n
	f.limit("registers", f.free, maxRegisters)
	// One is spare, because a tail call drops the last register of its frame.
	f.proto.NumUsedRegisters = max(f.proto.NumUsedRegisters, uint8(f.free+1))
	return f.free - n
}

func (f *function) constant(value lua.LValue) int {
	key := constantKey{value: value}
	if n, ok := value.(lua.LNumber); ok {
		key = constantKey{bits: math.Float64bits(float64(n))}
	}
	index, known := f.constants[key]
	if !known {
		index = len(f.proto.Constants)
		f.limit("constants", index, maxWide)
		text, _ := value.(lua.LString)
		f.constants[key] = index
		f.proto.Constants, f.strings = append(f.proto.Constants, value), append(f.strings, string(text))
	}
	return index
}

func (f *function) next() int { return len(f.proto.Code) }

// emit adds an instruction, and returns its index.
func (f *function) emit(op, a, b, c int) int { return f.emitWide(op, a, c<<9|b) }

func (f *function) emitWide(op, a, bx int) int {
	pc := f.next()
	f.proto.Code = append(f.proto.Code, uint32(op)<<26|uint32(a)<<18|uint32(bx))
	f.proto.DbgSourcePositions = append(f.proto.DbgSourcePositions, pc) // see SiteAt
	f.sites.lines = append(f.sites.lines, f.line)
	return pc
}

// jump adds a jump that is still to be aimed.
func (f *function) jump() int { return f.emit(lua.OP_JMP, 0, 0, 0) }

func (f *function) aim(jump, target int) {
	distance := target - jump - 1
	f.limit("instructions in one loop or branch", max(distance, -distance), maxJump)
	f.proto.Code[jump] |= uint32(distance + maxJump)
}

// land aims jumps at the next instruction.
func (f *function) land(jumps ...int) {
	for _, jump := range jumps {
		f.aim(jump, f.next())
	}
}
