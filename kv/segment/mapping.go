package segment

import (
	"math"
	"math/big"
	"reflect"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// This file maps columns to the Parquet types that outside readers expect.

// The widest decimal that readers commonly support, and its size.
const (
	maxDecimalDigits = 38
	wideDecimalBytes = 16
)

const maxInt32Digits = 9

// numericForm is how a numeric column is held in the file.
type numericForm uint8

const (
	numericInt32 numericForm = iota
	numericInt64
	numericInt128
	numericText // No Parquet decimal has a scale per value or beyond its digits, or enough digits.
)

func formOf(t vector.Type) numericForm {
	switch {
	case t.Precision == 0 || t.Precision > maxDecimalDigits || t.Scale < 0 || t.Scale > t.Precision:
		return numericText
	case t.Precision > decimal.MaxSmallDigits:
		return numericInt128
	case t.Precision > maxInt32Digits:
		return numericInt64
	}
	return numericInt32
}

func parquetType(t vector.Type) parquet.Node {
	switch t.Logical {
	case vector.Int64:
		return parquet.Int(64)
	case vector.Int32:
		return parquet.Int(32)
	case vector.Int16:
		return parquet.Int(16)
	case vector.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case vector.Date:
		return parquet.Date()
	case vector.Time:
		return parquet.TimeAdjusted(parquet.Microsecond, false)
	case vector.Timestamp, vector.TimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Logical == vector.TimestampTZ)
	case vector.Float64:
		return parquet.Leaf(parquet.DoubleType)
	case vector.Float32:
		return parquet.Leaf(parquet.FloatType)
	case vector.Numeric:
		switch formOf(t) {
		case numericInt32:
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.Int32Type)
		case numericInt64:
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.Int64Type)
		case numericInt128:
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.FixedLenByteArrayType(wideDecimalBytes))
		}
	case vector.JSON:
		return parquet.JSON()
	case vector.UUID:
		return parquet.UUID()
	case vector.Binary:
		return parquet.Leaf(parquet.ByteArrayType)
	}
	return parquet.String()
}

// parquetField picks a column's encoding by a sample of its values.
func parquetField(column *schema.Column, sample *vector.Vector, index bool) field {
	node := parquetType(column.Type)
	// Packed integers, and the keys of an index without their common starts, leave too little to gain.
	if kind := node.Type().Kind(); kind != parquet.Int32 && kind != parquet.Int64 && !index {
		node = parquet.Compressed(node, new(quickSnappy))
	}
	switch kind := node.Type().Kind(); {
	case kind == parquet.Int32 || kind == parquet.Int64:
		node = parquet.Encoded(node, &parquet.DeltaBinaryPacked)
	case column.ID == schema.Key || index && kind == parquet.ByteArray:
		node = parquet.Encoded(node, &parquet.DeltaByteArray)
	case kind != parquet.ByteArray:
		node = parquet.Encoded(node, &parquet.Plain)
	case column.Kind() == vector.Bytes && repetitive(sample):
		node = parquet.Encoded(node, &parquet.RLEDictionary)
	default:
		node = parquet.Encoded(node, &parquet.DeltaLengthByteArray)
	}
	return field{parquet.FieldID(parquet.Optional(node), int(column.ID)), column.Name}
}

// quickSnappy takes half the time of the library's, for a few percent more bytes.
type quickSnappy struct{ snappy.Codec }

func (*quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// repetitive reports whether strings repeat enough to pay for a dictionary.
func repetitive(v *vector.Vector) bool {
	const sampleRows = 8192
	n := min(v.Len(), sampleRows)
	distinct := map[string]struct{}{}
	for i := 0; i < n && len(distinct) <= n/2; i++ {
		distinct[v.Get(i).Str] = struct{}{}
	}
	return len(distinct) <= n/2
}

// orderedGroup keeps its fields in the table's order, where parquet.Group would sort them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type field struct {
	parquet.Node
	name string
}

func (f field) Name() string { return f.name }

// Value is for writing Go structs, which segments never do.
func (field) Value(reflect.Value) reflect.Value { return reflect.Value{} }

// An epoch converts between our dates or timestamps, which count from 2000, and Parquet's, which count from 1970.
// In files the infinities are ±limit, as DuckDB reads them.
type epoch struct{ shift, limit int64 }

const daysFrom1970To2000 = 10957

// epochOf returns the zero epoch for types that need no conversion.
func epochOf(logical vector.Logical) epoch {
	switch logical {
	case vector.Date:
		return epoch{daysFrom1970To2000, math.MaxInt32}
	case vector.Timestamp, vector.TimestampTZ:
		return epoch{daysFrom1970To2000 * 86400e6, math.MaxInt64}
	}
	return epoch{}
}

func (e epoch) toFile(v int64) (_ int64, fits bool) {
	switch {
	case e.shift == 0 || v == e.limit:
		return v, true
	case v == -e.limit-1:
		return -e.limit, true
	}
	return v + e.shift, v < e.limit-e.shift
}

// onlyShifts reports whether no value in a range is infinite.
func (e epoch) onlyShifts(least, greatest int64) bool {
	return e.shift == 0 || -e.limit < least && greatest < e.limit-e.shift
}

func (e epoch) fromFile(v int64) int64 {
	switch v {
	case e.limit:
		return v
	case -e.limit:
		return v - 1
	}
	return v - e.shift
}

var twoTo128 = new(big.Int).Lsh(big.NewInt(1), 8*wideDecimalBytes)

func toInt128(coef *big.Int) []byte {
	return new(big.Int).Mod(coef, twoTo128).FillBytes(make([]byte, wideDecimalBytes))
}

func fromInt128(b []byte) *big.Int {
	coef := new(big.Int).SetBytes(b)
	if b[0] >= 0x80 {
		coef.Sub(coef, twoTo128)
	}
	return coef
}
