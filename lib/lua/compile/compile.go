// Package compile turns a syntax tree into code for gopher-lua's virtual machine.
//
// gopher-lua's own compiler miscomputes assignments, constructors and jumps. Two
// rules avoid all of that:
//
//   - A value is computed in a fresh register, above every live one, and only
//     then stored. So a, b = b, a swaps.
//   - No upvalue is left open, since the machine closes them all at any error. A
//     closure copies the variables that never change; a variable that it shares
//     lives in a box, and the closure copies that.
//
// The code needs the instructions of the package vm.
package compile

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// The instructions that gopher-lua lacks, under opcodes that are otherwise unused here.
const (
	NewBox = lua.OP_LOADNIL  // R(A) = a box with R(A)
	GetBox = lua.OP_TESTSET  // R(A) = what the box R(B) holds
	SetBox = lua.OP_SETUPVAL // the box R(A) now holds R(B)
	// CallFunction is OP_CALL for a callee that is known to be a function.
	CallFunction = lua.OP_MOVEN
	// Extended is like OP_ADD, for the operator in the next word of code.
	Extended = lua.OP_NOP
)

// The operators of Extended.
const (
	FloorDivide = lua.OP_NOP + 1 + iota
	ExactModulo // % in a chunk that expects integers
	And
	Or
	Xor
	Not
	ShiftLeft
	ShiftRight
)

// The limits of the instruction format.
const (
	maxRegisters = 250
	maxUpvalues  = 255
	maxWide      = 1<<18 - 1   // the largest Bx operand
	MaxJump      = maxWide / 2 // also the bias of a jump's distance
	ConstantBit  = 256         // marks an operand as a constant's index
	all          = -1          // as a count of values: as many as there are
)

// Chunk compiles a parsed chunk. The name stands before the line in messages.
func Chunk(chunk *syntax.Chunk, name string) (proto *lua.FunctionProto, err error) {
	defer syntax.Recover(&err)
	return newFunction(name, chunk.ExpectsIntegers).compile(&chunk.Function), nil
}

// A function is the state of compiling one.
type function struct {
	proto           *lua.FunctionProto
	sites           sites
	line            int
	expectsIntegers bool

	free      int // the first register that holds nothing
	registers map[*syntax.Variable]int
	upvalues  []*syntax.Variable

	// constants has the index of each constant. Numbers are keyed by their bits, as 0 == -0.
	constants map[constantKey]int

	breaks []int
	labels map[*syntax.Label]int
	gotos  map[int]*syntax.Label
}

type constantKey struct {
	value lua.LValue
	bits  uint64
}

func newFunction(chunk string, expectsIntegers bool) *function {
	f := &function{
		expectsIntegers: expectsIntegers,

		proto:     &lua.FunctionProto{SourceName: chunk},
		sites:     sites{},
		registers: map[*syntax.Variable]int{},
		constants: map[constantKey]int{},
		labels:    map[*syntax.Label]int{},
		gotos:     map[int]*syntax.Label{},
	}
	f.proto.Constants = []lua.LValue{f.sites}
	return f
}

func (f *function) compile(source *syntax.Function) *lua.FunctionProto {
	f.line = max(source.Line, 1)
	f.declare(source.Parameters, f.reserve(len(source.Parameters)))
	f.block(source.Body)
	f.emit(lua.OP_RETURN, 0, 1, 0)
	for jump, label := range f.gotos {
		f.patch(jump, f.labels[label])
	}

	p := f.proto
	p.LineDefined, p.LastLineDefined = source.Line, source.LastLine
	p.NumParameters, p.NumUpvalues = uint8(len(source.Parameters)), uint8(len(f.upvalues))
	if source.Variadic {
		p.IsVarArg = lua.VarArgIsVarArg
	}
	return p
}

func (f *function) limit(what string, count, most int) {
	if count > most {
		message := fmt.Sprintf("function needs more than %d %s: split it up", most, what)
		panic(&syntax.Error{Line: f.line, Message: message})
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
		f.constants[key] = index
		f.proto.Constants = append(f.proto.Constants, value)
	}
	return index
}

func (f *function) next() int { return len(f.proto.Code) }

// emit adds an instruction, and returns its index.
func (f *function) emit(op, a, b, c int) int { return f.emitWide(op, a, c<<9|b) }

func (f *function) emitWide(op, a, bx int) int { return f.emitWord(op<<26 | a<<18 | bx) }

func (f *function) emitWord(word int) int {
	f.proto.Code = append(f.proto.Code, uint32(word))
	f.proto.DbgSourcePositions = append(f.proto.DbgSourcePositions, f.line)
	return f.next() - 1
}

// jump adds a jump that is still to be patched.
func (f *function) jump() int { return f.emit(lua.OP_JMP, 0, 0, 0) }

func (f *function) patch(jump, target int) {
	distance := target - jump - 1
	f.limit("instructions in one loop or branch", max(distance, -distance), MaxJump)
	f.proto.Code[jump] |= uint32(distance + MaxJump)
}

// patchHere points jumps at the next instruction.
func (f *function) patchHere(jumps ...int) {
	for _, jump := range jumps {
		f.patch(jump, f.next())
	}
}
