package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

func tableLibrary() *vm.Table {
	return vm.Funcs{
		"concat": concat,
		"getn":   func(c vm.Call) int { return c.ReturnInt(c.Table(1).Len()) },
		"insert": insert,
		"maxn":   maxn,
		"move":   move,
		"pack": func(c vm.Call) int {
			return c.Return(vm.List(c.Rest(1)...).SetField("n", lua.LNumber(c.Count())))
		},
		"remove": remove,
		"sort":   sort,
		"unpack": unpack,
	}.Table()
}

func concat(c vm.Call) int {
	t, separator := c.Table(1), c.OptString(2, "")
	first, last := c.OptInt(3, 1), c.OptInt(4, t.Len())
	pieces := make([]lua.LValue, 0, max(min(last-first+1, t.Len()), 0))
	for i := first; i <= last; i++ {
		piece := t.At(i)
		if kind := piece.Type(); kind != lua.LTString && kind != lua.LTNumber {
			c.Fail("invalid value (%s) at index %d in table for 'concat'", kind, i)
		}
		pieces = append(pieces, piece)
	}
	return c.Return(c.Join(pieces, separator))
}

func insert(c vm.Call) int {
	t := c.Table(1)
	position := t.Len() + 1
	switch c.Count() {
	case 2:
	case 3:
		end := position
		position = c.Int(2)
		shift(t, position, end-1, position+1, t)
	default:
		c.Fail("wrong number of arguments to 'insert'")
	}
	t.SetAt(position, c.Arg(c.Count()))
	return 0
}

func remove(c vm.Call) int {
	t := c.Table(1)
	last := t.Len()
	position := c.OptInt(2, last)
	if position < 1 || position > last {
		return 0
	}
	removed := t.At(position)
	shift(t, position+1, last, position, t)
	t.SetAt(last, lua.LNil)
	return c.Return(removed)
}

func move(c vm.Call) int {
	from := c.Table(1)
	to := from
	if c.Has(5) {
		to = c.Table(5)
	}
	shift(from, c.Int(2), c.Int(3), c.Int(4), to)
	return c.Return(to)
}

// shift copies from[first..last] to to[target...]. The two may overlap.
func shift(from *vm.Table, first, last, target int, to *vm.Table) {
	count := last - first + 1
	if count <= 0 {
		return
	}
	if from == to && target == first+1 { // an insertion, whose last item may need a new slot
		to.SetAt(last+1, from.At(last))
		count--
	}
	switch source, destination := from.Items(), to.Items(); {
	case first >= 1 && first+count-1 <= len(source) && target >= 1 && target+count-1 <= len(destination):
		copy(destination[target-1:], source[first-1:first-1+count])
	case from == to && target > first:
		for i := count - 1; i >= 0; i-- {
			to.SetAt(target+i, from.At(first+i))
		}
	default:
		for i := range count {
			to.SetAt(target+i, from.At(first+i))
		}
	}
}

func maxn(c vm.Call) int {
	var most lua.LNumber
	for key := range c.Table(1).All() {
		if n, ok := key.(lua.LNumber); ok {
			most = max(most, n)
		}
	}
	return c.Return(most)
}

func unpack(c vm.Call) int {
	t := c.Table(1)
	first, last := c.OptInt(2, 1), c.OptInt(3, t.Len())
	count := max(last-first+1, 0)
	c.Reserve(count)
	for i := range count {
		c.Return(t.At(first + i))
	}
	return count
}
