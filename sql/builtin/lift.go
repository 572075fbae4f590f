package builtin

import (
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// The functions here lift a body over single values to one over vectors. All but Lenient are strict. A body is Pure
// if it cannot fail, Try if it can, and With if it also needs its Call. Each has a loop of its own, since one that
// wrapped another would cost a second call for each row.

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
		return finished(out, err)
	}}
}

// finished codes decimal results as coefficients where it can, so that whatever reads them next may use its kernel.
func finished(out *vector.Vector, err error) error {
	if err == nil && out.Kind == vector.Decimal {
		out.TryScale()
	}
	return err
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

// lift1 makes a body of a loop over some live rows of one argument.
func lift1[A, R Value](loop func(c *Call, live []int32, xs []A, results []R) error) Impl {
	kinds := []vector.Kind{kindOf[A]()}
	stride := rowsPerPoll(append(kinds, kindOf[R]()))
	return strict(kinds, func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) error {
		xs := values[A](c, args[0], 0)
		return c.eachStretch(out, stride, func(live []int32) error { return loop(c, live, xs, results) })
	})
}

// With1 lifts a body of one argument that needs its Call.
func With1[A, R Value](f func(*Call, A) (R, error)) Impl {
	return lift1(func(c *Call, live []int32, xs []A, results []R) (err error) {
		for _, i := range live {
			if results[i], err = f(c, xs[i]); err != nil {
				break
			}
		}
		return err
	})
}

// Try1 lifts a body of one argument that can fail.
func Try1[A, R Value](f func(A) (R, error)) Impl {
	return lift1(func(_ *Call, live []int32, xs []A, results []R) (err error) {
		for _, i := range live {
			if results[i], err = f(xs[i]); err != nil {
				break
			}
		}
		return err
	})
}

// Pure1 lifts a body of one argument that cannot fail.
func Pure1[A, R Value](f func(A) R) Impl {
	return lift1(func(_ *Call, live []int32, xs []A, results []R) error {
		for _, i := range live {
			results[i] = f(xs[i])
		}
		return nil
	})
}

// lift2 makes a body of a loop over some live rows of two arguments.
func lift2[A, B, R Value](loop func(c *Call, live []int32, xs []A, ys []B, results []R) error) Impl {
	kinds := []vector.Kind{kindOf[A](), kindOf[B]()}
	stride := rowsPerPoll(append(kinds, kindOf[R]()))
	return strict(kinds, func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) error {
		xs, ys := values[A](c, args[0], 0), values[B](c, args[1], 1)
		return c.eachStretch(out, stride, func(live []int32) error { return loop(c, live, xs, ys, results) })
	})
}

// With2 lifts a body of two arguments that needs its Call.
func With2[A, B, R Value](f func(*Call, A, B) (R, error)) Impl {
	return lift2(func(c *Call, live []int32, xs []A, ys []B, results []R) (err error) {
		for _, i := range live {
			if results[i], err = f(c, xs[i], ys[i]); err != nil {
				break
			}
		}
		return err
	})
}

// Try2 lifts a body of two arguments that can fail.
func Try2[A, B, R Value](f func(A, B) (R, error)) Impl {
	return lift2(func(_ *Call, live []int32, xs []A, ys []B, results []R) (err error) {
		for _, i := range live {
			if results[i], err = f(xs[i], ys[i]); err != nil {
				break
			}
		}
		return err
	})
}

// Pure2 lifts a body of two arguments that cannot fail.
func Pure2[A, B, R Value](f func(A, B) R) Impl {
	return lift2(func(_ *Call, live []int32, xs []A, ys []B, results []R) error {
		for _, i := range live {
			results[i] = f(xs[i], ys[i])
		}
		return nil
	})
}

// lift3 makes a body of a loop over some live rows of three arguments.
func lift3[A, B, C, R Value](loop func(c *Call, live []int32, xs []A, ys []B, zs []C, results []R) error) Impl {
	kinds := []vector.Kind{kindOf[A](), kindOf[B](), kindOf[C]()}
	stride := rowsPerPoll(append(kinds, kindOf[R]()))
	return strict(kinds, func(c *Call, args []*vector.Vector, out *vector.Vector, results []R) error {
		xs, ys, zs := values[A](c, args[0], 0), values[B](c, args[1], 1), values[C](c, args[2], 2)
		return c.eachStretch(out, stride, func(live []int32) error { return loop(c, live, xs, ys, zs, results) })
	})
}

// With3 lifts a body of three arguments that needs its Call.
func With3[A, B, C, R Value](f func(*Call, A, B, C) (R, error)) Impl {
	return lift3(func(c *Call, live []int32, xs []A, ys []B, zs []C, results []R) (err error) {
		for _, i := range live {
			if results[i], err = f(c, xs[i], ys[i], zs[i]); err != nil {
				break
			}
		}
		return err
	})
}

// Try3 lifts a body of three arguments that can fail.
func Try3[A, B, C, R Value](f func(A, B, C) (R, error)) Impl {
	return lift3(func(_ *Call, live []int32, xs []A, ys []B, zs []C, results []R) (err error) {
		for _, i := range live {
			if results[i], err = f(xs[i], ys[i], zs[i]); err != nil {
				break
			}
		}
		return err
	})
}

// Pure3 lifts a body of three arguments that cannot fail.
func Pure3[A, B, C, R Value](f func(A, B, C) R) Impl {
	return lift3(func(_ *Call, live []int32, xs []A, ys []B, zs []C, results []R) error {
		for _, i := range live {
			results[i] = f(xs[i], ys[i], zs[i])
		}
		return nil
	})
}
