package stdlib

import (
	"math"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

func mathLibrary() *vm.Table {
	source := rand.NewPCG(rand.Uint64(), 0)
	return vm.Funcs{
		"abs": unary(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor), "sqrt": unary(math.Sqrt),
		"sin": unary(number.Sin), "cos": unary(number.Cos), "tan": unary(number.Tan),
		"asin": unary(number.Asin), "acos": unary(number.Acos), "atan2": binary(number.Atan2),
		"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
		"exp": unary(number.Exp), "log10": unary(number.Log10), "pow": binary(number.Pow),

		"atan":  either(func(y float64) float64 { return number.Atan2(y, 1) }, number.Atan2),
		"log":   either(number.Log, number.LogBase),
		"deg":   unary(func(x float64) float64 { return x * (180 / math.Pi) }),
		"rad":   unary(func(x float64) float64 { return x * (math.Pi / 180) }),
		"max":   extreme(func(a, b float64) bool { return a > b }),
		"min":   extreme(func(a, b float64) bool { return a < b }),
		"ldexp": func(c vm.Call) int { return c.Return(lua.LNumber(math.Ldexp(c.Number(1), c.Int(2)))) },
		"fmod":  func(c vm.Call) int { c.NoteInexact(c.Number(1)); return binary(math.Mod)(c) },
		"frexp": frexp,
		"modf":  modf,

		"random":     random(rand.New(source)),
		"randomseed": func(c vm.Call) int { source.Seed(math.Float64bits(c.Number(1)), 0); return 0 },
		"tointeger":  toInteger,
		"type":       numberType,
	}.Table().
		SetField("huge", lua.LNumber(math.Inf(1))).
		SetField("pi", lua.LNumber(math.Pi)).
		SetField("maxinteger", lua.LNumber(math.MaxInt64)). // which is rounded to 2^63
		SetField("mininteger", lua.LNumber(math.MinInt64))
}

func unary(f func(float64) float64) vm.Func {
	return func(c vm.Call) int { return c.ReturnNumber(f(c.Number(1))) }
}

func binary(f func(a, b float64) float64) vm.Func {
	return func(c vm.Call) int { return c.ReturnNumber(f(c.Number(1), c.Number(2))) }
}

// either makes a function whose second argument may be left out.
func either(one func(float64) float64, two func(a, b float64) float64) vm.Func {
	return func(c vm.Call) int {
		if c.Has(2) {
			return binary(two)(c)
		}
		return unary(one)(c)
	}
}

func extreme(beats func(a, b float64) bool) vm.Func {
	return func(c vm.Call) int {
		best := c.Number(1)
		for i := 2; i <= c.Count(); i++ {
			if n := c.Number(i); beats(n, best) {
				best = n
			}
		}
		return c.ReturnNumber(best)
	}
}

func frexp(c vm.Call) int {
	fraction, exponent := math.Frexp(c.Number(1))
	return c.Return(lua.LNumber(fraction), lua.LNumber(exponent))
}

func modf(c vm.Call) int {
	whole, fraction := math.Modf(c.Number(1))
	if math.IsInf(whole, 0) { // whose fraction is NaN in Go
		fraction = math.Copysign(0, whole)
	}
	return c.Return(lua.LNumber(whole), lua.LNumber(fraction))
}

func random(generator *rand.Rand) vm.Func {
	return func(c vm.Call) int {
		low, count := 1, c.Count()
		switch count {
		case 0:
			return c.Return(lua.LNumber(generator.Float64()))
		case 1:
		case 2:
			low = c.Int(1)
		default:
			c.Fail("wrong number of arguments")
		}
		high := c.Int(count)
		if low > high {
			c.BadArg(count, "interval is empty")
		}
		return c.ReturnInt(low + generator.IntN(high-low+1))
	}
}

func isWhole(n lua.LNumber) bool {
	return n >= -1<<63 && n <= 1<<63 && float64(n) == math.Trunc(float64(n))
}

func toInteger(c vm.Call) int {
	if n, ok := c.ToNumber(c.Any(1)); ok && isWhole(lua.LNumber(n)) {
		return c.ReturnNumber(n)
	}
	return c.Return(lua.LNil)
}

// numberType goes by the value, since there is only one type of number.
func numberType(c vm.Call) int {
	switch n, ok := c.Any(1).(lua.LNumber); {
	case !ok:
		return c.Return(lua.LNil)
	case isWhole(n):
		return c.ReturnString("integer")
	}
	return c.ReturnString("float")
}
