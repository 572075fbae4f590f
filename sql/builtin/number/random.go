package number

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/number/libm"
)

// Session is what the random functions need of builtin.Call.Session.
type Session interface {
	// Random returns the same generator for as long as the session lasts.
	Random() *Generator
}

// A Generator is a session's source of random numbers. The zero value seeds itself.
//
// It is xoroshiro128**, seeded and consumed as in PostgreSQL, so a script that calls setseed gets the same data.
type Generator struct{ s0, s1 uint64 }

func randomFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("setseed(float8) void", builtin.With1(setSeed)),
		builtin.Fn("random() float8", builtin.With0(func(c *builtin.Call) (float64, error) { return generator(c).fraction(), nil })),
		builtin.Fn("random(min int4, max int4) int4", builtin.With2(randomInteger)),
		builtin.Fn("random(min int8, max int8) int8", builtin.With2(randomInteger)),
		builtin.Fn("random(min numeric, max numeric) numeric", builtin.With2(randomNumeric)),
		builtin.Fn("random_normal(mean float8 = 0, stddev float8 = 1) float8", builtin.With2(randomNormal)),
	}
	for i, f := range funcs {
		funcs[i] = f.InSession().Volatile()
	}
	return funcs
}

func generator(c *builtin.Call) *Generator {
	g := c.Session.(Session).Random()
	if *g == (Generator{}) {
		g.seed(rand.Uint64())
	}
	return g
}

// seed spreads 64 bits over the state with SplitMix64.
func (g *Generator) seed(seed uint64) {
	split := func() uint64 {
		seed += 0x9e3779b97f4a7c15
		z := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	g.s0, g.s1 = split(), split()
}

func (g *Generator) next() uint64 {
	s0, mixed := g.s0, g.s0^g.s1
	g.s0, g.s1 = bits.RotateLeft64(s0, 24)^mixed^mixed<<16, bits.RotateLeft64(mixed, 37)
	return bits.RotateLeft64(s0*5, 7) * 9
}

// fraction is uniform in [0, 1).
func (g *Generator) fraction() float64 { return float64(g.next()>>12) / (1 << 52) }

// upTo is uniform in [0, limit].
func (g *Generator) upTo(limit uint64) uint64 {
	for limit != 0 {
		if x := g.next() >> bits.LeadingZeros64(limit); x <= limit {
			return x
		}
	}
	return 0
}

// numericUpTo is uniform among the numbers in [0, limit] that have its scale. It draws as many digits as limit has, in
// runs of up to four groups of four, until they do not exceed it.
func (g *Generator) numericUpTo(limit numeric) numeric {
	const group, run = 4, 16
	if limit.IsZero() {
		return limit
	}
	padding := -limit.IntegerDigits() & (group - 1)
	tail := max(padding+limit.IntegerDigits()+limit.Scale()-run, 0)
	head, _ := limit.Shift(limit.Scale() - tail).Trunc(0).Small()
	for {
		x := intToNumeric(int64(g.upTo(uint64(head))))
		for left := tail; left > 0; {
			digits, groups := min(left, group), int32(1)
			if left >= run {
				groups = run / group
			}
			drawn, unit := int64(g.upTo(uint64(decimal.Pow10[digits*groups]-1))), decimal.Pow10[digits]
			for range groups {
				x, drawn = x.Shift(digits).Add(intToNumeric(drawn%unit)), drawn/unit
			}
			left -= digits * groups
		}
		if x = x.Shift(-limit.Scale()); x.Cmp(limit) <= 0 {
			return x
		}
	}
}

func setSeed(c *builtin.Call, seed float64) (string, error) {
	if math.IsNaN(seed) || math.Abs(seed) > 1 {
		return "", invalidParameter("setseed parameter %.6g is out of allowed range [-1,1]", seed)
	}
	generator(c).seed(uint64(int64((1<<52 - 1) * seed)))
	return "", nil
}

var errBoundsReversed = invalidParameter("lower bound must be less than or equal to upper bound")

func randomInteger(c *builtin.Call, low, high int64) (int64, error) {
	if low > high {
		return 0, errBoundsReversed
	}
	return low + int64(generator(c).upTo(uint64(high-low))), nil
}

func randomNumeric(c *builtin.Call, low, high numeric) (numeric, error) {
	if err := requireFinite([]string{"lower bound", "upper bound"}, low, high); err != nil {
		return numeric{}, err
	}
	if low.Cmp(high) > 0 {
		return numeric{}, errBoundsReversed
	}
	return low.Add(generator(c).numericUpTo(high.Sub(low))), nil
}

// randomNormal uses the Box-Muller transform.
func randomNormal(c *builtin.Call, mean, stddev float64) (float64, error) {
	g := generator(c)
	radius := math.Sqrt(-2 * libm.Log(1-g.fraction()))
	return stddev*(radius*libm.Sin(2*math.Pi*(1-g.fraction()))) + mean, nil
}
