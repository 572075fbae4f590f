package segment

import (
	"math"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// A payload is the start of a parquet.Value: a number's bits, or a string's bytes and length. The library's column
// writers take nothing but Values, and building each through its constructors costs more than encoding and compressing
// it. So a batch of them is built once, and only their payloads change. Every test that reads a file back checks this layout.
type payload struct {
	data *byte
	bits uint64
}

func payloadOf(v *parquet.Value) *payload { return (*payload)(unsafe.Pointer(v)) }

// A chunkWriter writes one column of a block.
type chunkWriter struct {
	Chunk
	t      vector.Type
	v      *vector.Vector
	values []parquet.Value
	// misfits lists the rows of values that Parquet's type cannot hold.
	misfits []int
}

func writeChunk(out *parquet.ColumnWriter, index int, t vector.Type, v *vector.Vector, summary Chunk) (Chunk, error) {
	w := chunkWriter{Chunk: summary, t: t, v: v, values: make([]parquet.Value, min(v.Len(), vector.BatchRows))}
	present, absent := parquet.ZeroValue(parquetType(t).Type().Kind()).Level(0, 1, index), parquet.NullValue().Level(0, 0, index)
	if w.Nulls == v.Len() {
		present = absent
	}
	for from, clean := 0, false; from < v.Len(); from += len(w.values) {
		w.values = w.values[:min(len(w.values), v.Len()-from)]
		for i := 0; i < len(w.values) && !clean; i++ {
			w.values[i] = present
		}
		if clean = true; w.Nulls < v.Len() {
			clean = w.load(from, absent)
		}
		if _, err := out.WriteRowValues(w.values); err != nil {
			return w.Chunk, err
		}
	}
	scale, scaled := v.Scaled()
	epoch := epochOf(t.Logical)
	w.Packable = w.Packable && w.Exceptions == nil && (v.Kind == vector.Int && epoch.onlyShifts(w.Least, w.Greatest) || scaled && scale == t.Scale && formOf(t) <= numericInt64)
	return w.Chunk, out.Flush()
}

// load fills the values from a row on, and reports whether all of them are present.
func (w *chunkWriter) load(from int, absent parquet.Value) (allPresent bool) {
	w.misfits = w.misfits[:0]
	switch scale, scaled := w.v.Scaled(); {
	case w.v.Kind == vector.Int, scaled && scale == w.t.Scale && formOf(w.t) <= numericInt64:
		w.loadInts(w.v.Ints[from:])
	case w.v.Kind == vector.Float:
		w.loadFloats(w.v.Floats[from:])
	case w.v.Kind == vector.Bytes:
		for i, s := range w.v.Strings()[from:][:len(w.values)] {
			*payloadOf(&w.values[i]) = payload{unsafe.StringData(s), uint64(len(s))}
		}
	default:
		w.loadDecimals(from)
	}
	for _, i := range w.misfits {
		if w.values[i] = absent; !w.v.IsNull(from + i) {
			w.Exceptions = append(w.Exceptions, Exception{from + i, string(codec.AppendValue(nil, w.v.Kind, w.v.Get(from+i)))})
		}
	}
	for i := 0; i < len(w.values) && w.Nulls > 0; i++ {
		if w.v.Nulls[from+i] {
			w.values[i] = absent
		}
	}
	return w.Nulls == 0 && len(w.misfits) == 0
}

func (w *chunkWriter) loadInts(ints []int64) {
	epoch, narrow := epochOf(w.t.Logical), parquetType(w.t).Type().Kind() == parquet.Int32
	for i, x := range ints[:len(w.values)] {
		x, fits := epoch.toFile(x)
		if payloadOf(&w.values[i]).bits = uint64(x); !fits || narrow && x != int64(int32(x)) {
			w.misfits = append(w.misfits, i)
		}
	}
}

func (w *chunkWriter) loadFloats(floats []float64) {
	for i, f := range floats[:len(w.values)] {
		bits := math.Float64bits(f)
		if w.t.Logical == vector.Float32 {
			bits = uint64(math.Float32bits(float32(f)))
		}
		payloadOf(&w.values[i]).bits = bits
	}
}

func (w *chunkWriter) loadDecimals(from int) {
	form := formOf(w.t)
	for i, d := range w.v.Decimals()[from:][:len(w.values)] {
		var bytes []byte
		switch coef, small := d.Small(); {
		case w.v.IsNull(from + i):
		case form == numericText:
			bytes = d.Append(nil)
		case d.Form() != decimal.Finite || d.Scale() != w.t.Scale:
			w.misfits = append(w.misfits, i)
		case form == numericInt128 && d.Big().BitLen() < 8*wideDecimalBytes:
			bytes = toInt128(d.Big())
		case small && (form == numericInt64 || form == numericInt32 && coef == int64(int32(coef))):
			payloadOf(&w.values[i]).bits = uint64(coef)
		default:
			w.misfits = append(w.misfits, i)
		}
		if bytes != nil {
			*payloadOf(&w.values[i]) = payload{unsafe.SliceData(bytes), uint64(len(bytes))}
		}
	}
}
