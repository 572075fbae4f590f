// Package random seeds randomized tests, and makes values for them that favour the edges of each type.
//
// TARN_TEST_SCALE multiplies the number of seeds that each test tries, and TARN_TEST_SEED is the first of them.
package random

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// Run runs test once for each of n seeds, as subtests named by them.
func Run(t *testing.T, n int, test func(t *testing.T, rng *rand.Rand)) {
	first, _ := strconv.Atoi(os.Getenv("TARN_TEST_SEED"))
	scale, _ := strconv.Atoi(os.Getenv("TARN_TEST_SCALE"))
	for seed := first; seed < first+n*max(scale, 1) && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

// Pick returns one of the choices.
func Pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// Types has every logical type, and a numeric for each way that one is stored.
var Types = []vector.Type{
	{Logical: vector.Int64}, {Logical: vector.Int32}, {Logical: vector.Int16}, {Logical: vector.Bool},
	{Logical: vector.Date}, {Logical: vector.Time}, {Logical: vector.Timestamp}, {Logical: vector.TimestampTZ},
	{Logical: vector.Float64}, {Logical: vector.Float32},
	{Logical: vector.Text}, {Logical: vector.JSON}, {Logical: vector.UUID}, {Logical: vector.Binary},
	{Logical: vector.Numeric},
	{Logical: vector.Numeric, Precision: 5, Scale: 2},
	{Logical: vector.Numeric, Precision: 18, Scale: 4},
	{Logical: vector.Numeric, Precision: 38, Scale: 10},
	{Logical: vector.Numeric, Precision: 60, Scale: 3},
	{Logical: vector.Numeric, Precision: 3, Scale: 5},
}

// Value returns a value of the type that is not NULL.
func Value(rng *rand.Rand, t vector.Type) vector.Datum {
	switch t.Logical {
	case vector.Int32, vector.Date:
		return integer(rng, math.MaxInt32)
	case vector.Int16:
		return integer(rng, math.MaxInt16)
	case vector.Bool:
		return vector.IntDatum(rng.Int64N(2))
	case vector.Time:
		return vector.IntDatum(Pick(rng, 0, rng.Int64N(86400e6), 86400e6))
	case vector.Float64:
		return vector.FloatDatum(float(rng))
	case vector.Float32:
		return vector.FloatDatum(float64(float32(float(rng))))
	case vector.Numeric:
		return vector.DecDatum(number(rng, t))
	case vector.Text:
		return vector.StrDatum(text(rng, "a", "b", "é", " "))
	case vector.JSON:
		return vector.StrDatum(strconv.Quote(text(rng, "a", "b")))
	case vector.UUID:
		return vector.StrDatum(fmt.Sprintf("%016x", rng.Uint64()>>rng.IntN(64)))
	case vector.Binary:
		return vector.StrDatum(text(rng, "\x00", "\x01", "\xff", "a"))
	}
	return integer(rng, math.MaxInt64)
}

func integer(rng *rand.Rand, limit int64) vector.Datum {
	v := Pick(rng, rng.Int64N(5), rng.Int64N(limit)>>rng.IntN(40), rng.Int64N(300), limit-rng.Int64N(3))
	return vector.IntDatum(Pick(rng, v, ^v))
}

func float(rng *rand.Rand) float64 {
	f := Pick(rng, 0, 1, rng.Float64(), rng.ExpFloat64()*1e9, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1))
	return Pick(rng, f, f, f, -f, -f, -f, math.NaN())
}

func number(rng *rand.Rand, t vector.Type) decimal.Decimal {
	if rng.IntN(20) == 0 {
		return decimal.Special(Pick(rng, decimal.NaN, decimal.PosInf, decimal.NegInf))
	}
	if t.Precision == 0 {
		t.Precision, t.Scale = 50, Pick[int32](rng, 0, 1, 2, 30)
	}
	digits := []byte(Pick(rng, "+", "-"))
	for range Pick(rng, 1, 2, 1+rng.Int32N(t.Precision), t.Precision) {
		digits = append(digits, Pick[byte](rng, '0', '1', '9'))
	}
	coef, _ := new(big.Int).SetString(string(digits), 10)
	return decimal.NewBig(coef, t.Scale)
}

func text(rng *rand.Rand, alphabet ...string) string {
	s := strings.Repeat(Pick(rng, alphabet...), Pick(rng, 0, 0, 0, 7, 16, 60))
	for range rng.IntN(4) {
		s += Pick(rng, alphabet...)
	}
	return s
}

// Show spells a value so that two spellings are equal only if the values are exactly so.
func Show(kind vector.Kind, d vector.Datum) string {
	switch {
	case d.Null:
		return "NULL"
	case kind == vector.Int:
		return strconv.FormatInt(d.Int, 10)
	case kind == vector.Float:
		return strconv.FormatFloat(d.Float, 'g', -1, 64)
	case kind == vector.Bytes:
		return strconv.Quote(d.Str)
	}
	return d.Dec.String()
}

// ShowAll spells each of the values.
func ShowAll(kind vector.Kind, values []vector.Datum) []string {
	shown := make([]string, len(values))
	for i, d := range values {
		shown[i] = Show(kind, d)
	}
	return shown
}

// ShowVector spells each row of v.
func ShowVector(v *vector.Vector) []string {
	shown := make([]string, v.Len())
	for i := range shown {
		shown[i] = Show(v.Kind, v.Get(i))
	}
	return shown
}
