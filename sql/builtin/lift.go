package builtin

import (
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// The functions here lift a body over single values to one over vectors. All but Lenient are strict. A body is Pure
// if it cannot fail, Try if it can, and With if it also needs its Call.

// Value is a Go type that a lifted body takes or returns.
type Value interface{ vector.Value | bool }

func kindOf[T Value]() vector.Kind {
	switch any((*T)(nil)).(type) {
	case *float64:
		return vector.Float
	case *string:
		return vector.Bytes
	case *decimal.Decimal:
		return vector.Decimal
	default:
		return vector.Int
	}
}

// values returns v as a slice of T. Booleans are held as integers, so they go through the numbered scratch slice.
func values[T Value](c *Call, v *vector.Vector, scratch int) (s []T) {
	switch s := any(&s).(type) {
	case *[]int64:
		*s = v.Ints
	case *[]float64:
		*s = v.Floats
	case *[]string:
		*s = v.Strings()
	case *[]decimal.Decimal:
		*s = v.Decimals()
	case *[]bool:
		for len(c.bools) <= scratch {
			c.bools = append(c.bools, nil)
		}
		c.bools[scratch] = vector.Resize(c.bools[scratch], len(v.Ints))
		*s = c.bools[scratch]
		for i, x := range v.Ints {
			(*s)[i] = x != 0
		}
	}
	return s
}

// BeginStrict sizes out for a strict body, and makes it NULL wherever an argument is.
func BeginStrict(c *Call, args []*vector.Vector, out *vector.Vector) {
	out.Reset(c.Rows)
	for _, arg := range args {
		out.AddNulls(arg)
	}
}

// strict wraps a loop that fills results, skipping the rows where out is NULL.
func strict[R Value](kinds []vector.Kind, loop func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) error) Impl {
	return Impl{Strict: true, Kinds: append(kinds, kindOf[R]()), Scalar: func(c *Call, args []*vector.Vector, out *vector.Vector) error {
		BeginStrict(c, args, out)
		results := values[R](c, out, len(args))
		err := loop(c, args, out, results)
		if bools, ok := any(&results).(*[]bool); ok {
			for i, b := range *bools {
				out.Ints[i] = vector.BoolInt(b)
			}
		}
		return err
	}}
}

// poll looks for a cancellation every few rows, since a whole batch of large values can take minutes.
func (c *Call) poll(row int) error {
	const rowsPerPoll = 16
	if row&(rowsPerPoll-1) != rowsPerPoll-1 || c.Interrupted == nil {
		return nil
	}
	return c.Interrupted()
}

// With0 lifts a body of no arguments.
func With0[R Value](f func(*Call) (R, error)) Impl {
	return strict(nil, func(c *Call, _ []*vector.Vector, _ *vector.Vector, results []R) (err error) {
		for i := 0; i < len(results) && err == nil; i++ {
			results[i], err = f(c)
		}
		return err
	})
}

// With1 lifts a body of one argument that needs its Call.
func With1[A, R Value](f func(*Call, A) (R, error)) Impl {
	return strict([]vector.Kind{kindOf[A]()}, func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) (err error) {
		xs := values[A](c, args[0], 0)
		for i := 0; i < len(results) && err == nil; i++ {
			if err = c.poll(i); err == nil && !out.IsNull(i) {
				results[i], err = f(c, xs[i])
			}
		}
		return err
	})
}

// Try1 lifts a body of one argument that can fail.
func Try1[A, R Value](f func(A) (R, error)) Impl {
	return With1(func(_ *Call, x A) (R, error) { return f(x) })
}

// Pure1 lifts a body of one argument that cannot fail.
func Pure1[A, R Value](f func(A) R) Impl {
	return With1(func(_ *Call, x A) (R, error) { return f(x), nil })
}

// With2 lifts a body of two arguments that needs its Call.
func With2[A, B, R Value](f func(*Call, A, B) (R, error)) Impl {
	return strict([]vector.Kind{kindOf[A](), kindOf[B]()}, func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) (err error) {
		xs, ys := values[A](c, args[0], 0), values[B](c, args[1], 1)
		for i := 0; i < len(results) && err == nil; i++ {
			if err = c.poll(i); err == nil && !out.IsNull(i) {
				results[i], err = f(c, xs[i], ys[i])
			}
		}
		return err
	})
}

// Try2 lifts a body of two arguments that can fail.
func Try2[A, B, R Value](f func(A, B) (R, error)) Impl {
	return With2(func(_ *Call, x A, y B) (R, error) { return f(x, y) })
}

// Pure2 lifts a body of two arguments that cannot fail.
func Pure2[A, B, R Value](f func(A, B) R) Impl {
	return With2(func(_ *Call, x A, y B) (R, error) { return f(x, y), nil })
}

// With3 lifts a body of three arguments that needs its Call.
func With3[A, B, C, R Value](f func(*Call, A, B, C) (R, error)) Impl {
	return strict([]vector.Kind{kindOf[A](), kindOf[B](), kindOf[C]()}, func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) (err error) {
		xs, ys, zs := values[A](c, args[0], 0), values[B](c, args[1], 1), values[C](c, args[2], 2)
		for i := 0; i < len(results) && err == nil; i++ {
			if err = c.poll(i); err == nil && !out.IsNull(i) {
				results[i], err = f(c, xs[i], ys[i], zs[i])
			}
		}
		return err
	})
}

// Try3 lifts a body of three arguments that can fail.
func Try3[A, B, C, R Value](f func(A, B, C) (R, error)) Impl {
	return With3(func(_ *Call, x A, y B, z C) (R, error) { return f(x, y, z) })
}

// Pure3 lifts a body of three arguments that cannot fail.
func Pure3[A, B, C, R Value](f func(A, B, C) R) Impl {
	return With3(func(_ *Call, x A, y B, z C) (R, error) { return f(x, y, z), nil })
}

// Strict lifts a body over datums: one with many, variadic or polymorphic arguments, or that may return NULL.
// The body must not keep args.
func Strict(f func(c *Call, args []Datum) (Datum, error)) Impl { return byDatum(true, f) }

// Lenient is Strict for a body that is also called with NULL arguments.
func Lenient(f func(c *Call, args []Datum) (Datum, error)) Impl { return byDatum(false, f) }

func byDatum(strict bool, f func(c *Call, args []Datum) (Datum, error)) Impl {
	return Impl{Strict: strict, Scalar: func(c *Call, args []*vector.Vector, out *vector.Vector) error {
		out.Reset(c.Rows)
		for i := range c.Rows {
			row, anyNull := c.row(args, i)
			if strict && anyNull {
				out.SetNull(i)
				continue
			}
			result, err := f(c, row)
			if err == nil {
				err = c.poll(i)
			}
			if err != nil {
				return err
			}
			out.Set(i, result)
		}
		return nil
	}}
}

// row returns row i of args, in memory that the next call reuses.
func (c *Call) row(args []*vector.Vector, i int) (row []Datum, anyNull bool) {
	c.datums = vector.Resize(c.datums, len(args))
	for j, arg := range args {
		c.datums[j] = arg.Get(i)
		anyNull = anyNull || c.datums[j].Null
	}
	return c.datums, anyNull
}
