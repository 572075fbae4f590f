package number

import (
	"math"
	"strconv"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// cast declares a cast that can also be called by the name of its result type.
func cast(from, to string, context builtin.CastContext, impl builtin.Impl) builtin.Func {
	return fn(impl, "%s(%s) %[1]s", to, from).AsCast(context)
}

// relabel declares a cast that changes no bits. Its function form needs a body all the same.
func relabel[T builtin.Value](from, to string, context builtin.CastContext) []builtin.Func {
	return []builtin.Func{builtin.Cast(from, to, context, builtin.Relabel), fn(builtin.Pure1(identity[T]), "%s(%s) %[1]s", to, from)}
}

func casts() []builtin.Func {
	intToOID, boolToText := builtin.Pure1(func(x int64) int64 { return int64(uint32(x)) }), builtin.Pure1(strconv.FormatBool)
	funcs := []builtin.Func{
		cast("int4", "bool", builtin.Explicit, builtin.Pure1(func(x int64) bool { return x != 0 })),
		cast("bool", "text", builtin.Assignment, boolToText),
		builtin.Cast("bool", "varchar", builtin.Assignment, boolToText),
		builtin.Cast("bool", "bpchar", builtin.Assignment, boolToText),
		builtin.Cast("int2", "oid", builtin.Implicit, intToOID),
		builtin.Cast("int4", "oid", builtin.Implicit, intToOID),
		cast("int8", "oid", builtin.Implicit, builtin.Try1(int8ToOID)),
		builtin.Cast("oid", "int4", builtin.Assignment, builtin.Pure1(integer.wrap)),
		cast("float8", "float4", builtin.Assignment, builtin.Try1(func(x float64) (float64, error) { return float4.check(x, isInf(x), x == 0) })),
		cast("numeric", "float4", builtin.Implicit, builtin.Try1(float4.fromNumeric)),
		cast("numeric", "float8", builtin.Implicit, kernel(scaledToFloats).Before(builtin.Try1(float8.fromNumeric))),
	}
	funcs = append(funcs, relabel[int64]("bool", "int4", builtin.Explicit)...)
	funcs = append(funcs, relabel[int64]("oid", "int8", builtin.Assignment)...)
	funcs = append(funcs, relabel[float64]("float4", "float8", builtin.Implicit)...)
	for _, t := range floatTypes {
		funcs = append(funcs, cast(t.name, "numeric", builtin.Assignment, builtin.Pure1(t.toNumeric)))
	}
	for i, t := range intTypes {
		funcs = append(funcs, t.casts(intTypes[i+1:])...)
	}
	return funcs
}

// casts declares the casts between t and the types that have a greater range.
func (t *intType) casts(wider []*intType) []builtin.Func {
	funcs := []builtin.Func{
		cast(t.name, "float4", builtin.Implicit, builtin.Pure1(func(x int64) float64 { return float64(float32(x)) })),
		cast(t.name, "float8", builtin.Implicit, kernel(intsToFloats).Before(builtin.Pure1(func(x int64) float64 { return float64(x) }))),
		cast(t.name, "numeric", builtin.Implicit, kernel(intsToScaled).Before(builtin.Pure1(intToNumeric))),
		cast("float4", t.name, builtin.Assignment, builtin.Try1(t.fromFloat)),
		cast("float8", t.name, builtin.Assignment, builtin.Try1(t.fromFloat)),
		cast("numeric", t.name, builtin.Assignment, kernel(t.fromScaled).Before(builtin.Try1(t.fromNumeric))),
	}
	narrow := kernel(t.narrowing).Before(builtin.Try1(func(x int64) (int64, error) { return t.check(x, false) }))
	for _, wide := range wider {
		funcs = append(funcs, cast(wide.name, t.name, builtin.Assignment, narrow))
		funcs = append(funcs, relabel[int64](t.name, wide.name, builtin.Implicit)...)
	}
	return funcs
}

func intToNumeric(x int64) numeric { return decimal.New(x, 0) }

func int8ToOID(x int64) (int64, error) {
	if x < 0 || x > math.MaxUint32 {
		return 0, outOfRange("OID out of range")
	}
	return x, nil
}

func (t *intType) fromFloat(x float64) (int64, error) {
	x = math.RoundToEven(x)
	return t.check(int64(x), math.IsNaN(x) || x < -(1<<63) || x >= 1<<63)
}

func (t *intType) fromNumeric(x numeric) (int64, error) {
	switch {
	case x.Form() == decimal.NaN:
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert NaN to %s", types.ByName(t.name))
	case x.IsInf():
		return 0, pgerror.New(pgerror.FeatureNotSupported, "cannot convert infinity to %s", types.ByName(t.name))
	}
	rounded, ok := x.Int64()
	return t.check(rounded, !ok)
}

func (t floatType) toNumeric(x float64) numeric { return decimal.FromFloat(x, t.digits) }

func (t floatType) fromNumeric(x numeric) (f float64, err error) {
	if t.single {
		f = float64(x.Float32())
	} else {
		f = x.Float64()
	}
	if f, err = t.check(f, x.IsInf(), x.IsZero()); err != nil {
		return 0, outOfRange(`"%s" is out of range for type %s`, x, types.ByName(t.name))
	}
	return f, nil
}
