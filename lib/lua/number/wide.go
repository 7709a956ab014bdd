package number

import "math"

// A wide is the unevaluated sum of two floats, which carries about 106 bits.
// A result computed in it and rounded once is the nearest float, as C's is.
//
// Products are wrapped in float64 so that the compiler cannot fuse them with
// a following addition, which would spoil the error terms.
type wide struct{ hi, lo float64 }

// sum returns a+b exactly.
func sum(a, b float64) wide {
	hi := a + b
	part := hi - a
	return wide{hi, (a - (hi - part)) + (b - part)}
}

func (a wide) add(b wide) wide {
	high, low := sum(a.hi, b.hi), sum(a.lo, b.lo)
	high = sum(high.hi, high.lo+low.hi)
	return sum(high.hi, high.lo+low.lo)
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) mul(b wide) wide {
	hi := float64(a.hi * b.hi)
	return sum(hi, math.FMA(a.hi, b.hi, -hi)+float64(a.hi*b.lo)+float64(a.lo*b.hi))
}

func (a wide) times(n float64) wide { return a.mul(wide{hi: n}) }

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	return sum(quotient, a.add(b.times(-quotient)).hi/b.hi)
}

func (a wide) over(n float64) wide { return a.div(wide{hi: n}) }

// negligible tells whether a term of a series no longer changes its total.
func (a wide) negligible(total wide) bool { return math.Abs(a.hi) <= 0x1p-80*math.Abs(total.hi) }

// The constants, each as its nearest float and the remainder.
func ln2() wide    { return wide{math.Ln2, 0x1.abc9e3b39803fp-56} }
func ln10() wide   { return wide{math.Ln10, -0x1.f48ad494ea3e9p-53} }
func halfPi() wide { return wide{math.Pi / 2, 0x1.1a62633145c07p-54} }

// logWide returns the natural logarithm of a positive, finite x, from the
// series of 2 atanh((m-1)/(m+1)) for its mantissa m.
func logWide(x float64) wide {
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = mantissa*2, exponent-1
	}
	power := sum(mantissa, -1).div(sum(mantissa, 1))
	square, total := power.mul(power), power
	for n := 3.0; !power.negligible(total); n += 2 {
		power = power.mul(square)
		total = total.add(power.over(n))
	}
	return total.times(2).add(ln2().times(float64(exponent)))
}

// expWide returns e to the power x, rounded.
func expWide(x wide) float64 {
	if math.Abs(x.hi) > 750 {
		return math.Exp(x.hi) // zero or infinite
	}
	twos := math.Round(x.hi / math.Ln2)
	rest := x.add(ln2().times(-twos))
	term, total := wide{hi: 1}, wide{hi: 1}
	for n := 1.0; !term.negligible(total); n++ {
		term = term.mul(rest).over(n)
		total = total.add(term)
	}
	return math.Ldexp(total.hi, int(twos))
}

// sinWide returns the sine of x plus a number of quarter turns.
func sinWide(x float64, quarters int) wide {
	turns := math.Round(x / halfPi().hi)
	// Subtracting pi/2 piece by piece keeps the digits of a result near zero.
	rest := wide{hi: x}
	for _, piece := range [...]float64{halfPi().hi, halfPi().lo, -0x1.f1976b7ed8fbcp-110} {
		rest = rest.add(wide{hi: piece}.times(-turns))
	}
	quarter := (int64(turns) + int64(quarters)) & 3
	term, n := rest, 2.0
	if quarter&1 == 1 { // the cosine's series
		term, n = wide{hi: 1}, 1
	}
	square, total := rest.mul(rest), term
	for ; !term.negligible(total); n += 2 {
		term = term.mul(square).over(-n * (n + 1))
		total = total.add(term)
	}
	if quarter >= 2 {
		return total.neg()
	}
	return total
}
