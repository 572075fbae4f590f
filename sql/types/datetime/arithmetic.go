package datetime

import "math"

// FloorDiv divides by a positive number, rounding toward negative infinity.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

func floorMod(a, b int64) int64 { return a%b + b&((a%b)>>63) }

func abs(x int64) int64  { return max(x, -x) }
func sign(x int64) int64 { return max(-1, min(x, 1)) }

// checked does integer arithmetic and remembers whether any step overflowed, so that a formula needs one test.
type checked struct{ overflowed bool }

func (c *checked) require(ok bool) { c.overflowed = c.overflowed || !ok }

func (c *checked) add(a, b int64) int64 {
	c.require((a+b > a) == (b > 0))
	return a + b
}

func (c *checked) sub(a, b int64) int64 {
	c.require((a-b < a) == (b > 0))
	return a - b
}

// scale multiplies by a positive factor.
func (c *checked) scale(a, factor int64) int64 {
	c.require(a*factor/factor == a)
	return a * factor
}

// narrow requires that a fits 32 bits.
func (c *checked) narrow(a int64) int64 {
	c.require(a == int64(int32(a)))
	return a
}

// truncate drops the fraction of f.
func (c *checked) truncate(f float64) int64 {
	c.require(f >= math.MinInt64 && f < -math.MinInt64)
	return int64(f)
}
