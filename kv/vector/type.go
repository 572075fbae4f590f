package vector

// Logical is what a stored value means to a reader of Parquet files.
type Logical uint8

// The logical types. Their numbers are part of the data format.
const (
	Int64       Logical = iota
	Int32               // Int, within 32 bits
	Int16               // Int, within 16 bits
	Bool                // Int, 0 or 1
	Date                // Int: days since 2000-01-01; the int32 extremes are the infinities
	Time                // Int: microseconds since midnight
	Timestamp           // Int: microseconds since 2000-01-01; the int64 extremes are the infinities
	TimestampTZ         // As Timestamp, in UTC
	Float64
	Float32 // Float, holding a value that float32 holds exactly
	Numeric
	Text // Bytes, valid UTF-8
	JSON // Bytes, JSON text
	UUID // Bytes, 16 of them
	Binary
)

// Kind is how values of this logical type are held in memory.
func (l Logical) Kind() Kind {
	switch {
	case l <= TimestampTZ:
		return Int
	case l <= Float32:
		return Float
	case l == Numeric:
		return Decimal
	default:
		return Bytes
	}
}

// A Type is all that the store knows about a column's values.
type Type struct {
	Logical Logical
	// Precision and Scale bound a Numeric: each finite value has exactly this scale. Precision 0 means no bound.
	Precision, Scale int32
}
