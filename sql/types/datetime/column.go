package datetime

import "github.com/tarn/tarn/sql/types/datetime/zone"

// The functions here do for a column what their namesakes do for one value. They take only ordinary values, which are
// so far from the ends of the range that nothing needs checking, and out may be their input.

// Ordinary timestamps lie within about 2,300 years of 2000, and ordinary dates within about 1,400.
const (
	ordinaryMicrosBits = 56
	ordinaryDaysBits   = 19
)

// AreOrdinary reports whether timestamps, or lengths of time, all are.
func AreOrdinary(micros ...int64) bool { return allWithin(micros, ordinaryMicrosBits) }

// AreOrdinaryDates reports whether dates, or numbers of days, all are.
func AreOrdinaryDates(days ...int64) bool { return allWithin(days, ordinaryDaysBits) }

func allWithin(xs []int64, bits uint) bool {
	var biased uint64
	half := uint64(1) << bits
	for _, x := range xs {
		biased |= uint64(x) + half
	}
	return biased < 2*half
}

// daysBefore, added to an ordinary timestamp, makes it positive, so that an unsigned division rounds it down.
const daysBefore = 4 << ordinaryDaysBits

func sinceLongAgo(ts int64) uint64 { return uint64(ts + daysBefore*MicrosPerDay) }

func addToAll(out, xs []int64, n int64) {
	for i, x := range xs[:len(out)] {
		out[i] = x + n
	}
}

// ToLocalAll is ToLocal.
func ToLocalAll(out, instants []int64, z zone.Zone) {
	if offset, ok := z.Constant(); ok {
		addToAll(out, instants, offset*MicrosPerSecond)
		return
	}
	for i, ts := range instants[:len(out)] {
		out[i] = ts + z.OffsetAt(unixSeconds(ts))*MicrosPerSecond
	}
}

// FromLocalAll is FromLocal.
func FromLocalAll(out, locals []int64, z zone.Zone) {
	if offset, ok := z.Constant(); ok {
		addToAll(out, locals, -offset*MicrosPerSecond)
		return
	}
	for i, local := range locals[:len(out)] {
		out[i] = local - z.OffsetOfLocal(unixSeconds(local))*MicrosPerSecond
	}
}

// wallClocks returns the instants themselves in UTC, and otherwise fills scratch.
func wallClocks(scratch, instants []int64, z zone.Zone) []int64 {
	if z == utc {
		return instants[:len(scratch)]
	}
	ToLocalAll(scratch, instants, z)
	return scratch
}

// DateAtAll is DateAt.
func DateAtAll(out, instants []int64, z zone.Zone) {
	for i, local := range wallClocks(out, instants, z) {
		out[i] = int64(sinceLongAgo(local)/uint64(MicrosPerDay)) - daysBefore
	}
}

// ClockAtAll is the time that WallClock returns.
func ClockAtAll(out, instants []int64, z zone.Zone) {
	for i, local := range wallClocks(out, instants, z) {
		out[i] = int64(sinceLongAgo(local) % uint64(MicrosPerDay))
	}
}

// MidnightAll is Midnight.
func MidnightAll(out, dates []int64, z zone.Zone) {
	for i, date := range dates[:len(out)] {
		out[i] = date * MicrosPerDay
	}
	if z != utc {
		FromLocalAll(out, out, z)
	}
}

// TruncateAll is Truncate. Here out must not be the input.
func TruncateAll(out, instants []int64, unit Unit, z zone.Zone) {
	if unit >= Day {
		DateAtAll(out, instants, z)
		for i := 0; i < len(out) && unit > Day; i++ {
			out[i] = truncateDate(out[i], unit)
		}
		MidnightAll(out, out, z)
		return
	}
	switch locals := wallClocks(out, instants, z); unit { // Dividing by a constant is three times as fast.
	case Minute:
		dropRest(out, instants, locals, MicrosPerMinute)
	case Hour:
		dropRest(out, instants, locals, MicrosPerHour)
	default:
		dropRest(out, instants, locals, unit.micros())
	}
}

func dropRest(out, instants, locals []int64, width int64) {
	for i, local := range locals {
		out[i] = instants[i] - int64(sinceLongAgo(local)%uint64(width))
	}
}

// exactLength returns the length of an ordinary interval without months, at 24 hours to a day.
func (iv Interval) exactLength() (micros int64, ok bool) {
	micros = iv.Days*MicrosPerDay + iv.Micros
	return micros, iv.Months == 0 && AreOrdinaryDates(iv.Days) && AreOrdinary(iv.Micros, micros)
}

// AddAll is Add for any interval. It reports whether that succeeds for all.
func AddAll(out, instants []int64, iv Interval, z zone.Zone) bool {
	_, evenDays := z.Constant()
	if micros, ok := iv.exactLength(); ok && (evenDays || iv.Days == 0) {
		addToAll(out, instants, micros)
		return true
	}
	var err error
	for i := 0; i < len(out) && err == nil; i++ {
		out[i], err = Add(instants[i], iv, z)
	}
	return err == nil
}

// BinAll is Bin. It reports whether the stride and the origin are ordinary and valid.
func BinAll(out, instants []int64, stride Interval, origin int64) bool {
	width, ok := stride.exactLength()
	if !ok || width <= 0 || !AreOrdinary(origin) {
		return false
	}
	for i, ts := range instants[:len(out)] {
		out[i] = ts - floorMod(ts-origin, width)
	}
	return true
}
