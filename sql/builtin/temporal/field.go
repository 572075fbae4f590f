package temporal

import (
	"math"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// A field reads one quantity from the finite values of one type, which are held as T.
type field[T any] struct {
	// coefficient returns the quantity times 10^scale. It is nil if that may not fit, and then numeric is set.
	coefficient func(T) int64
	scale       int32
	// column, if set, fills out with the coefficients of ordinary values. out may be in.
	column  func(out []int64, in []T)
	numeric func(T) decimal.Decimal
	// float is set where scale is not 0, since date_part has its own way of rounding for each quantity.
	float func(T) float64
	// monotonic quantities are infinite for an infinite value. The others are NULL.
	monotonic bool
}

func (f *field[T]) exists() bool { return f.coefficient != nil || f.numeric != nil }

// via returns the same quantity of a type that can be converted to T.
func via[S, T any](f field[T], convert func(S) T) field[S] {
	return field[S]{
		coefficient: compose(f.coefficient, convert), scale: f.scale, numeric: compose(f.numeric, convert),
		float: compose(f.float, convert), monotonic: f.monotonic,
	}
}

func compose[S, T, R any](f func(T) R, convert func(S) T) func(S) R {
	if f == nil {
		return nil
	}
	return func(s S) R { return f(convert(s)) }
}

// partOf is via for the date or the time of a timestamp, with a way to find that for a column.
func partOf(f field[int64], z zone.Zone, one func(int64) int64, all func(out, in []int64, z zone.Zone)) field[int64] {
	whole := via(f, one)
	if f.column != nil {
		whole.column = func(out, in []int64) {
			all(out, in, z)
			f.column(out, out)
		}
	}
	return whole
}

// each is small enough to inline, so that a simple quantity gets a loop with no call in it.
func each[T any](of func(T) int64) func(out []int64, in []T) {
	return func(out []int64, in []T) {
		for i, v := range in[:len(out)] {
			out[i] = of(v)
		}
	}
}

func cyclic[T any](of func(T) int64) field[T] { return field[T]{coefficient: of, column: each(of)} }

func monotonic[T any](of func(T) int64) field[T] {
	return field[T]{coefficient: of, column: each(of), monotonic: true}
}

const microScale = datetime.MaxPrecision

// byDay remembers a quantity for each of the few thousand dates that a long column tends to have.
func byDay(f field[int64]) field[int64] {
	type entry struct{ date, value int32 }
	var known *[1 << 12]entry
	short := f.column
	f.column = func(out, dates []int64) {
		if known == nil && len(out) < vector.BatchRows/4 {
			short(out, dates)
			return
		}
		if known == nil {
			known = new([1 << 12]entry)
			known[0].value = int32(f.coefficient(0)) // The one entry for which date 0 does not mean that it is empty.
		}
		table := known
		for i, date := range dates[:len(out)] {
			e := &table[date&int64(len(table)-1)]
			if e.date != int32(date) {
				*e = entry{int32(date), int32(f.coefficient(date))}
			}
			out[i] = int64(e.value)
		}
	}
	return f
}

func dateField(unit datetime.Unit) field[int64] {
	f := plainDateField(unit)
	if f.exists() && unit != datetime.Epoch { // That alone needs more than 32 bits.
		return byDay(f)
	}
	return f
}

func plainDateField(unit datetime.Unit) field[int64] {
	numbered := func(years int64) field[int64] {
		return monotonic(func(date int64) int64 { return datetime.CountFromOne(datetime.YearOf(date), years) })
	}
	switch unit {
	case datetime.Day:
		return cyclic(func(date int64) int64 { _, _, day := datetime.Civil(date); return day })
	case datetime.Week:
		return cyclic(func(date int64) int64 { _, week := datetime.ISOWeek(date); return week })
	case datetime.Month:
		return cyclic(func(date int64) int64 { _, month, _ := datetime.Civil(date); return month })
	case datetime.Quarter:
		return cyclic(func(date int64) int64 { _, month, _ := datetime.Civil(date); return (month + 2) / 3 })
	case datetime.Year:
		return monotonic(func(date int64) int64 { return datetime.CountFromOne(datetime.YearOf(date), 1) })
	case datetime.Decade:
		return monotonic(func(date int64) int64 { return datetime.FloorDiv(datetime.YearOf(date), 10) })
	case datetime.Century:
		return numbered(100)
	case datetime.Millennium:
		return numbered(1000)
	case datetime.ISOYear:
		return monotonic(func(date int64) int64 { year, _ := datetime.ISOWeek(date); return datetime.CountFromOne(year, 1) })
	case datetime.DOW:
		return cyclic(datetime.Weekday)
	case datetime.ISODOW:
		return cyclic(datetime.ISOWeekday)
	case datetime.DOY:
		return cyclic(datetime.DayOfYear)
	case datetime.Julian:
		return monotonic(func(date int64) int64 { return date - datetime.JulianEpoch })
	case datetime.Epoch:
		return monotonic(func(date int64) int64 { return (date - datetime.UnixEpoch) * datetime.SecondsPerDay })
	}
	return field[int64]{}
}

func timeField(unit datetime.Unit) field[int64] {
	inMinute := func(clock int64) int64 { return clock % datetime.MicrosPerMinute }
	seconds := func(scale int32, perSecond float64) field[int64] {
		return field[int64]{coefficient: inMinute, column: each(inMinute), scale: scale, float: func(clock int64) float64 {
			_, _, second, micro := datetime.ClockFields(clock)
			return float64(second)*perSecond + float64(micro)/(1e6/perSecond)
		}}
	}
	switch unit {
	case datetime.Microsecond:
		return cyclic(inMinute)
	case datetime.Millisecond:
		return seconds(3, 1000)
	case datetime.Second:
		return seconds(microScale, 1)
	case datetime.Minute:
		return cyclic(func(clock int64) int64 { return clock / datetime.MicrosPerMinute % 60 })
	case datetime.Hour:
		return cyclic(func(clock int64) int64 { return clock / datetime.MicrosPerHour })
	case datetime.Epoch:
		return field[int64]{coefficient: func(clock int64) int64 { return clock }, scale: microScale, float: toSeconds}
	}
	return field[int64]{}
}

func toSeconds(micros int64) float64 { return float64(micros) / 1e6 }

func offsetField(unit datetime.Unit) field[int64] {
	switch unit {
	case datetime.Timezone:
		return cyclic(func(offset int64) int64 { return offset })
	case datetime.TimezoneHour:
		return cyclic(func(offset int64) int64 { return offset / 3600 })
	case datetime.TimezoneMinute:
		return cyclic(func(offset int64) int64 { return offset / 60 % 60 })
	}
	return field[int64]{}
}

func timeTZField(unit datetime.Unit) field[datetime.TimeTZ] {
	switch {
	case unit == datetime.Epoch:
		return field[datetime.TimeTZ]{coefficient: datetime.TimeTZ.UTC, scale: microScale, float: func(t datetime.TimeTZ) float64 {
			return toSeconds(t.Clock) - float64(t.Offset)
		}}
	case unit <= datetime.Hour:
		return via(timeField(unit), func(t datetime.TimeTZ) int64 { return t.Clock })
	}
	return via(offsetField(unit), func(t datetime.TimeTZ) int64 { return t.Offset })
}

// timestampField reads the wall clock in z.
func timestampField(unit datetime.Unit, z zone.Zone) field[int64] {
	switch {
	case unit == datetime.Epoch:
		return field[int64]{
			monotonic: true,
			column:    each(func(ts int64) int64 { return ts - unixEpoch }),
			scale:     microScale,
			numeric: func(ts int64) decimal.Decimal {
				return decimal.New(ts, microScale).Sub(decimal.New(unixEpoch, microScale))
			},
			float: func(ts int64) float64 {
				if ts > math.MaxInt64+unixEpoch {
					return (float64(ts) - float64(unixEpoch)) / 1e6
				}
				return toSeconds(ts - unixEpoch)
			},
		}
	case unit == datetime.Julian:
		return field[int64]{
			monotonic: true,
			numeric: func(ts int64) decimal.Decimal {
				date, clock := datetime.WallClock(ts, z)
				fraction, _ := decimal.New(clock, 0).Div(decimal.New(datetime.MicrosPerDay, 0))
				return decimal.New(date-datetime.JulianEpoch, 0).Add(fraction)
			},
			float: func(ts int64) float64 {
				date, clock := datetime.WallClock(ts, z)
				return float64(date-datetime.JulianEpoch) + toSeconds(clock)/datetime.SecondsPerDay
			},
		}
	case unit <= datetime.Hour:
		return partOf(timeField(unit), z, func(ts int64) int64 { _, clock := datetime.WallClock(ts, z); return clock }, datetime.ClockAtAll)
	}
	return partOf(dateField(unit), z, func(ts int64) int64 { date, _ := datetime.WallClock(ts, z); return date }, datetime.DateAtAll)
}

func timestampTZField(unit datetime.Unit, z zone.Zone) field[int64] {
	if f := offsetField(unit); f.exists() {
		return via(f, func(ts int64) int64 { return datetime.OffsetAt(ts, z) })
	}
	return timestampField(unit, z)
}

func intervalField(unit datetime.Unit) field[datetime.Interval] {
	type interval = datetime.Interval
	switch unit {
	case datetime.Microsecond, datetime.Millisecond, datetime.Second, datetime.Minute, datetime.Hour:
		f := via(timeField(unit), func(iv interval) int64 { return iv.Micros })
		f.monotonic = unit == datetime.Hour
		return f
	case datetime.Day:
		return monotonic(func(iv interval) int64 { return iv.Days })
	case datetime.Week:
		return cyclic(func(iv interval) int64 { return iv.Days / 7 })
	case datetime.Month:
		return cyclic(func(iv interval) int64 { return iv.Months % 12 })
	case datetime.Quarter:
		return cyclic(func(iv interval) int64 {
			if iv.Months < 0 {
				return iv.Months%12/3 - 1
			}
			return iv.Months%12/3 + 1
		})
	case datetime.Year, datetime.Decade, datetime.Century, datetime.Millennium:
		return monotonic(func(iv interval) int64 { return iv.Months / unit.Months() })
	case datetime.Epoch:
		const day, month, year = datetime.SecondsPerDay, 30 * datetime.SecondsPerDay, 365.25 * datetime.SecondsPerDay
		return field[interval]{
			monotonic: true,
			numeric: func(iv interval) decimal.Decimal {
				return decimal.New(iv.Micros, microScale).Add(decimal.New(iv.Months/12*year+iv.Months%12*month+iv.Days*day, 0))
			},
			float: func(iv interval) float64 {
				return toSeconds(iv.Micros) + float64(iv.Months/12*year) + float64(iv.Months%12*month) + float64(iv.Days*day)
			},
		}
	}
	return field[interval]{}
}
