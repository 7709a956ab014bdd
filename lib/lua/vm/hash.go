package vm

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A hash holds a table's other keys, in the order of their arrival. A small one
// is searched from its start, so that a record needs no more than its entries.
type hash struct {
	entries []entry
	// index is an open-addressed table of places in entries, counted from 1.
	index []int32
	// numbers counts the keys that are numbers. The first `removed` entries are all removed.
	numbers, removed int32
	hadNumbers       bool
	shape            Shape // the table's, kept here where there is a spare byte
}

// maxUnindexed is the most entries that a hash has without an index.
const maxUnindexed = 8

// An entry that is removed has Go's nil as its value. Its key stays until the
// hash is full, so that a traversal can go on from it. A null has Lua's nil.
type entry struct{ key, value lua.LValue }

func (e entry) isSet() bool { return e.value != nil && !IsNil(e.value) }

var seed = maphash.MakeSeed()

func hashNumber(n lua.LNumber) uint64 {
	high, low := bits.Mul64(math.Float64bits(float64(n)+0), 0x9e3779b97f4a7c15) // adding 0 makes -0 the same key as 0
	return high ^ low>>32
}

func hashOf(key lua.LValue) uint64 {
	switch key := key.(type) {
	case lua.LString:
		return maphash.String(seed, string(key))
	case lua.LNumber:
		return hashNumber(key)
	}
	return maphash.Comparable(seed, key)
}

// probe looks a key up in the index.
func (h *hash) probe(code uint64, isKey func(key lua.LValue) bool) int {
	for slot := int(code); ; slot++ {
		at := int(h.index[slot&(len(h.index)-1)]) - 1
		if at < 0 || isKey(h.entries[at].key) {
			return at
		}
	}
}

// findName returns the place of a key's entry, or -1. So do findNumber and find.
func (h *hash) findName(name string) int {
	isName := func(key lua.LValue) bool {
		s, ok := key.(lua.LString)
		// Comparing the last bytes first saves most calls of the general comparison.
		return ok && len(s) == len(name) && (s == "" || s[len(s)-1] == name[len(name)-1] && string(s) == name)
	}
	if h.index != nil {
		return h.probe(maphash.String(seed, name), isName)
	}
	for at := range h.entries {
		if isName(h.entries[at].key) {
			return at
		}
	}
	return -1
}

func (h *hash) findNumber(n lua.LNumber) int {
	isNumber := func(key lua.LValue) bool { other, ok := key.(lua.LNumber); return ok && other == n }
	switch {
	case !h.hadNumbers:
		return -1
	case h.index != nil:
		return h.probe(hashNumber(n), isNumber)
	}
	return slices.IndexFunc(h.entries, func(e entry) bool { return isNumber(e.key) })
}

func (h *hash) find(key lua.LValue) int {
	switch key := key.(type) {
	case lua.LString:
		return h.findName(string(key))
	case lua.LNumber:
		return h.findNumber(key)
	}
	if h.index != nil {
		return h.probe(hashOf(key), func(other lua.LValue) bool { return other == key })
	}
	return slices.IndexFunc(h.entries, func(e entry) bool { return e.key == key })
}

func (h *hash) valueAt(at int) lua.LValue {
	if at < 0 || h.entries[at].value == nil {
		return lua.LNil
	}
	return h.entries[at].value
}

func (h *hash) countNumber(key lua.LValue, change int32) {
	if _, ok := key.(lua.LNumber); ok {
		h.numbers, h.hadNumbers = h.numbers+change, true
	}
}

func (h *hash) remove(at int) {
	if at >= 0 && h.entries[at].value != nil {
		h.entries[at].value = nil
		h.countNumber(h.entries[at].key, -1)
	}
}

// set sets a key, and tells whether it was new to a hash that was small or full.
func (h *hash) set(key, value lua.LValue) (grew bool) {
	at := h.find(key)
	if at >= int(h.removed) {
		if h.entries[at].value == nil {
			h.countNumber(key, 1)
		}
		h.entries[at].value = value
		return false
	} else if at >= 0 {
		h.entries[at].key = nil // skipRemoved has passed it, so the key needs a new place
	}
	if grew = len(h.entries) == cap(h.entries); grew {
		h.makeRoom()
	}
	h.entries = append(h.entries, entry{key, value})
	h.countNumber(key, 1)
	switch {
	case len(h.entries) <= maxUnindexed:
		return true
	case h.index == nil:
		h.index = make([]int32, 1<<bits.Len(uint(2*cap(h.entries)-1)))
		for at := range h.entries {
			h.addToIndex(at)
		}
	default:
		h.addToIndex(len(h.entries) - 1)
	}
	return grew
}

// makeRoom drops the removed entries, and leaves as much room as the others take.
func (h *hash) makeRoom() {
	kept := slices.DeleteFunc(h.entries, func(e entry) bool { return e.value == nil })
	h.entries, h.index, h.removed = append(make([]entry, 0, max(2*len(kept), 4)), kept...), nil, 0
}

func (h *hash) addToIndex(at int) {
	slot, mask := int(hashOf(h.entries[at].key)), len(h.index)-1
	for h.index[slot&mask] != 0 {
		slot++
	}
	h.index[slot&mask] = int32(at + 1)
}

// skipRemoved returns the place of the first entry that is not removed. It keeps
// that, or emptying a table by next(t) would take quadratic time.
func (h *hash) skipRemoved() int {
	for int(h.removed) < len(h.entries) && h.entries[h.removed].value == nil {
		h.removed++
	}
	return int(h.removed)
}
