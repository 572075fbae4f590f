package temporal

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// A conversion is a function of a date or a timestamp in a zone, for one value and for a column of ordinary ones.
type conversion struct {
	one      func(int64, zone.Zone) (int64, error)
	all      func(out, in []int64, z zone.Zone)
	ordinary func(...int64) bool
}

var (
	toMidnight = conversion{datetime.Midnight, datetime.MidnightAll, datetime.AreOrdinaryDates}
	toLocal    = conversion{datetime.ToLocal, datetime.ToLocalAll, datetime.AreOrdinary}
	fromLocal  = conversion{datetime.FromLocal, datetime.FromLocalAll, datetime.AreOrdinary}
	toDate     = conversion{datetime.DateAt, datetime.DateAtAll, datetime.AreOrdinary}
	toClock    = conversion{nil, datetime.ClockAtAll, datetime.AreOrdinary} // An infinite timestamp has none.
)

func (v conversion) fill(out, in *vector.Vector, z zone.Zone) bool {
	if !v.ordinary(in.Ints...) {
		return false
	}
	out.Reset(in.Len())
	v.all(out.Ints, in.Ints, z)
	return true
}

func (v conversion) kernel(where zoneOf) builtin.Kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		return v.fill(out, args[0], where(c))
	}
}

// namedZoneKernel takes a constant zone and then the value.
func (v conversion) namedZoneKernel(read zoneReader) builtin.Kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		name, ok := constantText(args[0])
		if !ok {
			return false
		}
		z, err := read(c, name)
		return err == nil && v.fill(out, args[1], z)
	}
}

// truncateKernel takes a constant unit, the timestamp and perhaps a constant zone, which then stands for where.
func truncateKernel(t *types.Type, where zoneOf) builtin.Kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		name, ok := constantText(args[0])
		if !ok || !datetime.AreOrdinary(args[1].Ints...) {
			return false
		}
		z := where(c)
		unit, err := truncationUnit(c, name, t)
		if err == nil && len(args) > 2 {
			if name, ok = constantText(args[2]); ok {
				z, err = state[truncation](c).zone.find(c, name)
			}
		}
		if !ok || err != nil {
			return false
		}
		out.Reset(c.Rows)
		datetime.TruncateAll(out.Ints, args[1].Ints, unit, z.Whole())
		return true
	}
}

// binKernel takes a constant stride, the timestamp and perhaps a constant origin.
func binKernel(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	stride, ok := constantText(args[0])
	if !ok || len(args) > 2 && !builtin.IsConstant(args[2]) || !datetime.AreOrdinary(args[1].Ints...) {
		return false
	}
	origin := unixEpoch
	if len(args) > 2 {
		origin = args[2].Ints[0]
	}
	out.Reset(c.Rows)
	return datetime.BinAll(out.Ints, args[1].Ints, datetime.DecodeInterval(stride), origin)
}

// shiftKernel takes a timestamp, or else a date, and a constant interval.
func shiftKernel(where zoneOf, by direction, fromDate bool) builtin.Kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		span, ok := constantText(args[1])
		if !ok {
			return false
		}
		in := args[0]
		if fromDate {
			in, ok = out, toMidnight.fill(out, in, where(c))
		} else {
			out.Reset(c.Rows)
			ok = datetime.AreOrdinary(in.Ints...)
		}
		iv, err := by(datetime.DecodeInterval(span))
		return ok && err == nil && datetime.AddAll(out.Ints, in.Ints, iv, where(c))
	}
}

// constantText returns the value of a vector that is known to have only one.
func constantText(v *vector.Vector) (string, bool) {
	if !builtin.IsConstant(v) {
		return "", false
	}
	return v.Get(0).Str, true
}
