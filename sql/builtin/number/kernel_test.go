package number

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/number/libm"
	"github.com/tarn/tarn/sql/types"
)

func drawColumn(t *rapid.T, typ *types.Type, rows int) *vector.Vector {
	v := vector.New(typ.Kind())
	limit := int64(math.MaxInt64)
	if v.Kind == vector.Decimal {
		v.ResetScaled(rows, rapid.SampledFrom([]int32{0, 2, 2, 4, 18, 25}).Draw(t, "scale"))
	} else {
		v.Reset(rows)
		limit >>= 64 - 8*typ.Len
	}
	for i := range rows {
		switch {
		case v.Kind != vector.Float:
			v.Ints[i] = rapid.Int64Range(-limit-1, limit).Draw(t, "int")
		case typ == types.Float4:
			v.Floats[i] = float64(rapid.Float32().Draw(t, "float"))
		default:
			v.Floats[i] = rapid.Float64Range(math.Inf(-1), math.Inf(1)).Draw(t, "float")
		}
		if rapid.IntRange(0, 5).Draw(t, "null") == 5 {
			v.SetNull(i)
		}
	}
	return v
}

func TestKernelsAgreeWithScalarBodies(t *testing.T) {
	type pair struct {
		kernel kernel
		scalar builtin.Impl
	}
	pairs := map[string]pair{
		"add(float8, float8) float8":         {floatKernel(addFloats), builtin.Try2(float8.add)},
		"subtract(float8, float8) float8":    {floatKernel(subtractFloats), builtin.Try2(float8.subtract)},
		"multiply(float8, float8) float8":    {floatKernel(multiplyFloats), builtin.Try2(float8.multiply)},
		"divide(float8, float8) float8":      {floatKernel(divideFloats), builtin.Try2(float8.divide)},
		"add(numeric, numeric) numeric":      {scaledSum(1, addInts), exact2(numeric.Add)},
		"subtract(numeric, numeric) numeric": {scaledSum(-1, subtractInts), exact2(numeric.Sub)},
		"multiply(numeric, numeric) numeric": {scaledProduct, exact2(numeric.Mul)},
		"power(float8, float8) float8":       {floatKernel(powerFloats), builtin.Try2(power)},
		"exp(float8) float8":                 {mathKernel(libm.ExpAll, false), builtin.Try1(exponential)},
		"ln(float8) float8":                  {mathKernel(libm.LogAll, true), logarithm(libm.Log)},
		"sin(float8) float8":                 {mathKernel(libm.SinAll, true), ofAngle(libm.Sin)},
		"acos(float8) float8":                {mathKernel(libm.AcosAll, true), within(-1, 1, libm.Acos)},
		"cast(int8) numeric":                 {intsToScaled, builtin.Pure1(intToNumeric)},
		"cast(numeric) float8":               {scaledToFloats, builtin.Try1(float8.fromNumeric)},
	}
	for name, pair := range map[string]pair{
		"floor(numeric)":       {leaning(downward).kernel(), exact1(numeric.Floor)},
		"ceil(numeric)":        {leaning(upward).kernel(), exact1(numeric.Ceil)},
		"round(numeric, int2)": {leaning(toNearest).kernel(), toScale(numeric.Round)},
		"trunc(numeric, int2)": {leaning(towardZero).kernel(), toScale(numeric.Trunc)},
	} {
		pairs[name+" numeric"] = pair
	}
	for _, typ := range intTypes {
		pairs["cast(numeric) "+typ.name] = pair{typ.fromScaled, builtin.Try1(typ.fromNumeric)}
		signature := fmt.Sprintf("(%s, %[1]s) %[1]s", typ.name)
		pairs[fmt.Sprintf("abs(%s) %[1]s", typ.name)] = pair{typ.absolute, builtin.Try1(typ.abs)}
		pairs["add"+signature] = pair{typ.kernel(addInts), builtin.Try2(typ.add)}
		pairs["subtract"+signature] = pair{typ.kernel(subtractInts), builtin.Try2(typ.subtract)}
		pairs["multiply"+signature] = pair{typ.kernel(multiplyInts), builtin.Try2(typ.multiply)}
		pairs["divide"+signature] = pair{typ.kernel(divideInts), builtin.Try2(typ.divide)}
		pairs["modulo"+signature] = pair{typ.kernel(moduloInts), builtin.Try2(modulo)}
	}
	for signature, p := range pairs {
		f := builtin.Fn(signature, p.scalar)
		t.Run(signature, rapid.MakeCheck(func(t *rapid.T) {
			call := &builtin.Call{Rows: rapid.IntRange(1, 3).Draw(t, "rows")}
			var args []*vector.Vector
			for _, arg := range f.Args {
				args = append(args, drawColumn(t, arg.Type, call.Rows))
			}
			run := func(impl builtin.Impl) (results []string) {
				out := vector.New(f.Result.Kind())
				if err := impl.Scalar(call, args, out); err != nil {
					return []string{err.Error()}
				}
				for i := range out.Len() {
					results = append(results, fmt.Sprint(out.Get(i)))
				}
				return results
			}
			require.Equal(t, run(p.scalar), run(p.kernel.Before(p.scalar)))
		}))
	}
}

func TestPriceArithmeticStaysScaled(t *testing.T) {
	unit, discount, price := vector.New(vector.Decimal), vector.New(vector.Decimal), vector.New(vector.Decimal)
	unit.Fill(vector.DecDatum(one), 2)
	copy(discount.ResetScaled(2, 2), []int64{0, 10})
	copy(price.ResetScaled(2, 2), []int64{90100, 10494950})
	share, net := vector.New(vector.Decimal), vector.New(vector.Decimal)
	require.True(t, scaledSum(-1, subtractInts)(&builtin.Call{Rows: 2}, []*vector.Vector{unit, discount}, share))
	require.True(t, scaledProduct(&builtin.Call{Rows: 2}, []*vector.Vector{price, share}, net))
	require.Equal(t, "94454.5500", net.Get(1).Dec.String())
}
