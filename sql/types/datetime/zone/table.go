package zone

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// An offsetTable answers for the instants from 1970 to 2106 with one load, where package time would search the
// transitions or parse a rule.
type offsetTable [1 << (32 - stretchBits)]stretch

// stretchBits makes a stretch 48 days long.
const stretchBits = 22

// A stretch has one offset before an instant, and one from then on. It is not valid if it has more.
type stretch struct {
	change        uint32
	before, after int32
	valid         bool
}

func newOffsetTable(loc *time.Location) *offsetTable {
	table := new(offsetTable)
	changes := slices.CompactFunc(periods(loc, 1969, 2107), func(a, b period) bool { return a.offset == b.offset })
	for i := range table {
		start, end := int64(i)<<stretchBits, int64(i+1)<<stretchBits
		for len(changes) > 1 && changes[1].start <= start {
			changes = changes[1:]
		}
		s := stretch{before: int32(changes[0].offset), after: int32(changes[0].offset), valid: true}
		if len(changes) > 1 && changes[1].start < end {
			s.change, s.after, s.valid = uint32(changes[1].start), int32(changes[1].offset), len(changes) == 2 || changes[2].start >= end
		}
		table[i] = s
	}
	return table
}

func (t *offsetTable) at(instant int64) (offset int64, ok bool) {
	if t == nil || instant>>32 != 0 {
		return 0, false
	}
	s := &t[uint32(instant)>>stretchBits]
	before, after := s.before, s.after
	if uint32(instant) < s.change {
		after = before
	}
	return int64(after), s.valid
}

// tables has a way to the table of each IANA zone that has been loaded. The map is replaced and never changed, since it
// may be read for every row.
var tables struct {
	sync.Mutex
	byLocation atomic.Pointer[map[*time.Location]func() *offsetTable]
}

func offerTable(loc *time.Location) {
	tables.Lock()
	defer tables.Unlock()
	next := map[*time.Location]func() *offsetTable{loc: sync.OnceValue(func() *offsetTable { return newOffsetTable(loc) })}
	if known := tables.byLocation.Load(); known != nil {
		maps.Copy(next, *known)
	}
	tables.byLocation.Store(&next)
}

// tableOf returns nil for a location that has none.
func tableOf(loc *time.Location) *offsetTable {
	if known := tables.byLocation.Load(); known != nil {
		if table := (*known)[loc]; table != nil {
			return table()
		}
	}
	return nil
}
