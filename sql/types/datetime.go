package types

import "github.com/tarn/tarn/kv/vector"

// The date and time types.
var (
	Date        = declare(&Type{OID: 1082, ArrayOID: 1182, Name: "date", Category: DateTimeCategory, Len: 4, Logical: vector.Date})
	Time        = declare(&Type{OID: 1083, ArrayOID: 1183, Name: "time", SQLName: "time without time zone", Category: DateTimeCategory, Len: 8, Logical: vector.Time})
	TimeTZ      = declare(&Type{OID: 1266, ArrayOID: 1270, Name: "timetz", SQLName: "time with time zone", Category: DateTimeCategory, Len: 12, Logical: vector.Binary})
	Timestamp   = declare(&Type{OID: 1114, ArrayOID: 1115, Name: "timestamp", SQLName: "timestamp without time zone", Category: DateTimeCategory, Len: 8, Logical: vector.Timestamp})
	TimestampTZ = declare(&Type{OID: 1184, ArrayOID: 1185, Name: "timestamptz", SQLName: "timestamp with time zone", Category: DateTimeCategory, Preferred: true, Len: 8, Logical: vector.TimestampTZ})
	Interval    = declare(&Type{OID: 1186, ArrayOID: 1187, Name: "interval", Category: TimespanCategory, Preferred: true, Len: 16, Logical: vector.Binary})
)
