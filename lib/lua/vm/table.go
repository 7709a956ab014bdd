package vm

import (
	"fmt"
	"iter"
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

// A Table is a Lua table. gopher-lua's keeps every positive whole key in a
// slice, so that t[20240115] takes 320 MB and makes #t 20240115. Here the array
// holds only the keys 1..n of which most are in use, as in Lua.
type Table struct {
	Metatable *Table
	// array holds the keys 1..len(array). Unless it ends in a hole, the key after them is not in hash.
	array []lua.LValue
	hash  hash
}

func (t *Table) String() string { return fmt.Sprintf("table: %p", t) }

// Type makes a table a Lua value.
func (*Table) Type() lua.LValueType { return lua.LTTable }

// AsTable returns a value as a table, or nil if it is none.
func AsTable(value lua.LValue) *Table {
	t, _ := value.(*Table)
	return t
}

// NewTable returns an empty table with room for so many items and other keys.
func NewTable(items, keys int) *Table {
	return &Table{array: make([]lua.LValue, 0, items), hash: hash{entries: make([]entry, 0, keys)}}
}

// A Shape is what a table was made as, which tells how to write it when it is empty.
type Shape uint8

// The shapes. A script's own tables have AnyShape.
const (
	AnyShape Shape = iota
	ListShape
	RecordShape
)

// Shape returns what the table was made as.
func (t *Table) Shape() Shape { return t.hash.shape }

// List returns a table of the items, and keeps their slice.
func List(items ...lua.LValue) *Table { return &Table{array: items, hash: hash{shape: ListShape}} }

// Record returns an empty table that is meant for named keys.
func Record() *Table { return &Table{hash: hash{shape: RecordShape}} }

// whole returns the positive whole number that a key is, or 0.
func whole(key lua.LValue) int {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n < 1<<31 && n == lua.LNumber(int(n)) {
		return int(n)
	}
	return 0
}

// Get returns t[key], without metamethods.
func (t *Table) Get(key lua.LValue) lua.LValue {
	if name, ok := key.(lua.LString); ok {
		return t.Field(string(name))
	}
	if i := whole(key); i > 0 && i <= len(t.array) {
		return t.array[i-1]
	}
	return t.hash.valueAt(t.hash.find(key))
}

// Field returns t[name].
func (t *Table) Field(name string) lua.LValue { return t.hash.valueAt(t.hash.findName(name)) }

// At returns t[i].
func (t *Table) At(i int) lua.LValue {
	if i > 0 && i <= len(t.array) {
		return t.array[i-1]
	}
	return t.hash.valueAt(t.hash.findNumber(lua.LNumber(i)))
}

// SetField sets t[name], and returns the table.
func (t *Table) SetField(name string, value lua.LValue) *Table {
	t.Set(lua.LString(name), value)
	return t
}

// SetNull makes t[name] nil, but keeps it among the Keys until it is assigned.
func (t *Table) SetNull(name string) { t.hash.set(lua.LString(name), lua.LNil) }

// SetAt sets t[i].
func (t *Table) SetAt(i int, value lua.LValue) {
	if !t.setItem(i, value) {
		t.setHashed(lua.LNumber(i), value)
	}
}

// Set sets t[key], without metamethods. The key is neither nil nor NaN.
func (t *Table) Set(key, value lua.LValue) {
	if i := whole(key); i == 0 || !t.setItem(i, value) {
		t.setHashed(key, value)
	}
}

// setItem sets t[i] if that belongs in the array.
func (t *Table) setItem(i int, value lua.LValue) bool {
	switch {
	case i > 0 && i <= len(t.array):
		isNew := IsNil(t.array[i-1])
		if t.array[i-1] = value; !isNew {
			return true
		}
	case i == len(t.array)+1 && !IsNil(value) && t.endsFull():
		if cap(t.array) == 0 {
			t.array = make([]lua.LValue, 0, 4)
		}
		t.array = append(t.array, value)
	default:
		return false
	}
	t.extendArray()
	return true
}

// endsFull tells whether the array does not end in a hole.
func (t *Table) endsFull() bool { return len(t.array) == 0 || !IsNil(t.array[len(t.array)-1]) }

// setHashed resizes the array only for a new key, where Lua leaves a traversal undefined.
func (t *Table) setHashed(key, value lua.LValue) {
	if IsNil(value) {
		t.hash.remove(t.hash.find(key))
	} else if t.hash.set(key, value) && int(t.hash.numbers) > len(t.array)/8 {
		t.resizeArray()
	}
}

// fill sets the keys from first on, as a constructor does: even nil takes a place.
func (t *Table) fill(first int, items []lua.LValue) {
	overwritten := copy(t.array[first-1:], items)
	t.array = append(t.array, items[overwritten:]...)
	for i := overwritten; i < len(items) && t.hash.numbers > 0; i++ {
		t.hash.remove(t.hash.findNumber(lua.LNumber(first + i)))
	}
	t.extendArray()
}

// moveToArray makes the array one longer, with the value that the hash has for that key.
func (t *Table) moveToArray() {
	at := t.hash.findNumber(lua.LNumber(len(t.array) + 1))
	t.array = append(t.array, t.hash.valueAt(at))
	t.hash.remove(at)
}

// extendArray moves the keys that continue the array out of the hash.
func (t *Table) extendArray() {
	for t.hash.numbers > 0 && t.endsFull() && !IsNil(t.At(len(t.array)+1)) {
		t.moveToArray()
	}
}

// resizeArray grows the array to the largest power of two that would be more than half full.
func (t *Table) resizeArray() {
	var upTo [33]int // the keys in (2^(i-1), 2^i]
	for i, value := range t.array {
		if !IsNil(value) {
			upTo[bits.Len(uint(i))]++
		}
	}
	for _, e := range t.hash.entries {
		if i := whole(e.key); i > 0 && e.isSet() {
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
		t.moveToArray()
	}
	t.extendArray()
}

// Len returns a border: an n for which t[n] is set, or is t[0], and t[n+1] is not.
func (t *Table) Len() int {
	low, high := 0, len(t.array)
	if t.endsFull() {
		return high
	}
	for high-low > 1 {
		if middle := (low + high) / 2; IsNil(t.array[middle-1]) {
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
	for _, e := range t.hash.entries {
		if e.value != nil {
			return t.array, false
		}
	}
	return t.array, true
}

// WasSparse tells whether the table has ever had a number as a key outside its array.
func (t *Table) WasSparse() bool { return t.hash.hadNumbers }

// Next returns the entry after a key, or the first after nil. At the end the
// key is nil. It reports false if it can tell that the table never had the key.
func (t *Table) Next(after lua.LValue) (key, value lua.LValue, ok bool) {
	slot, place := whole(after), 0
	if !IsNil(after) && (slot == 0 || slot > len(t.array)) {
		if slot, place = len(t.array), t.hash.find(after)+1; place == 0 {
			return nil, nil, false
		}
	}
	for ; slot < len(t.array); slot++ {
		if value := t.array[slot]; !IsNil(value) {
			return lua.LNumber(slot + 1), value, true
		}
	}
	for _, e := range t.hash.entries[max(place, t.hash.skipRemoved()):] {
		if e.isSet() {
			return e.key, e.value, true
		}
	}
	return lua.LNil, lua.LNil, true
}

// All yields the entries in the order of Next.
func (t *Table) All() iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for i, value := range t.array {
			if !IsNil(value) && !yield(lua.LNumber(i+1), value) {
				return
			}
		}
		for _, e := range t.hash.entries {
			if e.isSet() && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Keys yields the keys of All, and then those that are null.
func (t *Table) Keys() iter.Seq[lua.LValue] {
	return func(yield func(key lua.LValue) bool) {
		for key := range t.All() {
			if !yield(key) {
				return
			}
		}
		for _, e := range t.hash.entries {
			if IsNil(e.value) && !yield(e.key) {
				return
			}
		}
	}
}
