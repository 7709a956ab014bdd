package number

import "math"

// ordinary tells whether x is finite and not zero. Go's results for the other
// values are the ones that C defines.
func ordinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// Pow is Lua's ^ operator. Go's math.Pow rounds at each multiplication, so
// that 10^-5 would not equal 1e-5.
func Pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case !ordinary(x) || !ordinary(y) || math.IsNaN(rough), y == 1, y == 2, y == 0.5, y == -1:
		return rough
	case y == math.Trunc(y) && math.Abs(y) <= 1024 && math.Abs(rough) > 1e-280 && math.Abs(rough) < 1e280:
		return wholePower(x, int(y))
	case math.Abs(y) > 0x1p64: // zero, one or infinite
		return rough
	}
	return math.Copysign(expWide(logWide(math.Abs(x)).times(y)), rough)
}

func wholePower(x float64, n int) float64 {
	result, square := wide{hi: 1}, wide{hi: x}
	for bits := max(n, -n); bits > 0; bits >>= 1 {
		if bits&1 == 1 {
			result = result.mul(square)
		}
		square = square.mul(square)
	}
	if n < 0 {
		return wide{hi: 1}.div(result).hi
	}
	return result.hi
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	if !ordinary(x) {
		return math.Exp(x)
	}
	return expWide(wide{hi: x})
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 { return logarithm(x, wide{hi: 1}) }

// Log10 returns the decimal logarithm of x. Go's is below 3 for 1000.
func Log10(x float64) float64 { return logarithm(x, ln10()) }

// LogBase returns the logarithm of x to any base.
func LogBase(x, base float64) float64 {
	if !ordinary(base) || base < 0 || base == 1 || !ordinary(x) {
		return math.Log(x) / math.Log(base)
	}
	return logarithm(x, logWide(base))
}

func logarithm(x float64, logOfBase wide) float64 {
	if !ordinary(x) || x < 0 {
		return math.Log(x)
	}
	return logWide(x).div(logOfBase).hi
}

// reducible tells whether sinWide knows enough digits of pi for x.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 0x1p50 }

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return sinWide(x, 0).hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return sinWide(x, 1).hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return sinWide(x, 0).div(sinWide(x, 1)).hi
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 { return angle(wide{hi: y}, wide{hi: x}) }

// Asin returns the arcsine of x.
func Asin(x float64) float64 { return angle(wide{hi: x}, otherLeg(x)) }

// Acos returns the arccosine of x. Go's loses half its digits near 1, which is
// where the formula for short distances on a globe uses it.
func Acos(x float64) float64 { return angle(otherLeg(x), wide{hi: x}) }

// otherLeg returns the square root of 1 - x².
func otherLeg(x float64) wide {
	square := sum(1, -x).mul(sum(1, x))
	root := wide{hi: math.Sqrt(square.hi)}
	if root.hi == 0 {
		return wide{}
	}
	return root.add(square.div(root)).times(0.5)
}

// angle improves Go's arctangent by one step of Newton's method.
func angle(y, x wide) float64 {
	rough := math.Atan2(y.hi, x.hi)
	if size := math.Hypot(y.hi, x.hi); !reducible(rough) || size > 1e280 || size < 1e-280 {
		return rough
	}
	sin, cos := sinWide(rough, 0), sinWide(rough, 1)
	return rough + y.mul(cos).add(x.mul(sin).neg()).div(x.mul(cos).add(y.mul(sin))).hi
}
