package segment

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/radix"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// pageValues gathers the pages of one column chunk. Like them, it holds nothing for a NULL.
type pageValues struct {
	rows   int
	nulls  []bool
	ints   []int64 // Also positions in the dictionary.
	floats []float64
	// Byte arrays, or the entries of the dictionary.
	text    []byte
	offsets []uint32
	coded   bool
	// packed, if set, takes the integers at once. They are too high by shift.
	packed packed
	shift  int64
}

// A scratch is the memory that decoding needs only until it returns.
type scratch struct {
	file []byte
	ints []int64
}

var scratches = sync.Pool{New: func() any { return &scratch{ints: make([]int64, 0, BlockRows)} }}

func (s *Segment) decode(block, column int) (*Column, error) {
	file, err := s.parquetFile()
	if err != nil {
		return nil, err
	}
	place := &file.Metadata().RowGroups[block].Columns[column].MetaData
	start := place.DataPageOffset
	if place.DictionaryPageOffset != 0 {
		start = place.DictionaryPageOffset
	}
	temporary := scratches.Get().(*scratch)
	defer scratches.Put(temporary)
	data, err := s.read(&temporary.file, start, place.TotalCompressedSize)
	if err != nil {
		return nil, err
	}
	pages := file.RowGroups()[block].ColumnChunks()[column].(*parquet.FileColumnChunk).PagesFrom(window{data, start})
	values := pageValues{rows: s.Blocks[block].Rows, ints: temporary.ints, offsets: []uint32{0}}
	if place.Type == format.ByteArray && place.DictionaryPageOffset == 0 && s.Columns[column].ID != schema.Key {
		values.text, values.offsets = make([]byte, 0, place.TotalUncompressedSize), make([]uint32, 1, values.rows+1)
	}
	t, chunk := s.Columns[column].Type, &s.Blocks[block].Chunks[column]
	c := &Column{kind: t.Logical.Kind(), scale: t.Scale}
	if chunk.Packable {
		values.packed, values.shift = c.makeInts(chunk.Least, chunk.Greatest, values.rows), epochOf(t.Logical).shift
	}
	if err := errors.Join(values.readAll(pages), pages.Close()); err != nil {
		return nil, err
	}
	return c, values.fill(c, t, chunk.Exceptions)
}

func (p *pageValues) readAll(pages parquet.Pages) error {
	for row := 0; ; {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if page.NumNulls() > 0 {
			if p.nulls == nil {
				p.nulls = make([]bool, p.rows)
			}
			for i, level := range page.DefinitionLevels() {
				p.nulls[row+i] = level == 0
			}
		}
		if dict := page.Dictionary(); dict != nil && !p.coded {
			p.coded = true
			p.add(dict.Page().Data(), dict.Len())
		}
		p.add(page.Data(), int(page.NumValues()-page.NumNulls()))
		row += int(page.NumRows())
		parquet.Release(page)
	}
}

// add copies n values out of a page's buffer.
func (p *pageValues) add(values encoding.Values, n int) {
	if n == 0 {
		return
	}
	if p.packed != nil && values.Kind() == encoding.Int32 {
		p.packed.append32(values.Int32()[:n], p.shift)
		return
	} else if p.packed != nil && values.Kind() == encoding.Int64 {
		p.packed.append64(values.Int64()[:n], p.shift)
		return
	}
	switch values.Kind() {
	case encoding.Boolean:
		bits := values.Boolean()
		for i := range n {
			p.ints = append(p.ints, int64(bits[i/8]>>(i%8)&1))
		}
	case encoding.Int32:
		p.ints = appendAs(p.ints, values.Int32()[:n], p.rows)
	case encoding.Int64:
		p.ints = appendAs(p.ints, values.Int64()[:n], p.rows)
	case encoding.Float:
		p.floats = appendAs(p.floats, values.Float()[:n], p.rows)
	case encoding.Double:
		p.floats = appendAs(p.floats, values.Double()[:n], p.rows)
	case encoding.ByteArray:
		data, offsets := values.ByteArray()
		shift := uint32(len(p.text)) - offsets[0]
		p.text = append(p.text, data[offsets[0]:offsets[n]]...)
		for _, end := range offsets[1 : n+1] {
			p.offsets = append(p.offsets, end+shift)
		}
	default:
		data, size := values.FixedLenByteArray()
		for value := range slices.Chunk(data[:n*size], size) {
			p.text = append(p.text, value...)
			p.offsets = append(p.offsets, uint32(len(p.text)))
		}
	}
}

func appendAs[T int64 | float64, S int32 | int64 | float32 | float64](dst []T, src []S, capacity int) []T {
	at := len(dst)
	dst = slices.Grow(dst, capacity-at)[:at+len(src)]
	tail := dst[at:][:len(src)]
	for i, v := range src {
		tail[i] = T(v)
	}
	return dst
}

// spread moves values to their rows, leaving room for the NULLs.
func spread[T any](values []T, nulls []bool) []T {
	if nulls == nil {
		return values
	}
	next := len(values) - 1
	values = slices.Grow(values, len(nulls)-len(values))[:len(nulls)]
	for row := len(nulls) - 1; row >= 0; row-- {
		if !nulls[row] {
			values[row] = values[next]
			next--
		}
	}
	return values
}

func (p *pageValues) stringAt(i int) string { return codec.String(p.text[p.offsets[i]:p.offsets[i+1]]) }

func (p *pageValues) fill(c *Column, t vector.Type, exceptions []Exception) error {
	if c.nulls = p.nulls; c.kind == vector.Bytes {
		p.setStrings(c)
		return nil
	} else if p.packed != nil {
		p.packed.append64(p.ints, 0) // Booleans come this way.
		p.packed.spread(p.nulls)
		return nil
	}
	v, err := p.vector(t)
	if err != nil {
		return err
	}
	v.Nulls = p.nulls
	for _, e := range exceptions {
		d, _ := codec.ReadValue(e.Value, c.kind)
		v.Set(e.Row, d)
	}
	if c.kind == vector.Decimal {
		v.TryScale()
	}
	if scale, scaled := v.Scaled(); scaled || c.kind == vector.Int {
		c.scale = scale
		c.setInts(v.Ints)
	} else {
		c.plain, v.Ints = v, nil
	}
	return nil
}

// vector converts numbers from their Parquet form.
func (p *pageValues) vector(t vector.Type) (*vector.Vector, error) {
	v := vector.New(t.Logical.Kind())
	switch {
	case v.Kind == vector.Float:
		v.Floats = spread(p.floats, p.nulls)
		v.Reset(p.rows)
	case v.Kind == vector.Int:
		if epoch := epochOf(t.Logical); epoch.shift != 0 {
			for i, x := range p.ints {
				p.ints[i] = epoch.fromFile(x)
			}
		}
		v.Ints = spread(p.ints, p.nulls)
		v.Reset(p.rows)
	case formOf(t) <= numericInt64:
		v.Ints = spread(p.ints, p.nulls)
		v.ResetScaled(p.rows, t.Scale)
	default:
		decs := make([]decimal.Decimal, len(p.offsets)-1, p.rows)
		for i := range decs {
			var err error
			if formOf(t) == numericInt128 {
				decs[i] = decimal.NewBig(fromInt128(codec.Bytes(p.stringAt(i))), t.Scale)
			} else if decs[i], err = decimal.Parse(p.stringAt(i)); err != nil {
				return nil, err
			}
		}
		v.Reset(p.rows)
		copy(v.Decimals(), spread(decs, p.nulls))
	}
	return v, nil
}

func (p *pageValues) setStrings(c *Column) {
	c.text = codec.String(p.text)
	if p.coded && len(p.ints) > 0 {
		p.sortDictionary(c)
		return
	}
	c.offsets = p.offsets
	if p.nulls != nil {
		c.offsets = make([]uint32, p.rows+1)
		next := 0
		for row, null := range p.nulls {
			next += int(vector.BoolInt(!null))
			c.offsets[row+1] = p.offsets[next]
		}
	}
}

// sortDictionary renumbers the codes in the order of their strings, so that a range of strings is a range of codes.
func (p *pageValues) sortDictionary(c *Column) {
	entries := make([]string, len(p.offsets)-1)
	for i := range entries {
		entries[i] = p.stringAt(i)
	}
	sorted, order := radix.Keys(entries)
	c.dict = &vector.Dict{Values: sorted}
	rank := make([]int64, len(order))
	for i, entry := range order {
		rank[entry] = int64(i)
	}
	for i, code := range p.ints {
		p.ints[i] = rank[code]
	}
	c.makeInts(0, int64(len(order)-1), p.rows).append64(p.ints, 0)
	c.ints.spread(p.nulls)
}
