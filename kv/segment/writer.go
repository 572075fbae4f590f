package segment

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// A block of wide rows ends early, so that decoding one column stays cheap and its offsets fit 32 bits.
const maxBlockBytes = 64 << 20

// A Writer makes one segment.
type Writer struct {
	meta    *Meta
	out     struct{ io.Writer } // Finish redirects it.
	parquet *parquet.GenericWriter[any]
	filter  pebble.FilterWriter
	filters []byte

	// index means that no scan has bounds on its strings.
	index bool

	// One block is encoded while the next is gathered. Both have the stored columns, then the key.
	block, spare *vector.Batch
	encoding     errgroup.Group
	blockBytes   int
	maxBlockRows int
}

// NewWriter starts a segment of a table's rows in out, with at most blockRows of them in a block.
func NewWriter(out io.Writer, table *schema.Table, blockRows int) *Writer {
	withKey := append(table.Stored(), schema.KeyColumn)
	meta := &Meta{Columns: withKey, Key: table.Key}
	if len(table.Key) > 0 {
		meta.Columns = withKey[:len(withKey)-1]
	}
	w := &Writer{meta: meta, filter: filterPolicy.NewWriter(pebble.TableFilter), maxBlockRows: blockRows, index: table.Index}
	w.block, w.spare = vector.NewBatch(schema.Kinds(withKey)), vector.NewBatch(schema.Kinds(withKey))
	w.out.Writer = summingWriter{out, meta}
	return w
}

// Write adds rows that have the table's stored columns and then their keys, which must keep rising.
func (w *Writer) Write(b *vector.Batch) error {
	rowBytes := plainSize(b)/max(b.Rows, 1) + 1
	for from := 0; from < b.Rows; {
		n := min(b.Rows-from, w.maxBlockRows-w.block.Rows, (maxBlockBytes-w.blockBytes)/rowBytes+1)
		w.block.AppendRange(b, from, from+n)
		w.blockBytes += n * rowBytes
		from += n
		if w.block.Rows == w.maxBlockRows || w.blockBytes >= maxBlockBytes {
			if err := w.flushBlock(); err != nil {
				return err
			}
		}
	}
	return nil
}

// plainSize counts coded strings in full, since the file may have no dictionary for them.
func plainSize(b *vector.Batch) int {
	size := b.Size()
	for _, col := range b.Cols {
		if col.Coded() != nil {
			for i := range b.Rows {
				size += len(col.Get(i).Str)
			}
		}
	}
	return size
}

// Finish writes the footer. At least one row must have been added.
func (w *Writer) Finish() (*Meta, error) {
	if w.block.Rows > 0 {
		if err := w.flushBlock(); err != nil {
			return nil, err
		}
	}
	if err := w.Wait(); err != nil {
		return nil, err
	}
	// The filters go just before Parquet's footer, whose length is in the eight last bytes. No offset points past there.
	var tail bytes.Buffer
	file := w.out.Writer
	w.out.Writer = &tail
	if err := w.parquet.Close(); err != nil {
		return nil, err
	}
	footer := 8 + int(binary.LittleEndian.Uint32(tail.Bytes()[tail.Len()-8:]))
	before := tail.Next(tail.Len() - footer)
	for i := range w.meta.Blocks {
		w.meta.Blocks[i].FilterOffset += w.meta.Bytes + int64(len(before))
	}
	_, err := file.Write(slices.Concat(before, w.filters, tail.Bytes()))
	return w.meta, err
}

// start waits for the first block, whose values decide the encodings.
func (w *Writer) start() {
	var root orderedGroup
	options := []parquet.WriterOption{parquet.DataPageStatistics(false)}
	taken := map[string]bool{}
	for i, column := range w.meta.Columns {
		// A table's own column may have a system column's name, and readers need names to differ.
		for taken[column.Name] {
			column.Name += "_"
		}
		taken[column.Name] = true
		f := parquetField(&column, w.block.Cols[i], w.index)
		root.fields = append(root.fields, f)
		// Parquet's statistics would copy whole strings into the footer, and be misled by NaN.
		if column.Kind() == vector.Float || f.Type().Kind() == parquet.ByteArray {
			options = append(options, parquet.SkipPageBounds(column.Name))
		}
	}
	w.parquet = parquet.NewGenericWriter[any](&w.out, append(options, parquet.NewSchema("table", root))...)
}

// Wait returns once nothing is being written. Whoever gives up on the segment must call it before closing the file.
func (w *Writer) Wait() error { return w.encoding.Wait() }

func (w *Writer) flushBlock() error {
	if err := w.Wait(); err != nil {
		return err
	} else if w.parquet == nil {
		w.start()
	}
	rows := w.block
	w.block, w.spare, w.blockBytes = w.spare, rows, 0
	w.block.Reset(0)
	w.encoding.Go(func() error { return w.encode(rows) })
	return nil
}

func (w *Writer) encode(rows *vector.Batch) error {
	keys := rows.Cols[len(rows.Cols)-1].Strings()
	block := Block{
		Rows: len(keys), FirstKey: strings.Clone(keys[0]), LastKey: strings.Clone(keys[len(keys)-1]),
		Chunks: make([]Chunk, len(w.meta.Columns)),
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, out := range w.parquet.ColumnWriters() {
		group.Go(func() (err error) {
			block.Chunks[i], err = writeChunk(out, i, w.meta.Columns[i].Type, rows.Cols[i], summarize(rows.Cols[i], w.index && rows.Cols[i].Kind == vector.Bytes))
			return err
		})
	}
	if w.meta.intKeyColumn() < 0 || !block.dense() {
		for _, key := range keys {
			w.filter.AddKey(codec.Bytes(key))
		}
		start := len(w.filters)
		w.filters = w.filter.Finish(w.filters)
		block.FilterOffset, block.FilterBytes = int64(start), int64(len(w.filters)-start)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	w.meta.Blocks = append(w.meta.Blocks, block)
	w.meta.Rows += block.Rows
	return w.parquet.Flush()
}
