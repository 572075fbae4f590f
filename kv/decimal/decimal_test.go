package decimal

import (
	"math"
	"math/big"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// finite favours the edges of one and two words, where the faster paths must give way.
var finite = rapid.Custom(func(t *rapid.T) Decimal {
	coef := big.NewInt(rapid.Int64().Draw(t, "coef"))
	coef.Mul(coef, big.NewInt(rapid.SampledFrom([]int64{1, 1, 1, -1, 10, math.MaxInt64}).Draw(t, "factor")))
	coef.Lsh(coef, rapid.SampledFrom([]uint{0, 0, 0, 1, 2, 65}).Draw(t, "shift"))
	return NewBig(coef, rapid.Int32Range(0, 40).Draw(t, "scale"))
})

func rat(d Decimal) *big.Rat { return new(big.Rat).SetFrac(d.Big(), bigPow10(d.scale)) }

// requireRounded checks got against big.Rat, which also rounds halves away from zero.
func requireRounded(t *rapid.T, want *big.Rat, got Decimal) {
	rounded, err := Parse(want.FloatString(int(got.scale)))
	require.NoError(t, err)
	require.Equal(t, rounded.String(), got.String())
}

func TestArithmeticMatchesRationals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, e := finite.Draw(t, "d"), finite.Draw(t, "e")
		require.Equal(t, rat(d).Cmp(rat(e)), d.Cmp(e))
		require.Zero(t, new(big.Rat).Add(rat(d), rat(e)).Cmp(rat(d.Add(e))))
		require.Zero(t, new(big.Rat).Sub(rat(d), rat(e)).Cmp(rat(d.Sub(e))))
		require.Zero(t, new(big.Rat).Mul(rat(d), rat(e)).Cmp(rat(d.Mul(e))))
		requireRounded(t, rat(d), d.Round(e.scale))
		nearest, _ := rat(d).Float64()
		require.Equal(t, math.Float64bits(nearest), math.Float64bits(d.Float64()))

		quotient, err := d.Div(e)
		if e.IsZero() {
			require.ErrorIs(t, err, ErrDivisionByZero)
			return
		}
		requireRounded(t, new(big.Rat).Quo(rat(d), rat(e)), quotient)
		whole, _ := d.DivTrunc(e)
		rest, _ := d.Mod(e)
		require.Zero(t, whole.Mul(e).Add(rest).Cmp(d))
	})
}

func TestTextRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := finite.Draw(t, "d")
		parsed, err := Parse(d.String())
		require.NoError(t, err)
		require.Zero(t, d.Cmp(parsed))
		require.Equal(t, d.scale, parsed.scale)

		f := rapid.Float64().Draw(t, "f")
		require.Zero(t, f-FromFloat(f, 0).Float64())
	})
}

func TestInexactResults(t *testing.T) {
	number := func(s string) Decimal {
		d, err := Parse(s)
		require.NoError(t, err)
		return d
	}
	text := func(d Decimal, err error) string {
		if err != nil {
			return err.Error()
		}
		return d.String()
	}
	require.Equal(t, "0.33333333333333333333", text(number("1").Div(number("3"))))
	require.Equal(t, "3.3333333333333333", text(number("10").Div(number("3"))))
	require.Equal(t, "1.414213562373095", text(number("2").Sqrt()))
	require.Equal(t, "2.7182818284590452", text(number("1").Exp()))
	require.Equal(t, "0.6931471805599453", text(number("2").Ln()))
	require.Equal(t, "6.0000000000000000", text(number("64").Log(number("2"))))
	require.Equal(t, "1.4142135623730950", text(number("2").Pow(number("0.5"))))
	require.Equal(t, "-0.1250000000000000", text(number("-2").Pow(number("-3"))))
	require.Equal(t, "0.0000000000000000", text(number("0.00").Pow(number("2147483647"))))
	require.Equal(t, ErrOverflow.Error(), text(number("10").Pow(number("131072"))))
	require.Equal(t, ErrOverflow.Error(), text(number("6000").Exp()))
}

func TestEverydayArithmeticDoesNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 64)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		price, _ := Parse("1234.56")
		share, _ := price.Mul(one.Sub(New(5, 2))).Div(New(7, 0))
		buf = share.Round(2).Append(buf[:0])
	}))
	require.Equal(t, "167.55", string(buf))
}

func TestDigitsMatchBigIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := finite.Draw(t, "d")
		require.Equal(t, rat(d).FloatString(int(d.scale)), d.String())

		if group, weight := d.leadingGroup(); !d.IsZero() {
			require.True(t, 0 < group && group < 10_000)
			require.Equal(t, New(group, 0).String(), d.Abs().Shift(-weight*groupDigits).Trunc(0).String())
		}

		hi, lo := rapid.Int64().Draw(t, "hi"), rapid.Uint64().Draw(t, "lo")
		want := new(big.Int).Lsh(big.NewInt(hi), 64)
		require.Equal(t, want.Add(want, new(big.Int).SetUint64(lo)).String(), New128(hi, lo, 0).String())
	})
}

func TestShortFloatsHaveTheFewestDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := New(rapid.Int64Range(-2e15, 2e15).Draw(t, "coef"), rapid.Int32Range(0, 8).Draw(t, "scale")).Float64()
		require.Equal(t, strconv.FormatFloat(f, 'f', -1, 64), FromFloat(f, 0).String())
	})
}
