package modules

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

// maxBits is the size of the largest bigint, which has ten million digits.
const maxBits = 1 << 25

// A bigint is a whole number of any size. It never changes.
type bigint struct {
	vm.Userdata
	n *big.Int
}

func (b *bigint) String() string { return b.n.String() }

// Format serves string.format's %d and %x.
func (b *bigint) Format(state fmt.State, verb rune) { b.n.Format(state, verb) }

func fitBits(c vm.Call, bits float64) {
	if bits > maxBits {
		c.Fail("not enough memory: a bigint can hold %d bits at most", maxBits)
	}
}

// bigintMetatable is shared, since two values are compared only by one and the same function.
var (
	bigintMetatable     *vm.Table
	makeBigintMetatable sync.Once
)

func newBigint(c vm.Call, n *big.Int) *bigint {
	fitBits(c, float64(n.BitLen()))
	makeBigintMetatable.Do(func() {
		bigintMetatable = bigintOperators().Table().SetField("__index", bigintFuncs().Table())
	})
	return &bigint{vm.Userdata{Metatable: bigintMetatable}, n}
}

// wholeArgument returns an argument that is a bigint, an exact whole number or a numeral.
func wholeArgument(c vm.Call, i int) *big.Int {
	switch value := c.Arg(i).(type) {
	case *bigint:
		return value.n
	case lua.LString:
		numeral, base := strings.Trim(string(value), number.Space), 10
		if strings.ContainsAny(numeral, "xX") {
			base = 0
		}
		return parseWhole(c, numeral, base)
	case lua.LNumber:
		if n := float64(value); n != math.Trunc(n) {
			c.Fail("a bigint is a whole number, and %s is not", number.Format(n))
		} else if math.Abs(n) >= number.MaxWhole {
			c.Fail("%s may have been rounded already, as it is not below 2^53: write it as a string", number.Format(n))
		}
		return big.NewInt(int64(value))
	}
	c.Fail("a bigint, a whole number or a numeral expected, got %s", c.Arg(i).Type())
	return nil
}

func parseWhole(c vm.Call, numeral string, base int) *big.Int {
	fitBits(c, float64(len(numeral)-1)*math.Log2(float64(max(base, 2))))
	n, ok := parseDigits(numeral, base)
	if !ok {
		c.Fail("'%.40s' is not a whole number", numeral)
	}
	return n
}

// parseDigits reads a long numeral in halves, since SetString's time grows with the square of its length.
func parseDigits(numeral string, base int) (*big.Int, bool) {
	const short = 2000
	if len(numeral) <= short || base == 0 {
		return new(big.Int).SetString(numeral, base)
	}
	head, tail := numeral[:len(numeral)/2], numeral[len(numeral)/2:]
	high, highOK := parseDigits(head, base)
	low, lowOK := parseDigits(tail, base)
	if !highOK || !lowOK || tail[0] == '-' || tail[0] == '+' {
		return nil, false
	} else if head[0] == '-' {
		low.Neg(low)
	}
	scale := new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(len(tail))), nil)
	return high.Add(high.Mul(high, scale), low), true
}

func baseArgument(c vm.Call) int {
	base := c.OptInt(2, 10)
	if base < 2 || base > 36 {
		c.BadArg(2, "base out of range")
	}
	return base
}

// operation makes a function of two whole numbers.
func operation(compute func(c vm.Call, a, b *big.Int) *big.Int) vm.Func {
	return func(c vm.Call) int {
		return c.Return(newBigint(c, compute(c, wholeArgument(c, 1), wholeArgument(c, 2))))
	}
}

func binary(method func(z, a, b *big.Int) *big.Int) vm.Func {
	return operation(func(_ vm.Call, a, b *big.Int) *big.Int { return method(new(big.Int), a, b) })
}

func unary(method func(z, a *big.Int) *big.Int) vm.Func {
	return func(c vm.Call) int { return c.Return(newBigint(c, method(new(big.Int), wholeArgument(c, 1)))) }
}

func isNaN(value lua.LValue) bool {
	n, ok := value.(lua.LNumber)
	return ok && math.IsNaN(float64(n))
}

func comparison(holds func(order int) bool) vm.Func {
	operand := func(c vm.Call, i int) *big.Float {
		if n, ok := c.Arg(i).(lua.LNumber); ok { // a fraction and math.huge compare too
			return big.NewFloat(float64(n))
		}
		return new(big.Float).SetInt(wholeArgument(c, i))
	}
	return func(c vm.Call) int {
		return c.Return(lua.LBool(!isNaN(c.Arg(1)) && !isNaN(c.Arg(2)) && holds(operand(c, 1).Cmp(operand(c, 2)))))
	}
}

func bigintOperators() vm.Funcs {
	return vm.Funcs{
		"__add": binary((*big.Int).Add), "__sub": binary((*big.Int).Sub), "__mul": binary((*big.Int).Mul),
		"__band": binary((*big.Int).And), "__bor": binary((*big.Int).Or), "__bxor": binary((*big.Int).Xor),
		"__unm": unary((*big.Int).Neg), "__bnot": unary((*big.Int).Not),

		"__idiv": operation(func(c vm.Call, a, b *big.Int) *big.Int { whole, _ := divide(c, a, b); return whole }),
		"__mod":  operation(func(c vm.Call, a, b *big.Int) *big.Int { _, rest := divide(c, a, b); return rest }),
		"__div":  operation(divideExactly),
		"__pow":  operation(power),
		"__shl":  operation(shiftLeft),
		"__shr":  operation(func(c vm.Call, a, b *big.Int) *big.Int { return shiftLeft(c, a, new(big.Int).Neg(b)) }),

		"__eq": comparison(func(order int) bool { return order == 0 }),
		"__lt": comparison(func(order int) bool { return order < 0 }),
		"__le": comparison(func(order int) bool { return order <= 0 }),

		"__tostring": bigintText,
		"__concat":   concatenate,
	}
}

func bigintFuncs() vm.Funcs {
	return vm.Funcs{
		"abs":      unary((*big.Int).Abs),
		"gcd":      binary(func(z, a, b *big.Int) *big.Int { return z.GCD(nil, nil, a, b) }),
		"new":      func(c vm.Call) int { return c.Return(makeBigint(c)) },
		"powmod":   operation(powerModulo),
		"sqrt":     squareRoot,
		"tonumber": nearestNumber,
		"tostring": bigintText,
	}
}

func bigintModule() *vm.Table {
	module := bigintFuncs().Table()
	module.Metatable = vm.Funcs{"__call": func(c vm.Call) int { c.Drop(1); return c.Return(makeBigint(c)) }}.Table()
	return module
}

func makeBigint(c vm.Call) *bigint {
	if c.Has(2) {
		return newBigint(c, parseWhole(c, c.String(1), baseArgument(c)))
	}
	return newBigint(c, wholeArgument(c, 1))
}

func bigintText(c vm.Call) int { return c.ReturnString(wholeArgument(c, 1).Text(baseArgument(c))) }

func concatenate(c vm.Call) int {
	pieces := c.Rest(1)
	for i, piece := range pieces {
		if _, isText := c.ToString(piece); !isText {
			pieces[i] = lua.LString(wholeArgument(c, i+1).String())
		}
	}
	return c.Return(c.Join(pieces, ""))
}

func nearestNumber(c vm.Call) int {
	n, accuracy := wholeArgument(c, 1).Float64()
	if accuracy != big.Exact {
		c.Note(vm.Inexact)
	}
	return c.ReturnNumber(n)
}

// divide rounds the quotient down, as Lua's // does.
func divide(c vm.Call, a, b *big.Int) (quotient, rest *big.Int) {
	if b.Sign() == 0 {
		c.Fail("attempt to divide a bigint by zero")
	}
	quotient, rest = new(big.Int).QuoRem(a, b, new(big.Int))
	if rest.Sign() == -b.Sign() {
		return quotient.Sub(quotient, big.NewInt(1)), rest.Add(rest, b)
	}
	return quotient, rest
}

func divideExactly(c vm.Call, a, b *big.Int) *big.Int {
	quotient, rest := divide(c, a, b)
	if rest.Sign() != 0 {
		c.Fail("the quotient is not whole: use // and %%, or :tonumber()")
	}
	return quotient
}

func power(c vm.Call, a, b *big.Int) *big.Int {
	if b.Sign() < 0 {
		c.Fail("a bigint has no negative power")
	}
	exponent, _ := b.Float64()
	fitBits(c, exponent*float64(a.BitLen()-1))
	return new(big.Int).Exp(a, b, nil)
}

func powerModulo(c vm.Call, a, b *big.Int) *big.Int {
	modulus := wholeArgument(c, 3)
	if modulus.Sign() <= 0 {
		c.Fail("the modulus must be positive")
	}
	result := new(big.Int).Exp(new(big.Int).Mod(a, modulus), b, modulus)
	if result == nil {
		c.Fail("the number has no inverse for this modulus")
	}
	return result
}

// shiftLeft keeps the sign, since there is no highest bit.
func shiftLeft(c vm.Call, a, b *big.Int) *big.Int {
	by, _ := b.Float64()
	if fitBits(c, by); by < 0 {
		return new(big.Int).Rsh(a, uint(min(-by, maxBits)))
	}
	return new(big.Int).Lsh(a, uint(by))
}

func squareRoot(c vm.Call) int {
	if wholeArgument(c, 1).Sign() < 0 {
		c.Fail("a negative bigint has no square root")
	}
	return unary((*big.Int).Sqrt)(c)
}
