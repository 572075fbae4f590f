package datetime

import (
	"encoding/binary"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// TimeTZLen is the length of an encoded TimeTZ.
const TimeTZLen = 12

// MaxOffset is the largest offset that can be written as a number.
const MaxOffset = 16*60*60 - 1

// A TimeTZ is a time of day with an offset from UTC.
type TimeTZ struct{ Clock, Offset int64 }

// DecodeTimeTZ is the inverse of Encode.
func DecodeTimeTZ(s string) TimeTZ {
	b := codec.Bytes(s)
	return TimeTZ{int64(binary.BigEndian.Uint64(b)), -int64(int32(binary.BigEndian.Uint32(b[8:])))}
}

// Encode returns the stored form, which is also the binary form on the wire.
func (t TimeTZ) Encode() string {
	b := binary.BigEndian.AppendUint64(make([]byte, 0, TimeTZLen), uint64(t.Clock))
	return codec.String(binary.BigEndian.AppendUint32(b, uint32(-t.Offset)))
}

// SortKey orders times by their instant, then from east to west: only identical ones are equal.
func (t TimeTZ) SortKey() string {
	return codec.String(codec.AppendIntKey(codec.AppendIntKey(make([]byte, 0, 2*codec.IntKeyLen), t.UTC()), -t.Offset))
}

// UTC returns the microseconds since midnight in Greenwich, which may lie outside the day.
func (t TimeTZ) UTC() int64 { return t.Clock - t.Offset*MicrosPerSecond }

// At returns the same moment at another offset.
func (t TimeTZ) At(offset int64) TimeTZ {
	return TimeTZ{floorMod(t.UTC()+offset*MicrosPerSecond, MicrosPerDay), offset}
}

// On returns the instant of t on a date.
func (t TimeTZ) On(date int64) (int64, error) {
	if !IsFiniteDate(date) {
		return Midnight(date, utc)
	}
	ts, err := Instant(date, t.Clock, zone.Fixed(t.Offset))
	if err != nil || date >= timestampEndDate {
		return 0, errDateForTimestamp
	}
	return ts, nil
}

// AddToTime moves a time around the clock. Months and days make no difference.
func AddToTime(clock int64, iv Interval) (int64, error) {
	if !iv.IsFinite() {
		return 0, overflow("cannot add infinite interval to time")
	}
	return floorMod(clock+iv.Micros%MicrosPerDay, MicrosPerDay), nil
}

// SubtractFromTime moves a time back around the clock.
func SubtractFromTime(clock int64, iv Interval) (int64, error) {
	if !iv.IsFinite() {
		return 0, overflow("cannot subtract infinite interval from time")
	}
	return floorMod(clock-iv.Micros%MicrosPerDay, MicrosPerDay), nil
}
