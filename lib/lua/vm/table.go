// Package table gives gopher-lua's tables the behaviour of Lua's.
//
// gopher-lua keeps every positive whole key in a slice, so that t[20240115]
// takes 320 MB and makes #t 20240115. Here the slice holds only the keys 1..n
// of which most are in use, and other numbers go to the hash, as in Lua. The
// virtual machine still reads and writes constant string keys by itself; every
// other access has to come through this package.
package vm

import (
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// A Table is a lua.LTable with its fields in view. A test compares the two
// layouts, so an upgrade of gopher-lua that changes them cannot pass.
type Table struct {
	Metatable lua.LValue

	// array holds the keys 1..len(array). Unless it ends in a hole, the key
	// after them is not in dict.
	array   []lua.LValue
	dict    map[lua.LValue]lua.LValue
	strdict map[string]lua.LValue
	// keys holds the keys of both maps in the order of their arrival, removed
	// ones too, and k2i the place of each. Under nil, which is never a key, k2i
	// has the place before which all keys are removed and forgotten.
	keys []lua.LValue
	k2i  map[lua.LValue]int
}

// Of returns the view of a table.
func Of(t *lua.LTable) *Table { return (*Table)(unsafe.Pointer(t)) }

// AsTable returns the view of a value, or nil if it is no table.
func AsTable(value lua.LValue) *Table {
	t, _ := value.(*lua.LTable)
	return Of(t)
}

// Value returns the table as a Lua value.
func (t *Table) Value() *lua.LTable { return (*lua.LTable)(unsafe.Pointer(t)) }

// List returns a table of the items, and keeps their slice.
func List(items ...lua.LValue) *Table { return &Table{Metatable: lua.LNil, array: items} }

// Record returns an empty table that is meant for named keys.
func Record() *Table {
	return &Table{Metatable: lua.LNil, strdict: map[string]lua.LValue{}, k2i: map[lua.LValue]int{}}
}

// IsBlankRecord tells whether the table came from Record and has never had a named key.
func (t *Table) IsBlankRecord() bool { return t.k2i != nil && t.keys == nil }

// whole returns the positive whole number that a key is, or 0.
func whole(key lua.LValue) int {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n < 1<<31 && n == lua.LNumber(int(n)) {
		return int(n)
	}
	return 0
}

func orNil(value lua.LValue) lua.LValue {
	if value == nil {
		return lua.LNil
	}
	return value
}

// Get returns t[key], without metamethods.
func (t *Table) Get(key lua.LValue) lua.LValue {
	if i := whole(key); i > 0 && i <= len(t.array) {
		return t.array[i-1]
	}
	return orNil(t.hashed(key))
}

func (t *Table) hashed(key lua.LValue) lua.LValue {
	if name, ok := key.(lua.LString); ok {
		return t.strdict[string(name)]
	}
	return t.dict[key]
}

// Field returns t[name].
func (t *Table) Field(name string) lua.LValue { return orNil(t.strdict[name]) }

// At returns t[i].
func (t *Table) At(i int) lua.LValue {
	if i > 0 && i <= len(t.array) {
		return t.array[i-1]
	}
	return orNil(t.dict[lua.LNumber(i)])
}

// SetField sets t[name], and returns the table.
func (t *Table) SetField(name string, value lua.LValue) *Table {
	t.Set(lua.LString(name), value)
	return t
}

// SetAt sets t[i].
func (t *Table) SetAt(i int, value lua.LValue) {
	switch {
	case i > 0 && i <= len(t.array):
		isNew := t.array[i-1] == lua.LNil
		if t.array[i-1] = value; isNew {
			t.absorb()
		}
	case i == len(t.array)+1 && value != lua.LNil && t.endsFull():
		t.array = append(t.array, value)
		t.absorb()
	default:
		t.setHashed(lua.LNumber(i), value)
	}
}

// endsFull tells whether the array does not end in a hole.
func (t *Table) endsFull() bool { return len(t.array) == 0 || t.array[len(t.array)-1] != lua.LNil }

// Set sets t[key], without metamethods. The key is neither nil nor NaN.
func (t *Table) Set(key, value lua.LValue) {
	name, named := key.(lua.LString)
	switch i := whole(key); {
	case i > 0:
		t.SetAt(i, value)
	case !named:
		t.setHashed(key, value)
	case value == lua.LNil:
		delete(t.strdict, string(name))
	default:
		if t.strdict == nil {
			t.strdict = map[string]lua.LValue{}
		}
		before := len(t.strdict)
		if t.strdict[string(name)] = value; len(t.strdict) > before {
			t.enlist(key)
		}
	}
}

func (t *Table) setHashed(key, value lua.LValue) {
	if value == lua.LNil {
		delete(t.dict, key)
		return
	}
	if t.dict == nil {
		t.dict = map[lua.LValue]lua.LValue{}
	}
	before := len(t.dict)
	if t.dict[key] = value; len(t.dict) > before {
		t.enlist(key)
	}
}

// Fill sets the keys from first on, as a constructor does: even nil takes a place.
func (t *Table) Fill(first int, items []lua.LValue) {
	overwritten := copy(t.array[first-1:], items)
	t.array = append(t.array, items[overwritten:]...)
	for i := overwritten; i < len(items) && len(t.dict) > 0; i++ {
		delete(t.dict, lua.LNumber(first+i))
	}
	t.absorb()
}

// absorb moves the keys that continue the array out of the hash.
func (t *Table) absorb() {
	for len(t.dict) > 0 && t.endsFull() {
		key := lua.LNumber(len(t.array) + 1)
		value, ok := t.dict[key]
		if !ok {
			return
		}
		delete(t.dict, key)
		t.array = append(t.array, value)
	}
}

// enlist gives a new key its place in the order of traversal. Only here, where
// Lua leaves a traversal undefined, is the table reorganised.
func (t *Table) enlist(key lua.LValue) {
	if _, known := t.k2i[key]; known {
		return
	}
	if t.k2i == nil {
		t.k2i = map[lua.LValue]int{}
	}
	t.k2i[key] = len(t.keys)
	t.keys = append(t.keys, key)
	const small = 8
	switch {
	case len(t.keys) < small:
		t.widen()
	case len(t.keys) == cap(t.keys):
		t.widen()
		t.forgetRemoved()
	}
}

// widen grows the array to the largest power of two that would be more than half full.
func (t *Table) widen() {
	if len(t.dict) <= len(t.array)/8 {
		return // too few keys to be worth counting the array's
	}
	var upTo [33]int // the keys in (2^(i-1), 2^i]
	for key := range t.All() {
		if i := whole(key); i > 0 {
			upTo[bits.Len(uint(i-1))]++
		}
	}
	size, used := 0, 0
	for power, count := range upTo {
		if used += count; count > 0 && used > 1<<power/2 {
			size = 1 << power
		}
	}
	for len(t.array) < size {
		key := lua.LNumber(len(t.array) + 1)
		t.array = append(t.array, orNil(t.dict[key]))
		delete(t.dict, key)
	}
	t.absorb()
}

// forgetRemoved drops removed keys once they are the greater part.
func (t *Table) forgetRemoved() {
	live := len(t.dict) + len(t.strdict)
	if live > len(t.keys)/2 {
		return
	}
	t.keys = slices.DeleteFunc(t.keys[t.k2i[lua.LNil]:], func(key lua.LValue) bool { return t.hashed(key) == nil })
	t.k2i = make(map[lua.LValue]int, live)
	for i, key := range t.keys {
		t.k2i[key] = i
	}
}

// Len returns a border: an n for which t[n] is set, or is t[0], and t[n+1] is not.
func (t *Table) Len() int {
	low, high := 0, len(t.array)
	if t.endsFull() {
		return high
	}
	for high-low > 1 {
		if middle := (low + high) / 2; t.array[middle-1] == lua.LNil {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// Items returns t[1..#t]. Changing an element changes the table.
func (t *Table) Items() []lua.LValue { return t.array[:t.Len()] }

// Slots returns the array for reading, holes included, and whether the table has no other keys.
func (t *Table) Slots() (slots []lua.LValue, only bool) {
	return t.array, len(t.dict)+len(t.strdict) == 0
}

// WasSparse tells whether the table has ever had a number, or another key that is no string, outside its array.
func (t *Table) WasSparse() bool { return t.dict != nil }

// Next returns the entry after a key, or the first after nil. At the end the
// key is nil. It reports false if it can tell that the table never had the key.
func (t *Table) Next(after lua.LValue) (key, value lua.LValue, ok bool) {
	slot, place := whole(after), 0
	if after != lua.LNil && (slot == 0 || slot > len(t.array)) {
		if place, ok = t.k2i[after]; ok {
			place++
		} else if t.k2i[lua.LNil] == 0 {
			return nil, nil, false
		}
		slot = len(t.array)
	}
	for ; slot < len(t.array); slot++ {
		if value := t.array[slot]; value != lua.LNil {
			return lua.LNumber(slot + 1), value, true
		}
	}
	if place == 0 {
		place = t.skipRemoved()
	}
	for _, key := range t.keys[place:] {
		if value := t.hashed(key); value != nil {
			return key, value, true
		}
	}
	return lua.LNil, lua.LNil, true
}

// skipRemoved forgets the removed keys at the front, and returns the place after
// them. Otherwise emptying a table by next(t) would take quadratic time.
func (t *Table) skipRemoved() int {
	place := t.k2i[lua.LNil]
	for ; place < len(t.keys) && t.hashed(t.keys[place]) == nil; place++ {
		delete(t.k2i, t.keys[place])
		t.k2i[lua.LNil] = place + 1
	}
	return place
}

// All yields the entries in the order of Next.
func (t *Table) All() iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for i, value := range t.array {
			if value != lua.LNil && !yield(lua.LNumber(i+1), value) {
				return
			}
		}
		for _, key := range t.keys[t.k2i[lua.LNil]:] {
			if value := t.hashed(key); value != nil && !yield(key, value) {
				return
			}
		}
	}
}
