package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// A uint128 is the size of a coefficient. Quotients have 16 to 20 digits, so half of them just miss an int64, and
// computing with those in two words takes a fraction of the time that package big does.
type uint128 struct{ hi, lo uint64 }

// New128 is New for a coefficient given as the two halves of its two's complement.
func New128(hi int64, lo uint64, scale int32) Decimal {
	size := uint128{uint64(hi), lo}
	if hi < 0 {
		size = uint128{}.minus(size)
	}
	return size.decimal(hi < 0, scale)
}

// size returns the absolute value of a finite d's coefficient, if that fits.
func (d Decimal) size() (_ uint128, ok bool) {
	if d.wide == nil {
		return uint128{lo: abs64(d.coef)}, true
	}
	switch words := d.wide.Bits(); {
	case bits.UintSize != 64 || len(words) > 2:
		return uint128{}, false
	case len(words) == 2:
		return uint128{uint64(words[1]), uint64(words[0])}, true
	default:
		return uint128{lo: uint64(words[0])}, true
	}
}

// sizeAt is size at a scale no less than d's own.
func (d Decimal) sizeAt(scale int32) (size uint128, ok bool) {
	size, ok = d.size()
	for shift := scale - d.scale; ok && shift > 0 && size != (uint128{}); shift -= MaxSmallDigits {
		size, ok = size.times(uint64(Pow10[min(shift, MaxSmallDigits)]))
	}
	return size, ok
}

func (d Decimal) negative() bool { return d.coef < 0 || d.wide != nil && d.wide.Sign() < 0 }

// decimal allocates once at most.
func (a uint128) decimal(negative bool, scale int32) Decimal {
	switch {
	case a.hi == 0 && negative && a.lo <= -math.MinInt64:
		return New(int64(-a.lo), scale)
	case a.hi == 0 && a.lo <= math.MaxInt64:
		return New(int64(a.lo), scale)
	}
	const wordsPerHalf = 64 / bits.UintSize
	var wide struct {
		big.Int
		words [2 * wordsPerHalf]big.Word
	}
	for i := range wordsPerHalf {
		wide.words[i], wide.words[wordsPerHalf+i] = big.Word(a.lo>>(32*i)), big.Word(a.hi>>(32*i))
	}
	if wide.SetBits(wide.words[:]); negative {
		wide.Neg(&wide.Int)
	}
	return Decimal{wide: &wide.Int, scale: scale}
}

func (a uint128) compare(b uint128) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

func (a uint128) plus(b uint128) (_ uint128, ok bool) {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, carry := bits.Add64(a.hi, b.hi, carry)
	return uint128{hi, lo}, carry == 0
}

func (a uint128) minus(b uint128) uint128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return uint128{a.hi - b.hi - borrow, lo}
}

func (a uint128) times(factor uint64) (_ uint128, ok bool) {
	carry, lo := bits.Mul64(a.lo, factor)
	lost, hi := bits.Mul64(a.hi, factor)
	hi, carry = bits.Add64(hi, carry, 0)
	return uint128{hi, lo}, lost|carry == 0
}

func (a uint128) divMod(divisor uint64) (quotient uint128, rest uint64) {
	if rest = a.hi; rest >= divisor {
		quotient.hi, rest = rest/divisor, rest%divisor
	}
	quotient.lo, rest = bits.Div64(rest, a.lo, divisor)
	return quotient, rest
}

func (a uint128) over(divisor uint64, mode rounding) uint128 {
	quotient, rest := a.divMod(divisor)
	var up uint128
	if rest >= divisor-rest {
		up.lo = uint64(mode)
	}
	quotient, _ = quotient.plus(up) // There is no rest unless the quotient is less than a.
	return quotient
}

// add128 returns the sum of two finite numbers at a scale, if both and the sum fit.
func add128(d, e Decimal, scale int32) (_ Decimal, ok bool) {
	a, aFits := d.sizeAt(scale)
	b, bFits := e.sizeAt(scale)
	switch {
	case !aFits || !bFits:
		return Decimal{}, false
	case d.negative() == e.negative():
		a, ok = a.plus(b)
		return a.decimal(d.negative(), scale), ok
	case a.compare(b) >= 0:
		return a.minus(b).decimal(d.negative(), scale), true
	}
	return b.minus(a).decimal(e.negative(), scale), true
}

// multiply128 returns the product of two finite numbers, if it fits.
func multiply128(d, e Decimal) (_ Decimal, ok bool) {
	a, aFits := d.size()
	b, bFits := e.size()
	if b.hi != 0 {
		a, b = b, a
	}
	if a, ok = a.times(b.lo); !ok || !aFits || !bFits || b.hi != 0 {
		return Decimal{}, false
	}
	return a.decimal(d.negative() != e.negative(), d.scale+e.scale), true
}
