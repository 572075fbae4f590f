package builtin

import (
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// Strict lifts a body over datums: one with many, variadic or polymorphic arguments, or that may return NULL.
// The body must not keep args.
func Strict(f func(c *Call, args []Datum) (Datum, error)) Impl { return ByRows(byDatum(f)) }

// Lenient is Strict for a body that is also called with NULL arguments.
func Lenient(f func(c *Call, args []Datum) (Datum, error)) Impl { return LenientByRows(byDatum(f)) }

func byDatum(f func(c *Call, args []Datum) (Datum, error)) RowsFunc {
	return func(c *Call, rows []int32, args []*vector.Vector, out *vector.Vector) error {
		for _, i := range rows {
			row, _ := c.row(args, int(i))
			result, err := f(c, row)
			if err != nil {
				return err
			}
			Store(out, int(i), &result)
		}
		return nil
	}
}

// row returns row i of args, in memory that the next call reuses.
func (c *Call) row(args []*vector.Vector, i int) (row []Datum, anyNull bool) {
	c.datums = vector.Resize(c.datums, len(args))
	for j, arg := range args {
		load(&c.datums[j], arg, i)
		anyNull = anyNull || c.datums[j].Null
	}
	return c.datums, anyNull
}

// load is *d = v.Get(i). Copying a whole Datum just after its fields were written stalls the processor, at several
// times the cost of the rest, so loops use load and Store, which touch one field.
func load(d *Datum, v *vector.Vector, i int) {
	*d = Datum{}
	switch {
	case v.IsNull(i):
		d.Null = true
	case v.Kind == vector.Int:
		d.Int = v.Ints[i]
	case v.Kind == vector.Float:
		d.Float = v.Floats[i]
	case v.Coded() != nil:
		d.Str = v.Coded().Values[v.Ints[i]]
	case v.Kind == vector.Bytes:
		d.Str = v.Strings()[i]
	default:
		if scale, scaled := v.Scaled(); scaled {
			d.Dec = decimal.New(v.Ints[i], scale)
		} else {
			d.Dec = v.Decimals()[i]
		}
	}
}

// Store is out.Set(i, *d), for a row that has not been set since out.Reset.
func Store(out *vector.Vector, i int, d *Datum) {
	switch {
	case d.Null:
		out.SetNull(i)
	case out.Kind == vector.Int:
		out.Ints[i] = d.Int
	case out.Kind == vector.Float:
		out.Floats[i] = d.Float
	case out.Kind == vector.Bytes:
		out.Strings()[i] = d.Str
	default:
		out.Decimals()[i] = d.Dec
	}
}
