package datetime

import "github.com/tarn/tarn/sql/types/datetime/zone"

// Truncate returns the start of the unit, up to Millennium, in which ts falls by the wall clock in z.
func Truncate(ts int64, unit Unit, z zone.Zone) (int64, error) {
	if !IsFinite(ts) {
		return ts, nil
	}
	date, clock := WallClock(ts, z)
	if unit >= Day {
		return Instant(truncateDate(date, unit), 0, z)
	}
	// The offset stays, so that the two hours before the clocks go back stay apart.
	return checkRange(ts - clock%unit.micros())
}

func truncateDate(date int64, unit Unit) int64 {
	switch unit {
	case Day:
		return date
	case Week:
		return mondayOf(date)
	}
	year, month, day := Civil(date)
	switch unit {
	case Month:
		return date - day + 1
	case Quarter:
		return DateOf(year, month-(month-1)%3, 1)
	case Decade:
		year -= floorMod(year, 10)
	case Century, Millennium: // These start in a year that ends in 1.
		year -= floorMod(year-1, unit.Months()/12)
	}
	return DateOf(year, 1, 1)
}

// Truncate drops whatever is smaller than a unit up to Millennium, other than Week.
func (iv Interval) Truncate(unit Unit) Interval {
	switch {
	case !iv.IsFinite():
		return iv
	case unit >= Month:
		return Interval{Months: iv.Months - iv.Months%unit.Months()}
	case unit == Day:
		iv.Micros = 0
	default:
		iv.Micros -= iv.Micros % unit.micros()
	}
	return iv
}
