// Package zone finds time zones by name, abbreviation or POSIX rule, and tells their offsets from UTC.
//
// Invariants:
//  1. Offsets are seconds east of Greenwich, and less than a week. Times are seconds since 1970.
//  2. Names are matched without regard to case, and only names on the built-in list reach the file system.
package zone

import (
	_ "embed" // For the list of names.
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // So that the server needs no zone files.

	"github.com/tarn/tarn/sql/pgerror"
)

const secondsPerDay = 24 * 60 * 60

// OffsetLimit is beyond every offset, in either direction.
const OffsetLimit = 7 * secondsPerDay

// A Zone relates instants to wall-clock times. The zero Zone is UTC.
type Zone struct {
	loc    *time.Location // Nil for a fixed offset.
	table  *offsetTable   // Of loc, if it has one.
	offset int64
	// meanings, if set, are the periods in which loc used one abbreviation. The zone then stands for the abbreviation.
	meanings *[]period
}

// Fixed returns the zone that always has this offset.
func Fixed(offset int64) Zone { return Zone{offset: offset} }

// Of returns the zone that follows loc.
func Of(loc *time.Location) Zone {
	if loc == time.UTC {
		return Zone{}
	}
	return Zone{loc: loc, table: tableOf(loc)}
}

// OffsetAt returns the offset in force at an instant.
func (z Zone) OffsetAt(instant int64) int64 {
	if z.loc == nil {
		return z.offset
	}
	return z.lookUp(instant)
}

func (z Zone) lookUp(instant int64) int64 {
	if z.meanings == nil {
		return z.wholeOffsetAt(instant)
	}
	latest := (*z.meanings)[0]
	for _, p := range *z.meanings {
		if p.start <= instant {
			latest = p
		}
	}
	return latest.offset
}

// OffsetOfLocal returns the offset of a wall-clock time. A time that a transition skipped takes the offset from
// before the transition, and one that it repeated takes the offset from after.
func (z Zone) OffsetOfLocal(local int64) int64 {
	if z.loc == nil {
		return z.offset
	}
	offset := z.wholeOffsetAt(local - secondsPerDay)
	if after := z.wholeOffsetAt(local + secondsPerDay); after != offset && z.wholeOffsetAt(local-after) == after {
		offset = after
	}
	if z.meanings != nil {
		return z.lookUp(local - offset)
	}
	return offset
}

// Whole returns the zone whose history an abbreviation follows, with all of its offsets. Calendar arithmetic uses it.
func (z Zone) Whole() Zone {
	z.meanings = nil
	return z
}

// IsFixed reports whether the zone has only ever had one offset.
func (z Zone) IsFixed() bool { return z.loc == nil || sameOffset(history(z.loc)) }

// Constant returns the offset of a zone that is nothing but an offset.
func (z Zone) Constant() (offset int64, ok bool) { return z.offset, z.loc == nil }

func (z Zone) wholeOffsetAt(instant int64) int64 {
	offset, ok := z.table.at(instant)
	if !ok {
		_, offset = At(z.loc, instant)
	}
	return offset
}

// At returns the abbreviation and the offset that loc has at an instant.
func At(loc *time.Location, instant int64) (abbreviation string, offset int64) {
	// Before 1970, package time applies a POSIX rule a day late. The calendar repeats every 400 years.
	if instant < 0 && !isListed()[loc.String()] {
		const cycle = 146_097 * secondsPerDay
		instant = instant%cycle + cycle
	}
	abbreviation, seconds := time.Unix(instant, 0).In(loc).Zone()
	return abbreviation, int64(seconds)
}

// names lists the IANA zones, which package time can load but cannot list.
//
//go:embed names.txt
var names string

var isListed = sync.OnceValue(func() map[string]bool {
	listed := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		listed[name] = true
	}
	return listed
})

// A named zone is loaded when it is first used.
type named struct {
	location func() (*time.Location, error)
	history  func() []period
}

var byUpperName = sync.OnceValue(func() map[string]named {
	zones := map[string]named{}
	for name := range strings.FieldsSeq(names) {
		location := sync.OnceValues(func() (*time.Location, error) {
			loc, err := time.LoadLocation(name)
			if err == nil {
				offerTable(loc)
			}
			return loc, err
		})
		zones[strings.ToUpper(name)] = named{location, sync.OnceValue(func() []period {
			loc, err := location()
			if err != nil {
				return nil
			}
			return periods(loc, 1800, 2038)
		})}
	}
	return zones
})

// Names returns the names of the IANA zones in order.
func Names() []string { return strings.Fields(names) }

// Load returns the location with this IANA name or POSIX rule, or nil. Its String is the canonical spelling.
func Load(name string) *time.Location {
	name = strings.ToUpper(name)
	if z, ok := byUpperName()[name]; ok {
		loc, _ := z.location()
		return loc
	}
	return loadPOSIX(name)
}

// LoadOffset returns a location with a fixed offset, named by the POSIX rule for it, or nil if the offset is too large.
func LoadOffset(offset int64) *time.Location {
	size := max(offset, -offset)
	digits := fmt.Sprintf("%02d:%02d:%02d", size/3600, size/60%60, size%60)
	digits = strings.TrimSuffix(strings.TrimSuffix(digits, ":00"), ":00")
	if offset < 0 {
		return loadPOSIX("<-" + digits + ">+" + digits)
	}
	return loadPOSIX("<+" + digits + ">-" + digits)
}

// Find resolves a zone as AT TIME ZONE does: as an abbreviation if it is one, else as a name or a rule.
func Find(name string, session *time.Location) (Zone, error) {
	if abbreviation, ok := FindAbbreviation(name, session); ok {
		return abbreviation.Zone, nil
	}
	if loc := Load(name); loc != nil {
		return Of(loc), nil
	}
	return Zone{}, NotRecognized(name)
}

// NotRecognized is the error for a name that is no zone.
func NotRecognized(name string) error {
	return pgerror.New(pgerror.InvalidParameterValue, `time zone "%s" not recognized`, name)
}
