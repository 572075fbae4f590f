package types

import (
	"encoding/binary"
	"fmt"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

// dateSettings is small enough to inline, which keeps its result off the heap.
func (env *Env) dateSettings() *datetime.Settings {
	return &datetime.Settings{Zone: env.TimeZone, Style: env.DateStyle, Order: env.DateOrder, Now: env.TransactionStart}
}

// Date is a day.
var Date = declare(&Type{
	OID: 1082, ArrayOID: 1182, Name: "date", Category: DateTimeCategory, Len: 4, Logical: vector.Date,
	Parse:  func(env *Env, s string) (Datum, error) { return temporalDatum(env.dateSettings().ParseDate(s)) },
	Format: func(env *Env, dst []byte, d Datum) []byte { return env.dateSettings().AppendDate(dst, d.Int) },
	Receive: func(_ *Env, src string) (Datum, error) {
		if len(src) != 4 {
			return Datum{}, ErrBinaryFormat
		}
		date := int64(int32(binary.BigEndian.Uint32(codec.Bytes(src))))
		if datetime.IsFiniteDate(date) && !datetime.DateInRange(date) {
			return Datum{}, datetime.ErrDateRange
		}
		return Datum{Int: date}, nil
	},
	Send: func(_ *Env, dst []byte, d Datum) []byte { return binary.BigEndian.AppendUint32(dst, uint32(d.Int)) },
})

// Time is a time of day.
var Time = declare(&Type{
	OID: 1083, ArrayOID: 1183, Name: "time", SQLName: "time without time zone", Category: DateTimeCategory, Len: 8, Logical: vector.Time,
	Parse:    func(env *Env, s string) (Datum, error) { return temporalDatum(env.dateSettings().ParseTime(s)) },
	Format:   func(_ *Env, dst []byte, d Datum) []byte { return datetime.AppendTime(dst, d.Int) },
	Receive:  receiveMicros(checkTime),
	Send:     sendMicros,
	Modifier: precisionModifier("time(%d) without time zone", "TIME(%d)", roundMicros),
})

// TimeTZ is a time of day with an offset from UTC, encoded by datetime.TimeTZ.
var TimeTZ = declare(&Type{
	OID: 1266, ArrayOID: 1270, Name: "timetz", SQLName: "time with time zone", Category: DateTimeCategory, Len: datetime.TimeTZLen, Logical: vector.Binary,
	Parse: func(env *Env, s string) (Datum, error) {
		t, err := env.dateSettings().ParseTimeTZ(s)
		return Datum{Str: t.Encode()}, err
	},
	Format: func(_ *Env, dst []byte, d Datum) []byte {
		return datetime.AppendTimeTZ(dst, datetime.DecodeTimeTZ(d.Str))
	},
	Receive: func(_ *Env, src string) (Datum, error) {
		if len(src) != datetime.TimeTZLen {
			return Datum{}, ErrBinaryFormat
		}
		t := datetime.DecodeTimeTZ(src)
		if max(t.Offset, -t.Offset) > datetime.MaxOffset {
			return Datum{}, pgerror.New(pgerror.InvalidTimeZoneDisplacementValue, "time zone displacement out of range")
		}
		return Datum{Str: src}, checkTime(t.Clock)
	},
	Send:    sendTemporalBytes,
	SortKey: func(v string) string { return datetime.DecodeTimeTZ(v).SortKey() },
	Modifier: precisionModifier("time(%d) with time zone", "TIME(%d) WITH TIME ZONE", func(d Datum, precision int32, _ bool) (Datum, error) {
		t := datetime.DecodeTimeTZ(d.Str)
		t.Clock = datetime.Round(t.Clock, precision)
		return Datum{Str: t.Encode()}, nil
	}),
})

// Timestamp is a date and time on some wall clock.
var Timestamp = declare(&Type{
	OID: 1114, ArrayOID: 1115, Name: "timestamp", SQLName: "timestamp without time zone", Category: DateTimeCategory, Len: 8, Logical: vector.Timestamp,
	Parse:    func(env *Env, s string) (Datum, error) { return temporalDatum(env.dateSettings().ParseTimestamp(s)) },
	Format:   func(env *Env, dst []byte, d Datum) []byte { return env.dateSettings().AppendTimestamp(dst, d.Int) },
	Receive:  receiveMicros(checkTimestamp),
	Send:     sendMicros,
	Modifier: precisionModifier("timestamp(%d) without time zone", "TIMESTAMP(%d)", roundMicros),
})

// TimestampTZ is an instant, which is shown in the session's zone.
var TimestampTZ = declare(&Type{
	OID: 1184, ArrayOID: 1185, Name: "timestamptz", SQLName: "timestamp with time zone", Category: DateTimeCategory, Preferred: true, Len: 8, Logical: vector.TimestampTZ,
	Parse:    func(env *Env, s string) (Datum, error) { return temporalDatum(env.dateSettings().ParseTimestampTZ(s)) },
	Format:   func(env *Env, dst []byte, d Datum) []byte { return env.dateSettings().AppendTimestampTZ(dst, d.Int) },
	Receive:  receiveMicros(checkTimestamp),
	Send:     sendMicros,
	Modifier: precisionModifier("timestamp(%d) with time zone", "TIMESTAMP(%d) WITH TIME ZONE", roundMicros),
})

// Interval is a length of time, encoded by datetime.Interval.
var Interval = declare(&Type{
	OID: 1186, ArrayOID: 1187, Name: "interval", Category: TimespanCategory, Preferred: true, Len: datetime.IntervalLen, Logical: vector.Binary,
	Parse: func(env *Env, s string) (Datum, error) { return ParseInterval(env, s, NoTypmod) },
	Format: func(env *Env, dst []byte, d Datum) []byte {
		return datetime.DecodeInterval(d.Str).Append(dst, env.IntervalStyle)
	},
	Receive: func(_ *Env, src string) (Datum, error) {
		if len(src) != datetime.IntervalLen {
			return Datum{}, ErrBinaryFormat
		}
		return Datum{Str: src}, nil
	},
	Send:    sendTemporalBytes,
	SortKey: func(v string) string { return datetime.DecodeInterval(v).SortKey() },
	Modifier: &Modifier{
		Pack: packIntervalTypmod,
		Name: intervalName,
		Apply: func(d Datum, typmod int32, _ bool) (Datum, error) {
			iv, err := datetime.DecodeInterval(d.Str).Restrict(unpackIntervalTypmod(typmod))
			return Datum{Str: iv.Encode()}, err
		},
	},
})

// ParseInterval reads an interval and applies a typmod to it. A literal or a COPY field whose typmod is known must be
// read this way, since interval is the one type whose typmod changes what text means: '1' day is not one second.
func ParseInterval(env *Env, s string, typmod int32) (Datum, error) {
	fields, precision := unpackIntervalTypmod(typmod)
	iv, err := datetime.ParseInterval(s, fields, env.IntervalStyle)
	if err == nil {
		iv, err = iv.Restrict(fields, precision)
	}
	return Datum{Str: iv.Encode()}, err
}

func temporalDatum(v int64, err error) (Datum, error) { return Datum{Int: v}, err }

func sendTemporalBytes(_ *Env, dst []byte, d Datum) []byte { return append(dst, d.Str...) }

func sendMicros(_ *Env, dst []byte, d Datum) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(d.Int))
}

func receiveMicros(check func(int64) error) func(*Env, string) (Datum, error) {
	return func(_ *Env, src string) (Datum, error) {
		if len(src) != 8 {
			return Datum{}, ErrBinaryFormat
		}
		micros := int64(binary.BigEndian.Uint64(codec.Bytes(src)))
		return Datum{Int: micros}, check(micros)
	}
}

func checkTime(clock int64) error {
	if clock < 0 || clock > datetime.MicrosPerDay {
		return datetime.ErrTimeRange
	}
	return nil
}

func checkTimestamp(ts int64) error {
	if datetime.IsFinite(ts) && !datetime.InRange(ts) {
		return datetime.ErrTimestampRange
	}
	return nil
}

func roundMicros(d Datum, precision int32, _ bool) (Datum, error) {
	return Datum{Int: datetime.Round(d.Int, precision)}, nil
}

// precisionModifier describes a typmod that counts the fractional digits of a second. Both names are formats for it.
func precisionModifier(name, nameInErrors string, apply func(Datum, int32, bool) (Datum, error)) *Modifier {
	return &Modifier{
		Pack: func(args []int32) (int32, error) {
			if len(args) != 1 {
				return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid type modifier")
			}
			return packSecondsPrecision(nameInErrors, args[0])
		},
		Name:  func(precision int32) string { return fmt.Sprintf(name, precision) },
		Apply: apply,
	}
}

func packSecondsPrecision(nameInErrors string, precision int32) (int32, error) {
	if precision < 0 {
		return 0, pgerror.New(pgerror.InvalidParameterValue, nameInErrors+" precision must not be negative", precision)
	}
	return min(precision, datetime.MaxPrecision), nil
}

// An interval's typmod has its fields in the high half, and in the low half its precision or else this.
const anyIntervalPrecision = 0xffff

// packIntervalTypmod takes what the grammar gives: the fields, and perhaps a precision.
func packIntervalTypmod(args []int32) (int32, error) {
	invalid := pgerror.New(pgerror.InvalidParameterValue, "invalid INTERVAL type modifier")
	if len(args) != 1 && len(args) != 2 {
		return 0, invalid
	}
	fields := datetime.Fields(args[0])
	switch _, valid := fields.Suffix(); {
	case !valid:
		return 0, invalid
	case len(args) == 2:
		precision, err := packSecondsPrecision("INTERVAL(%d)", args[1])
		return args[0]<<16 | precision, err
	case fields == datetime.AllFields:
		return NoTypmod, nil
	}
	return args[0]<<16 | anyIntervalPrecision, nil
}

func unpackIntervalTypmod(typmod int32) (fields datetime.Fields, precision int32) {
	return datetime.Fields(typmod>>16) & datetime.AllFields, typmod & anyIntervalPrecision
}

func intervalName(typmod int32) string {
	fields, precision := unpackIntervalTypmod(typmod)
	suffix, _ := fields.Suffix()
	if precision == anyIntervalPrecision {
		return "interval" + suffix
	}
	return fmt.Sprintf("interval%s(%d)", suffix, precision)
}
