// Package compare declares the six comparison operators of every type that has an order, and the casts of the
// object identifier types, which compare as oids.
//
// One body serves all types: it compares by kind, after applying the type's SortKey if it has one.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

var operators = []struct {
	comparison     builtin.Comparison
	symbol, suffix string
}{
	{builtin.Equal, "=", "eq"}, {builtin.NotEqual, "<>", "ne"}, {builtin.Less, "<", "lt"},
	{builtin.LessEqual, "<=", "le"}, {builtin.Greater, ">", "gt"}, {builtin.GreaterEqual, ">=", "ge"},
}

// prefixes start the names of a type's comparison functions, where that is not its name and an underscore.
var prefixes = map[*types.Type]string{
	types.Bool: "bool", types.Int2: "int2", types.Int4: "int4", types.Int8: "int8", types.Oid: "oid",
	types.Float4: "float4", types.Float8: "float8", types.Name: "name", types.Bpchar: "bpchar", types.Bytea: "bytea",
}

func functionName(t *types.Type, c builtin.Comparison, suffix string) string {
	if t == types.Text && (c == builtin.Equal || c == builtin.NotEqual) {
		return "text" + suffix
	}
	return cmp.Or(prefixes[t], t.Name+"_") + suffix
}

// Symbol returns the operator of a comparison.
func Symbol(c builtin.Comparison) string {
	for _, op := range operators {
		if op.comparison == c {
			return op.symbol
		}
	}
	return ""
}

// Func returns a comparison of any two values of one type.
func Func(c builtin.Comparison) *builtin.Func { return generic[c] }

var generic = func() map[builtin.Comparison]*builtin.Func {
	funcs := map[builtin.Comparison]*builtin.Func{}
	for _, op := range operators {
		funcs[op.comparison] = new(declare(types.AnyElement, types.AnyElement, op.symbol, op.comparison))
	}
	return funcs
}()

func declare(left, right *types.Type, symbol string, c builtin.Comparison) builtin.Func {
	return builtin.Func{
		Symbol: symbol, Comparison: c, Args: []builtin.Param{{Type: left}, {Type: right}}, Result: types.Bool,
		Volatility: builtin.Immutable, DirectArgs: -1, Impl: builtin.Impl{Strict: true, Scalar: body(c)},
	}
}

// Funcs returns the declarations.
func Funcs() (funcs []builtin.Func) {
	pair := func(left, right *types.Type) {
		for _, op := range operators {
			f := declare(left, right, op.symbol, op.comparison)
			if left == right && left.Category != types.PseudoCategory {
				f.Name = functionName(left, op.comparison, op.suffix)
			}
			funcs = append(funcs, f)
		}
	}
	for _, family := range [][]*types.Type{{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8}} {
		for _, left := range family {
			for _, right := range family {
				if left != right {
					pair(left, right)
				}
			}
		}
	}
	for _, t := range types.All() {
		switch {
		case t.IsObjectName():
			funcs = append(funcs, objectNameCasts(t.Name)...)
		case t == types.Varchar || t == types.Cidr: // These borrow the operators of text and inet.
		case t == types.AnyArray || t.Name == "oidvector" || t == types.AnyEnum || t == types.AnyRange,
			!t.Unordered && t.Elem == nil && t != types.Unknown:
			pair(t, t)
		}
	}
	return slices.Concat(funcs, imageOperators(), hashFuncs())
}

func objectNameCasts(name string) []builtin.Func {
	unsigned := builtin.Pure1(func(n int64) int64 { return int64(uint32(n)) })
	return []builtin.Func{
		builtin.Cast("oid", name, builtin.Implicit, builtin.Relabel),
		builtin.Cast(name, "oid", builtin.Implicit, builtin.Relabel),
		builtin.Cast(name, "int8", builtin.Assignment, builtin.Relabel),
		builtin.Cast(name, "int4", builtin.Assignment, builtin.Pure1(func(oid int64) int64 { return int64(int32(oid)) })),
		builtin.Cast("int2", name, builtin.Implicit, unsigned),
		builtin.Cast("int4", name, builtin.Implicit, unsigned),
		builtin.Cast("int8", name, builtin.Implicit, builtin.With1(func(c *builtin.Call, n int64) (int64, error) {
			d, err := types.Oid.Parse(c.Env, fmt.Sprint(n))
			return d.Int, err
		})),
	}
}

func body(comparison builtin.Comparison) func(*builtin.Call, []*vector.Vector, *vector.Vector) error {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) error {
		builtin.BeginStrict(c, args, out)
		left, right := args[0], args[1]
		switch left.Kind {
		case vector.Int:
			ordered(comparison, left.Ints, right.Ints, out.Ints)
		case vector.Float:
			if hasNaN(left) || hasNaN(right) {
				by(comparison, vector.CompareFloats, left.Floats, right.Floats, out)
			} else {
				ordered(comparison, left.Floats, right.Floats, out.Ints)
			}
		case vector.Decimal:
			if xs, ys, ok := atOneScale(left, right, out.Ints); ok {
				ordered(comparison, xs, ys, out.Ints)
			} else {
				by(comparison, decimal.Decimal.Cmp, left.Decimals(), right.Decimals(), out)
			}
		default:
			compareStrings(c, comparison, left, right, out)
		}
		return nil
	}
}

func hasNaN(v *vector.Vector) bool {
	floats := v.Floats
	if v.Const {
		floats = floats[:min(1, len(floats))]
	}
	return slices.ContainsFunc(floats, math.IsNaN)
}

// atOneScale returns the coefficients of two scaled vectors at the greater of their scales, those of one in scratch.
func atOneScale(left, right *vector.Vector, scratch []int64) (xs, ys []int64, ok bool) {
	leftScale, leftScaled := left.Scaled()
	rightScale, rightScaled := right.Scaled()
	switch shift := leftScale - rightScale; {
	case !leftScaled || !rightScaled || shift > decimal.MaxSmallDigits:
		return nil, nil, false
	case shift == 0:
		return left.Ints, right.Ints, true
	case shift < 0:
		ys, xs, ok = atOneScale(right, left, scratch)
		return xs, ys, ok
	default:
		var bound int64
		factor := decimal.Pow10[shift]
		for i, coef := range right.Ints[:len(scratch)] {
			scratch[i] = coef * factor
			bound |= coef ^ coef>>63
		}
		return left.Ints, scratch, bound < math.MaxInt64/factor
	}
}

func compareStrings(c *builtin.Call, comparison builtin.Comparison, left, right, out *vector.Vector) {
	if c.Args[0].Underlying() == types.Interval { // Its keys would cost an allocation for each row.
		by(comparison, datetime.CompareIntervals, left.Strings(), right.Strings(), out)
		return
	}
	if c.Args[0].SortKey != nil {
		scratch, ok := c.State.(*[2]vector.Vector)
		if !ok {
			scratch = new([2]vector.Vector)
			c.State = scratch
		}
		left, right = c.Args[0].ComparableVector(left, &scratch[0]), c.Args[1].ComparableVector(right, &scratch[1])
	}
	if comparison == builtin.Equal || comparison == builtin.NotEqual {
		ordered(comparison, left.Strings(), right.Strings(), out.Ints)
	} else {
		by(comparison, strings.Compare, left.Strings(), right.Strings(), out)
	}
}

// ordered compares with Go's own operators, NULL rows too, so that its loops have no branch.
func ordered[T cmp.Ordered](comparison builtin.Comparison, left, right []T, out []int64) {
	if comparison == builtin.Greater || comparison == builtin.LessEqual {
		comparison, left, right = comparison.Flip(), right, left
	}
	negate := vector.BoolInt(comparison == builtin.NotEqual || comparison == builtin.GreaterEqual)
	left, right = left[:len(out)], right[:len(out)]
	if comparison == builtin.Equal || comparison == builtin.NotEqual {
		for i := range out {
			out[i] = vector.BoolInt(left[i] == right[i]) ^ negate
		}
		return
	}
	for i := range out {
		out[i] = vector.BoolInt(left[i] < right[i]) ^ negate
	}
}

func by[T any](comparison builtin.Comparison, order func(T, T) int, left, right []T, out *vector.Vector) {
	for i := range out.Ints {
		if !out.IsNull(i) {
			out.Ints[i] = vector.BoolInt(comparison.Holds(order(left[i], right[i])))
		}
	}
}
