// Package uuid declares the functions that make and inspect UUIDs, as RFC 9562 lays them out.
//
// The version 7 UUIDs that one process makes without a shift are strictly ascending.
package uuid

import (
	"crypto/rand"
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("gen_random_uuid() uuid", Random).Volatile(),
		builtin.Fn("uuidv4() uuid", Random).Volatile(),
		builtin.Fn("uuidv7() uuid", builtin.With0(func(*builtin.Call) (string, error) { return newV7(nextTick()), nil })).Volatile(),
		builtin.Fn("uuidv7(shift interval) uuid", builtin.With1(shiftedV7)).Volatile(),
		builtin.Fn("uuid_extract_version(uuid) int2", builtin.Strict(func(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			return version(args[0].Str), nil
		})),
		builtin.Fn("uuid_extract_timestamp(uuid) timestamptz", builtin.Strict(func(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			return timestamp(args[0].Str), nil
		})),
	}
}

// Random makes a version 4 UUID.
var Random = builtin.With0(func(*builtin.Call) (string, error) { return newV4(), nil })

// The epochs of UUID times, in microseconds before that of timestamps.
const (
	unixEpoch      = 946_684_800_000_000
	gregorianEpoch = unixEpoch + 12_219_292_800_000_000
)

// A tick is the time in a version 7 UUID: milliseconds since 1970, with 12 bits of fraction.
const tickFractionBits = 12

var lastTick atomic.Int64

func nextTick() int64 {
	now := time.Now()
	fraction := int64(now.Nanosecond()) % 1e6 << tickFractionBits / 1e6
	return advance(&lastTick, now.UnixMilli()<<tickFractionBits|fraction)
}

// advance moves a clock to now, or by one step if it is there already.
func advance(clock *atomic.Int64, now int64) int64 {
	for {
		last := clock.Load()
		if next := max(last+1, now); clock.CompareAndSwap(last, next) {
			return next
		}
	}
}

func random() []byte {
	id := make([]byte, 16)
	rand.Read(id)
	return id
}

func stamp(id []byte, version byte) string {
	id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
	return codec.String(id)
}

func newV4() string { return stamp(random(), 4) }

func newV7(tick int64) string {
	id := random()
	binary.BigEndian.PutUint64(id, uint64(tick>>tickFractionBits<<16|tick&(1<<tickFractionBits-1)))
	return stamp(id, 7)
}

func shiftedV7(c *builtin.Call, shift string) (string, error) {
	tick := nextTick()
	now := tick>>tickFractionBits*1000 - unixEpoch
	then, err := datetime.Add(now, datetime.DecodeInterval(shift), zone.Of(c.Env.TimeZone))
	if err != nil {
		return "", err
	}
	if then < -unixEpoch || then >= 1000<<48-unixEpoch {
		return "", pgerror.New(pgerror.DatetimeFieldOverflow, "timestamp out of range for UUID version 7")
	}
	return newV7(tick + (then-now)/1000<<tickFractionBits), nil
}

// version is NULL for a UUID of another variant than the RFC's.
func version(id string) builtin.Datum {
	if id[8]&0xc0 != 0x80 {
		return vector.Null
	}
	return vector.IntDatum(int64(id[6] >> 4))
}

func timestamp(id string) builtin.Datum {
	head := binary.BigEndian.Uint64(codec.Bytes(id))
	switch version(id).Int {
	case 1:
		hundredsOfNanos := head&0x0fff<<48 | head>>16&0xffff<<32 | head>>32
		return vector.IntDatum(int64(hundredsOfNanos/10) - gregorianEpoch)
	case 7:
		return vector.IntDatum(int64(head>>16)*1000 - unixEpoch)
	}
	return vector.Null
}
