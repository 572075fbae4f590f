package decimal

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
)

// The limits of a number that may be stored or shown.
const (
	MaxIntegerDigits = 131072
	MaxScale         = 16383
)

// The ways in which an operation fails. Each has PostgreSQL's wording.
var (
	ErrSyntax         = errors.New("invalid input syntax for type numeric")
	ErrOverflow       = errors.New("value overflows numeric format")
	ErrDivisionByZero = errors.New("division by zero")
)

// Overflows reports whether d has more than MaxIntegerDigits before the point. Operations that return no error leave
// this check to their caller.
func (d Decimal) Overflows() bool {
	return d.wide != nil && d.wide.BitLen() > 3*MaxIntegerDigits && d.IntegerDigits() > MaxIntegerDigits
}

func checked(d Decimal) (Decimal, error) {
	if d.Overflows() {
		return Decimal{}, ErrOverflow
	}
	return d, nil
}

// IntegerDigits is the least n for which |d| < 10^n, and so is 0 or less below 1. d is finite and not zero.
func (d Decimal) IntegerDigits() int32 {
	if d.wide == nil {
		return int32(digitsIn(abs64(d.coef))) - d.scale
	}
	n := int32(float64(d.wide.BitLen()) * (math.Ln2 / math.Ln10))
	if d.wide.CmpAbs(bigPow10(n)) >= 0 {
		n++
	}
	return n - d.scale
}

// digitsIn is 0 for 0. x has 63 bits at most, or is 2^63.
func digitsIn(x uint64) int {
	n := bits.Len64(x) * 1233 >> 12 // 1233/4096 is just under log10(2).
	if n <= MaxSmallDigits && x >= uint64(Pow10[n]) {
		n++
	}
	return n
}

// groupDigits is the size of the digit groups, aligned at the point, in which PostgreSQL holds a number. They show in
// the scales of its results.
const groupDigits = 4

// leadingGroup returns the first group of |d| that is not zero, and its power of 10,000. Both are 0 if d is.
func (d Decimal) leadingGroup() (group int64, weight int32) {
	if d.wide == nil {
		return leadingSmallGroup(abs64(d.coef), d.scale)
	}
	weight = (d.IntegerDigits() - 1) >> 2
	group, _ = d.Shift(-weight * groupDigits).Trunc(0).Small()
	return max(group, -group), weight
}

// leadingSmallGroup is leadingGroup for the size of a coefficient that fits an int64.
func leadingSmallGroup(size uint64, scale int32) (group int64, weight int32) {
	if size == 0 {
		return 0, 0
	}
	weight = (int32(digitsIn(size)) - scale - 1) >> 2
	below := scale + weight*groupDigits // The digits after the group.
	if below > 0 {
		return int64(size / uint64(Pow10[below])), weight
	}
	return int64(size) * Pow10[-below], weight
}

func abs64(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

var commonPow10 = func() (p [80]*big.Int) {
	p[0] = big.NewInt(1)
	for i := 1; i < len(p); i++ {
		p[i] = new(big.Int).Mul(p[i-1], big.NewInt(10))
	}
	return p
}()

// bigPow10 returns 10^n, which the caller must not change.
func bigPow10(n int32) *big.Int {
	if int(n) < len(commonPow10) {
		return commonPow10[n]
	}
	return new(big.Int).Exp(commonPow10[1], big.NewInt(int64(n)), nil)
}
