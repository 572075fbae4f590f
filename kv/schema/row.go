package schema

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A row is its id, its creation time (0 for that of its own commit), the highest column id that its writer knew,
// and then a tag and a value for each column that is not NULL. A tag holds the column's id and kind.
const kindBits = 2

// AppendRow encodes row i of a batch that starts with the columns of t.Stored().
func (t *Table) AppendRow(dst []byte, b *vector.Batch, i int) []byte {
	var rowID, createdAt int64
	var highest ColumnID
	n := len(t.Columns)
	if !t.Index {
		rowID, createdAt = b.Cols[n].Ints[i], b.Cols[n+int(CreatedAt-RowID)].Get(i).Int
	}
	if n > 0 {
		highest = t.Columns[n-1].ID
	}
	dst = binary.AppendUvarint(binary.AppendVarint(binary.AppendVarint(dst, rowID), createdAt), uint64(highest))
	for c, col := range b.Cols[:n] {
		if !col.IsNull(i) {
			dst = binary.AppendUvarint(dst, uint64(t.Columns[c].ID)<<kindBits|uint64(col.Kind))
			dst = codec.AppendValue(dst, col.Kind, col.Get(i))
		}
	}
	return dst
}

// A Stamp says which commit wrote a row, and when. It is zero for a row that is not committed.
type Stamp struct {
	Commit uint64
	Time   int64 // Microseconds since 2000-01-01 UTC.
}

// Fill gives the value of a system column that its row leaves to its commit, or NULL for any other column.
func (s Stamp) Fill(id ColumnID) vector.Datum {
	switch {
	case s.Commit == 0:
	case id == Version:
		return vector.IntDatum(int64(s.Commit))
	case id == CreatedAt || id == UpdatedAt:
		return vector.IntDatum(s.Time)
	}
	return vector.Null
}

// A Decoder reads some columns out of encoded rows.
type Decoder struct {
	columns []Column
	order   []int // Positions in columns, by ascending id.
}

// NewDecoder returns a decoder for columns, which may come in any order and include system columns and the key.
func NewDecoder(columns []Column) *Decoder {
	d := &Decoder{columns: columns, order: make([]int, len(columns))}
	for i := range d.order {
		d.order[i] = i
	}
	slices.SortFunc(d.order, func(a, b int) int { return cmp.Compare(columns[a].ID, columns[b].ID) })
	return d
}

// Append adds one row to out. Strings share memory with key and row.
func (d *Decoder) Append(out *vector.Batch, key, row string, stamp Stamp) {
	rowID, row := codec.ReadVarint(row)
	createdAt, row := codec.ReadVarint(row)
	highest, row := codec.ReadUvarint(row)
	var at ColumnID
	var current vector.Datum
	for _, i := range d.order {
		column, value := &d.columns[i], vector.Null
		switch id := column.ID; {
		case id <= ColumnID(highest):
			for at < id && row != "" {
				var tag uint64
				tag, row = codec.ReadUvarint(row)
				at = ColumnID(tag >> kindBits)
				current, row = codec.ReadValue(row, vector.Kind(tag&(1<<kindBits-1)))
			}
			if at == id {
				value = current
			}
		case id < RowID:
			value = column.MissingValue()
		case id == RowID:
			value = vector.IntDatum(rowID)
		case id == Key:
			value = vector.StrDatum(key)
		case id == CreatedAt && createdAt != 0:
			value = vector.IntDatum(createdAt)
		default:
			value = stamp.Fill(id)
		}
		out.Cols[i].Append(value)
	}
	out.Rows++
}
