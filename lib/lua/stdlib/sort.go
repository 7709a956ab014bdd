package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// A sorter is a quicksort around the median of three. Go's sorts would do, but
// this one leaves equal items in the same order as Lua 5.1 and LuaJIT.
type sorter struct {
	call vm.Call
	less func(a, b lua.LValue) bool
}

func sort(c vm.Call) int {
	items, s := c.Table(1).Items(), sorter{c, c.Less}
	if c.Has(2) {
		order := c.Function(2)
		s.less = func(a, b lua.LValue) bool { return lua.LVAsBool(c.Invoke(order, a, b)) }
	}
	s.sort(items)
	return 0
}

func (s sorter) sort(items []lua.LValue) {
	for len(items) > 1 {
		s.orderEnds(items)
		if len(items) <= 3 {
			return
		}
		pivot := s.partition(items)
		smaller, larger := items[:pivot], items[pivot+1:]
		if len(smaller) >= len(larger) {
			smaller, larger = larger, smaller
		}
		s.sort(smaller)
		items = larger
	}
}

// orderEnds sorts the first, the middle and the last item among themselves.
func (s sorter) orderEnds(items []lua.LValue) {
	last := len(items) - 1
	order := func(i, j int) bool {
		wrong := s.less(items[j], items[i])
		if wrong {
			items[i], items[j] = items[j], items[i]
		}
		return wrong
	}
	order(0, last)
	if last > 1 && !order(0, last/2) {
		order(last/2, last)
	}
}

// partition divides the items around the middle one, and returns its new index.
func (s sorter) partition(items []lua.LValue) int {
	last := len(items) - 1
	pivot := items[last/2]
	items[last/2], items[last-1] = items[last-1], pivot
	for low, high := 1, last-2; ; low, high = low+1, high-1 {
		for ; s.less(items[low], pivot); low++ {
			s.checkOrder(low < last)
		}
		for ; s.less(pivot, items[high]); high-- {
			s.checkOrder(high > 0)
		}
		if high < low {
			items[low], items[last-1] = items[last-1], items[low]
			return low
		}
		items[low], items[high] = items[high], items[low]
	}
}

// checkOrder catches a scan that has passed the item that a true order stops it at.
func (s sorter) checkOrder(inRange bool) {
	if !inRange {
		s.call.Fail("invalid order function for sorting")
	}
}
