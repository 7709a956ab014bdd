package stdlib

import (
	"fmt"
	"math"
	"math/bits"

	"lua-agent-builder/lib/lua/vm"
)

// bitLibrary is LuaJIT's: it works on 32 bits, and its results are signed.
func bitLibrary() *vm.Table {
	return vm.Funcs{
		"tobit": func(c vm.Call) int { return returnWord(c, word(c, 1)) },
		"bnot":  func(c vm.Call) int { return returnWord(c, ^word(c, 1)) },
		"bswap": func(c vm.Call) int { return returnWord(c, bits.ReverseBytes32(word(c, 1))) },
		"tohex": toHex,

		"band": fold(func(a, b uint32) uint32 { return a & b }),
		"bor":  fold(func(a, b uint32) uint32 { return a | b }),
		"bxor": fold(func(a, b uint32) uint32 { return a ^ b }),

		"lshift":  shifter(func(a uint32, by int) uint32 { return a << by }),
		"rshift":  shifter(func(a uint32, by int) uint32 { return a >> by }),
		"arshift": shifter(func(a uint32, by int) uint32 { return uint32(int32(a) >> by) }),
		"rol":     shifter(bits.RotateLeft32),
		"ror":     shifter(func(a uint32, by int) uint32 { return bits.RotateLeft32(a, -by) }),
	}.Table()
}

// word returns an argument, rounded, modulo 2^32. Adding 1.5 * 2^52 leaves
// that in the low bits of the float, which is how LuaJIT defines it.
func word(c vm.Call, i int) uint32 {
	n := c.Number(i)
	if math.Abs(n) > 1<<51 {
		c.Note(`The bit library got a number past 2^51, so its result may be wrong. require("bigint") is exact.`)
	}
	return uint32(math.Float64bits(n + 0x1.8p52))
}

func returnWord(c vm.Call, w uint32) int { return c.ReturnInt(int(int32(w))) }

func fold(combine func(a, b uint32) uint32) vm.Func {
	return func(c vm.Call) int {
		result := word(c, 1)
		for i := 2; i <= c.Count(); i++ {
			result = combine(result, word(c, i))
		}
		return returnWord(c, result)
	}
}

func shifter(shift func(a uint32, by int) uint32) vm.Func {
	return func(c vm.Call) int { return returnWord(c, shift(word(c, 1), int(word(c, 2)%32))) }
}

func toHex(c vm.Call) int {
	digits, layout := c.OptInt(2, 8), "%0*x"
	if digits < 0 {
		digits, layout = -digits, "%0*X"
	}
	const most = 254
	digits = min(digits, most)
	text := fmt.Sprintf(layout, digits, word(c, 1))
	return c.ReturnString(text[len(text)-digits:])
}
