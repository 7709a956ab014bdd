// Package vm runs Lua on gopher-lua's virtual machine. That library's loop, call
// frames and closures stay. Its tables, operators, errors and coroutines give
// wrong answers, so this package has its own. It has no standard library.
package vm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
	"lua-agent-builder/lib/lua/syntax"
)

const (
	// MaxString is the length of the longest string. One allocation could
	// otherwise pass the memory cap before anything noticed.
	MaxString = 128 << 20
	// MaxValues is the most values that a function can return at once.
	MaxValues = 1_000_000
	// MaxDepth is how deep calls can nest.
	MaxDepth = 30_000
)

// A Machine is one Lua world. Only one goroutine may use it.
type Machine struct {
	Globals *Table
	// Strings is the metatable of all strings.
	Strings *Table
	// Notes has a sentence on each kind of result that may not be exact.
	Notes []string

	main *lua.LState

	running *Coroutine // nil in the main thread
	nesting int
	started atomic.Int64  // coroutines that have a thread
	idle    []*lua.LState // threads for the next ones
}

// New returns a machine with no globals.
func New() *Machine {
	replaceInstructions()
	const slots = 1 << 14
	main := lua.NewState(lua.Options{
		SkipOpenLibs: true, CallStackSize: MaxDepth,
		RegistrySize: slots / 16, RegistryGrowStep: slots, RegistryMaxSize: 2 * MaxValues,
	})
	m := &Machine{Globals: Record(), Strings: Record(), main: main}
	main.G.Registry.Metatable = &machineValue{machine: m}
	return m
}

// A machineValue leads from any thread to its machine, by way of a table that all threads share.
type machineValue struct {
	Userdata
	machine *Machine
}

func (c Call) machine() *Machine { return c.l.G.Registry.Metatable.(*machineValue).machine }

// Load compiles a chunk. Its first arguments are the locals named by parameters.
func (m *Machine) Load(source, name string, parameters ...string) (*lua.LFunction, error) {
	chunk, err := syntax.Parse(source, parameters...)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	proto, err := compile.Chunk(chunk, name)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	if chunk.HasRoundedNumeral {
		m.Note(Inexact)
	}
	if chunk.ExpectsEnv && !strings.Contains(source, "setfenv") { // which a portable module calls as well
		m.Note(envNote)
	}
	function := &lua.LFunction{Proto: proto}
	SetEnvironment(function, m.Globals)
	return function, nil
}

// Run does some work in the main thread. If that raises an error, it returns
// what the handler makes of it, and otherwise nil.
func (m *Machine) Run(work, handler Func) lua.LValue {
	defer m.main.SetTop(0)
	m.main.Push(hidden(work))
	return Call{m.main}.Protect(hidden(handler))
}

// A Func is a Lua function written in Go. It returns how many results it pushed.
type Func func(Call) int

// Value returns the function as a Lua value.
func (f Func) Value() *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(l *lua.LState) int { return f(Call{l}) }}
}

// Funcs is a library of functions by name.
type Funcs map[string]Func

// Into adds the functions to a table, and returns that.
func (funcs Funcs) Into(t *Table) *Table {
	for _, name := range slices.Sorted(maps.Keys(funcs)) {
		t.SetField(name, funcs[name].Value())
	}
	return t
}

// Table returns a new table of the functions.
func (funcs Funcs) Table() *Table { return funcs.Into(Record()) }

// hiddenMark is the environment of the functions that real Luas do not have,
// and that so must not count as levels of the stack.
var hiddenMark = new(lua.LTable)

func hidden(f Func) *lua.LFunction {
	function := f.Value()
	function.Env = hiddenMark
	return function
}
