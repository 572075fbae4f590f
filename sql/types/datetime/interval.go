package datetime

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
)

// IntervalLen is the length of an encoded Interval.
const IntervalLen = 16

// An Interval keeps months and days apart from microseconds, since their lengths vary. Both fit 32 bits.
type Interval struct{ Months, Days, Micros int64 }

// The infinite intervals.
var (
	IntervalInfinity    = Interval{math.MaxInt32, math.MaxInt32, TimestampInfinity}
	IntervalNegInfinity = Interval{math.MinInt32, math.MinInt32, TimestampNegInfinity}
)

// DecodeInterval is the inverse of Encode.
func DecodeInterval(s string) Interval {
	b := codec.Bytes(s)
	return Interval{
		Months: int64(int32(binary.BigEndian.Uint32(b[12:]))),
		Days:   int64(int32(binary.BigEndian.Uint32(b[8:]))),
		Micros: int64(binary.BigEndian.Uint64(b)),
	}
}

// Encode returns the stored form, which is also the binary form on the wire.
func (iv Interval) Encode() string { return iv.EncodeIn(make([]byte, IntervalLen)) }

// EncodeIn is Encode into IntervalLen bytes, which must not change afterwards.
func (iv Interval) EncodeIn(room []byte) string {
	binary.BigEndian.PutUint64(room, uint64(iv.Micros))
	binary.BigEndian.PutUint32(room[8:], uint32(iv.Days))
	binary.BigEndian.PutUint32(room[12:], uint32(iv.Months))
	return codec.String(room)
}

// span is the length by which intervals compare, with 30 days to a month and 24 hours to a day.
func (iv Interval) span() (days, micros int64) {
	return iv.Months*daysPerMonth + iv.Days + FloorDiv(iv.Micros, MicrosPerDay), floorMod(iv.Micros, MicrosPerDay)
}

// SortKey returns bytes that order as the intervals do.
func (iv Interval) SortKey() string {
	days, micros := iv.span()
	return codec.String(codec.AppendIntKey(codec.AppendIntKey(make([]byte, 0, 2*codec.IntKeyLen), days), micros))
}

// CompareIntervals orders two encoded intervals as their keys do.
func CompareIntervals(a, b string) int {
	aDays, aMicros := DecodeInterval(a).span()
	bDays, bMicros := DecodeInterval(b).span()
	if aDays != bDays {
		return cmp.Compare(aDays, bDays)
	}
	return cmp.Compare(aMicros, bMicros)
}

// Sign compares iv with the empty interval.
func (iv Interval) Sign() int {
	days, micros := iv.span()
	return int(sign(cmp.Or(days, micros)))
}

// IsFinite reports whether iv is neither infinity.
func (iv Interval) IsFinite() bool {
	return IsFinite(iv.Micros) || iv != IntervalInfinity && iv != IntervalNegInfinity
}

// infiniteInterval returns the infinity of a sign. Zero stands for a result that is undefined.
func infiniteInterval(sign int) (Interval, error) {
	switch {
	case sign > 0:
		return IntervalInfinity, nil
	case sign < 0:
		return IntervalNegInfinity, nil
	}
	return Interval{}, ErrIntervalRange
}

// Infinity returns the sign of an infinite interval, and 0 for a finite one.
func (iv Interval) Infinity() int {
	if iv.IsFinite() {
		return 0
	}
	return iv.Sign()
}

// interval ends a computation whose result must be finite.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	iv := Interval{c.narrow(months), c.narrow(days), micros}
	if c.overflowed || !iv.IsFinite() {
		return Interval{}, ErrIntervalRange
	}
	return iv, nil
}

// MakeInterval adds up its arguments, which must fit 32 bits.
func MakeInterval(years, months, weeks, days, hours, minutes int64, seconds float64) (Interval, error) {
	if math.IsInf(seconds*1e6, 0) && !math.IsInf(seconds, 0) {
		return Interval{}, pgerror.New(pgerror.NumericValueOutOfRange, "value out of range: overflow")
	}
	var c checked
	micros := c.add(ClockOf(hours, minutes, 0, 0), c.truncate(math.RoundToEven(seconds*1e6)))
	return c.interval(c.narrow(years*12)+months, c.narrow(weeks*7)+days, micros)
}

// Negate returns -iv.
func (iv Interval) Negate() (Interval, error) { return Interval{}.Subtract(iv) }

// Add returns iv + other.
func (iv Interval) Add(other Interval) (Interval, error) {
	if !iv.IsFinite() || !other.IsFinite() {
		return infiniteInterval(iv.Infinity() + other.Infinity())
	}
	var c checked
	return c.interval(iv.Months+other.Months, iv.Days+other.Days, c.add(iv.Micros, other.Micros))
}

// Subtract returns iv - other.
func (iv Interval) Subtract(other Interval) (Interval, error) {
	if !iv.IsFinite() || !other.IsFinite() {
		return infiniteInterval(iv.Infinity() - other.Infinity())
	}
	var c checked
	return c.interval(iv.Months-other.Months, iv.Days-other.Days, c.sub(iv.Micros, other.Micros))
}

// Multiply returns iv * factor.
func (iv Interval) Multiply(factor float64) (Interval, error) {
	switch {
	case math.IsNaN(factor):
		return Interval{}, ErrIntervalRange
	case !iv.IsFinite() || math.IsInf(factor, 0):
		return infiniteInterval(iv.Sign() * cmp.Compare(factor, 0))
	}
	return cascade(float64(iv.Months)*factor, float64(iv.Days)*factor, float64(iv.Micros)*factor)
}

// Divide returns iv / divisor.
func (iv Interval) Divide(divisor float64) (Interval, error) {
	switch {
	case divisor == 0:
		return Interval{}, pgerror.New(pgerror.DivisionByZero, "division by zero")
	case math.IsNaN(divisor), !iv.IsFinite() && math.IsInf(divisor, 0):
		return Interval{}, ErrIntervalRange
	case !iv.IsFinite():
		return infiniteInterval(iv.Sign() * cmp.Compare(divisor, 0))
	}
	return cascade(float64(iv.Months)/divisor, float64(iv.Days)/divisor, float64(iv.Micros)/divisor)
}

// cascade turns the fraction of a month into days, and the fractions of days into microseconds.
func cascade(months, days, micros float64) (Interval, error) {
	// Rounding keeps a third of a month from becoming 9 days and 24 hours.
	snap := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	var c checked
	wholeMonths, wholeDays := c.truncate(months), c.narrow(c.truncate(days))
	monthDays := snap((months - math.Trunc(months)) * daysPerMonth)
	seconds := snap((days - math.Trunc(days) + monthDays - math.Trunc(monthDays)) * SecondsPerDay)
	carry := math.Trunc(seconds / SecondsPerDay)
	micros += float64((seconds - carry*SecondsPerDay) * 1e6)
	return c.interval(wholeMonths, wholeDays+int64(carry)+int64(monthDays), c.truncate(math.RoundToEven(micros)))
}

// carry moves whole multiples of per from low to high.
func carry(high, low *int64, per int64) { *high, *low = *high+*low/per, *low%per }

// borrow moves one unit from high to low if that gives low the sign of high, where its sign is opposite.
func borrow(high, low *int64, lowSign, per int64) {
	if s := sign(*high); s == -lowSign {
		*high, *low = *high-s, *low+s*per
	}
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	if !iv.IsFinite() {
		return iv, nil
	}
	var c checked
	carry(&iv.Days, &iv.Micros, MicrosPerDay)
	borrow(&iv.Days, &iv.Micros, sign(iv.Micros), MicrosPerDay)
	return c.interval(iv.Months, iv.Days, iv.Micros)
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	if !iv.IsFinite() {
		return iv, nil
	}
	var c checked
	carry(&iv.Months, &iv.Days, daysPerMonth)
	borrow(&iv.Months, &iv.Days, sign(iv.Days), daysPerMonth)
	return c.interval(iv.Months, iv.Days, iv.Micros)
}

// Justify does both, and gives all fields one sign.
func (iv Interval) Justify() (Interval, error) {
	if !iv.IsFinite() {
		return iv, nil
	}
	var c checked
	carry(&iv.Days, &iv.Micros, MicrosPerDay)
	carry(&iv.Months, &iv.Days, daysPerMonth)
	c.narrow(iv.Months)
	borrow(&iv.Months, &iv.Days, sign(cmp.Or(iv.Days, iv.Micros)), daysPerMonth)
	borrow(&iv.Days, &iv.Micros, sign(iv.Micros), MicrosPerDay)
	return c.interval(iv.Months, iv.Days, iv.Micros)
}

// Fields is the set of fields that an interval type is declared with. The bits are those of the SQL grammar.
type Fields int32

const (
	monthField  Fields = 1 << 1
	yearField   Fields = 1 << 2
	dayField    Fields = 1 << 3
	hourField   Fields = 1 << 10
	minuteField Fields = 1 << 11
	secondField Fields = 1 << 12

	// AllFields is for an interval type that names none.
	AllFields Fields = 0x7fff
)

var fieldNames = map[Fields]string{
	AllFields: "", yearField: " year", monthField: " month", dayField: " day",
	hourField: " hour", minuteField: " minute", secondField: " second",
	yearField | monthField:                           " year to month",
	dayField | hourField:                             " day to hour",
	dayField | hourField | minuteField:               " day to minute",
	dayField | hourField | minuteField | secondField: " day to second",
	hourField | minuteField:                          " hour to minute",
	hourField | minuteField | secondField:            " hour to second",
	minuteField | secondField:                        " minute to second",
}

// Suffix returns the words that follow "interval" in the type's name, and whether SQL can spell this set at all.
func (f Fields) Suffix() (string, bool) {
	suffix, ok := fieldNames[f]
	return suffix, ok
}

// least returns the smallest unit in the set.
func (f Fields) least() Unit {
	if f&monthField != 0 && f < dayField {
		return Month
	}
	switch Fields(1) << bits.Len32(uint32(f)>>1) {
	case yearField:
		return Year
	case dayField:
		return Day
	case hourField:
		return Hour
	case minuteField:
		return Minute
	}
	return Second
}

// Restrict drops whatever is smaller than the fields, and rounds seconds to a precision.
func (iv Interval) Restrict(fields Fields, precision int32) (Interval, error) {
	if !iv.IsFinite() {
		return iv, nil
	}
	if unit := fields.least(); unit != Second {
		return iv.Truncate(unit), nil
	}
	if precision < MaxPrecision {
		var c checked
		if c.add(iv.Micros, sign(iv.Micros)*Pow10(MaxPrecision-int(precision))/2); c.overflowed {
			return Interval{}, ErrIntervalRange
		}
	}
	iv.Micros = Round(iv.Micros, precision)
	return iv, nil
}
