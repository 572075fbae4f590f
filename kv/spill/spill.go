// Package spill keeps batches on disk for a statement that has no memory for them.
//
// Invariants:
//  1. A batch comes back with exactly the values that it had, or not at all.
//  2. Any number of goroutines may use a File at once.
//  3. Nothing here is durable, or outlives its process.
package spill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A Medium is where a File's bytes go.
type Medium interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// A File holds batches until it is closed.
type File struct {
	Medium
	// LimitBytes, unless negative, bounds its size.
	LimitBytes int64
	size       atomic.Int64
}

// ErrLimit refuses a batch that would take a file past its limit.
var ErrLimit = errors.New("the temporary file is too large")

// An Extent is where a batch lies in its file.
type Extent struct {
	offset      int64
	bytes, rows int
	checksum    uint64
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Write stores a batch.
func (f *File) Write(b *vector.Batch) (Extent, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	data := (*buffer)[:0]
	for _, col := range b.Cols {
		data = appendColumn(data, col)
	}
	*buffer = data
	end := f.size.Add(int64(len(data)))
	if f.LimitBytes >= 0 && end > f.LimitBytes {
		return Extent{}, ErrLimit
	}
	e := Extent{end - int64(len(data)), len(data), b.Rows, xxh3.Hash(data)}
	_, err := f.WriteAt(data, e.offset)
	return e, err
}

// Read makes out the batch at an extent.
func (f *File) Read(e Extent, out *vector.Batch) error {
	data := make([]byte, e.bytes) // Strings go on pointing into it.
	if n, err := f.ReadAt(data, e.offset); n < len(data) {
		return fmt.Errorf("cannot read a temporary file: %w", err)
	} else if xxh3.Hash(data) != e.checksum {
		return errors.New("a temporary file does not hold what was written")
	}
	rest := codec.String(data)
	for _, col := range out.Cols {
		rest = readColumn(rest, col, e.rows)
	}
	out.Rows = e.rows
	return nil
}

// A column is a header, then a flag for each row if any may be NULL, then the values. Integers have one for NULL too.
const (
	hasNulls = 1 << iota
	isScaled
	scaleShift = iota
)

func appendColumn(dst []byte, v *vector.Vector) []byte {
	var header int64
	scale, scaled := v.Scaled()
	if scaled {
		header = int64(scale)<<scaleShift | isScaled
	}
	dst = binary.AppendVarint(dst, header|hasNulls*vector.BoolInt(v.HasNulls()))
	for _, null := range v.Nulls {
		dst = append(dst, byte(vector.BoolInt(null)))
	}
	if scaled || v.Kind == vector.Int {
		for _, x := range v.Ints {
			dst = binary.AppendVarint(dst, x)
		}
		return dst
	}
	for i := range v.Len() {
		if !v.IsNull(i) {
			dst = codec.AppendRow(dst, v, i)
		}
	}
	return dst
}

func readColumn(src string, v *vector.Vector, rows int) (rest string) {
	header, src := codec.ReadVarint(src)
	if header&isScaled != 0 {
		v.ResetScaled(rows, int32(header>>scaleShift))
	} else {
		v.Reset(rows)
	}
	if header&hasNulls != 0 {
		for i := range v.NullFlags() {
			v.Nulls[i] = src[i] != 0
		}
		src = src[rows:]
	}
	if header&isScaled != 0 || v.Kind == vector.Int {
		for i := range v.Ints {
			v.Ints[i], src = codec.ReadVarint(src)
		}
		return src
	}
	for i := range rows {
		if !v.IsNull(i) {
			src = codec.ReadRow(src, v, i)
		}
	}
	return src
}
