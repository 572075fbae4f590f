package temporal

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

func extractFuncs() (funcs []builtin.Func) {
	dates := source[int64]{types.Date, zoneless(dateField), dateInfinity, datetime.AreOrdinaryDates}
	datesAtMidnight := source[int64]{types.Timestamp, dateAtMidnightField, dateInfinity, datetime.AreOrdinaryDates}
	times := source[int64]{types.Time, zoneless(timeField), func(int64) int { return 0 }, datetime.AreOrdinary}
	timestamps := source[int64]{types.Timestamp, zoneless(func(unit datetime.Unit) field[int64] {
		return timestampField(unit, zone.Zone{})
	}), timestampInfinity, datetime.AreOrdinary}
	timestampTZs := source[int64]{types.TimestampTZ, timestampTZField, timestampInfinity, datetime.AreOrdinary}
	timeTZs := source[string]{types.TimeTZ, zoneless(func(unit datetime.Unit) field[string] {
		return via(timeTZField(unit), datetime.DecodeTimeTZ)
	}), func(string) int { return 0 }, nil}
	intervals := source[string]{types.Interval, zoneless(func(unit datetime.Unit) field[string] {
		return via(intervalField(unit), datetime.DecodeInterval)
	}), func(span string) int { return datetime.DecodeInterval(span).Infinity() }, nil}

	for _, signature := range []string{"extract(text, %s) numeric", "date_part(text, %s) float8"} {
		declare := func(typeName string, impl builtin.Impl) builtin.Func {
			return builtin.Fn(fmt.Sprintf(signature, typeName), impl)
		}
		funcs = append(funcs, declare("date", dates.impl()), declare("time", times.impl()), declare("timetz", timeTZs.impl()),
			declare("timestamp", timestamps.impl()), declare("timestamptz", timestampTZs.impl()).Stable(), declare("interval", intervals.impl()))
		dates = datesAtMidnight // Unlike extract, date_part takes a date for a timestamp.
	}
	return funcs
}

func zoneless[T any](fieldOf func(datetime.Unit) field[T]) func(datetime.Unit, zone.Zone) field[T] {
	return func(unit datetime.Unit, _ zone.Zone) field[T] { return fieldOf(unit) }
}

func dateAtMidnightField(unit datetime.Unit, _ zone.Zone) field[int64] {
	if unit <= datetime.Hour {
		return via(timeField(unit), func(int64) int64 { return 0 })
	}
	return dateField(unit)
}

func dateInfinity(date int64) int {
	if datetime.IsFiniteDate(date) {
		return 0
	}
	return cmp.Compare(date, 0)
}

func timestampInfinity(ts int64) int {
	if datetime.IsFinite(ts) {
		return 0
	}
	return cmp.Compare(ts, 0)
}

// A source is a type from which fields are extracted.
type source[T int64 | string] struct {
	typ      *types.Type
	field    func(datetime.Unit, zone.Zone) field[T]
	infinity func(T) int     // The sign of an infinite value, else 0.
	ordinary func(...T) bool // Nil if no field has a column.
}

// extraction is the State of extract and date_part.
type extraction[T any] struct {
	memo[*field[T]]
	session      *time.Location
	coefficients []int64
}

func (s source[T]) resolve(c *builtin.Call, name string) (*field[T], error) {
	e := state[extraction[T]](c)
	if e.session != c.Env.TimeZone {
		*e = extraction[T]{session: c.Env.TimeZone}
	}
	return e.get(name, func(name string) (*field[T], error) {
		unit := datetime.FieldNamed(strings.ToLower(name))
		if f := s.field(unit, sessionZone(c)); f.exists() {
			return &f, nil
		}
		return nil, unitError(name, unit, s.typ)
	})
}

// impl serves both functions: the kind of the result tells them apart.
func (s source[T]) impl() builtin.Impl {
	return builtin.Impl{Strict: true, Scalar: func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) error {
		values := vector.Values[T](args[1])
		if name, ok := constantText(args[0]); ok {
			if f, err := s.resolve(c, name); err == nil && (s.fillOrdinary(c, f, args[1], out) || s.fillFinite(f, values, args[1], out)) {
				return nil
			}
		}
		builtin.BeginStrict(c, args, out)
		for i, name := range args[0].Strings() {
			if out.IsNull(i) {
				continue
			}
			f, err := s.resolve(c, name)
			if err != nil {
				return err
			}
			out.Set(i, s.datum(f, values[i], out.Kind))
		}
		return nil
	}}
}

// fillOrdinary is the kernel for one field of many rows.
func (s source[T]) fillOrdinary(c *builtin.Call, f *field[T], in, out *vector.Vector) bool {
	values := vector.Values[T](in)
	switch {
	case f.column == nil || out.Kind == vector.Float && f.float != nil || !s.ordinary(values...):
		return false
	case out.Kind == vector.Float:
		e := state[extraction[T]](c)
		e.coefficients = vector.Resize(e.coefficients, len(values))
		f.column(e.coefficients, values)
		out.Reset(len(values))
		for i, n := range e.coefficients {
			out.Floats[i] = float64(n)
		}
	default:
		f.column(out.ResetScaled(len(values), f.scale), values)
	}
	out.AddNulls(in)
	return true
}

// fillFinite is the loop for one field that has no kernel, or of values that are not ordinary. It gives up on an
// infinite value.
func (s source[T]) fillFinite(f *field[T], values []T, in, out *vector.Vector) bool {
	if out.Kind == vector.Decimal && f.coefficient != nil {
		out.ResetScaled(len(values), f.scale)
	} else {
		out.Reset(len(values))
	}
	out.AddNulls(in)
	for i, v := range values {
		switch {
		case out.IsNull(i):
		case s.infinity(v) != 0:
			return false
		case out.Kind == vector.Float:
			out.Floats[i] = f.asFloat(v)
		case f.coefficient != nil:
			out.Ints[i] = f.coefficient(v)
		default:
			out.Decimals()[i] = f.numeric(v)
		}
	}
	if out.Kind == vector.Decimal {
		out.TryScale()
	}
	return true
}

func (f *field[T]) asFloat(v T) float64 {
	if f.float != nil {
		return f.float(v)
	}
	return float64(f.coefficient(v))
}

func (s source[T]) datum(f *field[T], v T, kind vector.Kind) builtin.Datum {
	switch sign := s.infinity(v); {
	case sign != 0 && !f.monotonic:
		return vector.Null
	case sign > 0:
		return builtin.Datum{Float: math.Inf(1), Dec: decimal.Special(decimal.PosInf)}
	case sign < 0:
		return builtin.Datum{Float: math.Inf(-1), Dec: decimal.Special(decimal.NegInf)}
	case kind == vector.Float:
		return vector.FloatDatum(f.asFloat(v))
	case f.coefficient != nil:
		return vector.DecDatum(decimal.New(f.coefficient(v), f.scale))
	}
	return vector.DecDatum(f.numeric(v))
}
