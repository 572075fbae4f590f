package vector

// BatchRows is the usual size of a batch: large enough to spread the cost of a call, small enough to stay in cache.
const BatchRows = 2048

// A Batch is some rows, column by column. It may have rows and no columns.
type Batch struct {
	Cols []*Vector
	Rows int
}

// NewBatch returns an empty batch with a vector of its own for each kind.
func NewBatch(kinds []Kind) *Batch {
	vectors := make([]Vector, len(kinds))
	b := &Batch{Cols: make([]*Vector, len(kinds))}
	for i, kind := range kinds {
		vectors[i].Kind = kind
		b.Cols[i] = &vectors[i]
	}
	return b
}

// Kinds lists the kind of each column.
func (b *Batch) Kinds() []Kind {
	kinds := make([]Kind, len(b.Cols))
	for i, col := range b.Cols {
		kinds[i] = col.Kind
	}
	return kinds
}

// Reset gives every column n rows for the caller to fill.
func (b *Batch) Reset(n int) {
	for _, col := range b.Cols {
		col.Reset(n)
	}
	b.Rows = n
}

// Clear empties b, and gives back its memory if it has grown past a usual batch.
func (b *Batch) Clear() {
	for _, col := range b.Cols {
		if max(cap(col.Ints), cap(col.Floats), cap(col.strs), cap(col.decs)) > 2*BatchRows {
			*col = Vector{Kind: col.Kind}
		}
		col.Reset(0)
	}
	b.Rows = 0
}

// AppendRows adds the given rows of src.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i, col := range b.Cols {
		col.AppendRows(src.Cols[i], rows)
	}
	b.Rows += len(rows)
}

// Gather makes b the given rows of src.
func (b *Batch) Gather(src *Batch, rows []int32) {
	for i, col := range b.Cols {
		col.Gather(src.Cols[i], rows)
	}
	b.Rows = len(rows)
}

// Append adds all rows of src.
func (b *Batch) Append(src *Batch) { b.AppendRange(src, 0, src.Rows) }

// AppendRange adds the rows [from, to) of src.
func (b *Batch) AppendRange(src *Batch, from, to int) {
	for i, col := range b.Cols {
		col.AppendRange(src.Cols[i], from, to)
	}
	b.Rows += to - from
}

// CopyRange makes b the rows [from, to) of src.
func (b *Batch) CopyRange(src *Batch, from, to int) {
	b.Reset(0)
	b.AppendRange(src, from, to)
}

// Extend adds n rows that are neither NULL nor coded, for the caller to fill, and returns the first.
func (b *Batch) Extend(n int) (first int) {
	for _, col := range b.Cols {
		col.Flatten()
		col.extend(n)
	}
	b.Rows += n
	return b.Rows - n
}

// AppendRow adds one row.
func (b *Batch) AppendRow(row []Datum) {
	for i, col := range b.Cols {
		col.Append(row[i])
	}
	b.Rows++
}

// Size estimates the bytes that the rows occupy.
func (b *Batch) Size() (size int) {
	for _, col := range b.Cols {
		size += col.Size()
	}
	return size
}

// Sequence returns from, from+1, …, to-1 in the array of buf.
func Sequence(buf []int32, from, to int) []int32 {
	buf = Resize(buf, to-from)
	for i := range buf {
		buf[i] = int32(from + i)
	}
	return buf
}
