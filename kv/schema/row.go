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
			dst = codec.AppendRow(dst, col, i)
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

// Encoded is a row as it is kept in memory.
type Encoded struct {
	Key, Row string
	Stamp    Stamp
}

// Append adds one row to out. Strings share memory with key and row.
func (d *Decoder) Append(out *vector.Batch, key, row string, stamp Stamp) {
	d.decode(out, out.Extend(1), &Encoded{key, row, stamp})
}

// AppendAll is Append for many rows.
func (d *Decoder) AppendAll(out *vector.Batch, rows []Encoded) {
	at := out.Extend(len(rows))
	touch(rows)
	for i := range rows {
		d.decode(out, at+i, &rows[i])
	}
}

// touch has the processor fetch all the rows at once. Its result only keeps the loads from being optimized away.
//
//go:noinline
func touch(rows []Encoded) (sum byte) {
	for i := range rows {
		sum += rows[i].Row[0] + rows[i].Row[len(rows[i].Row)-1]
	}
	return sum
}

func (d *Decoder) decode(out *vector.Batch, at int, e *Encoded) {
	rowID, row := codec.ReadVarint(e.Row)
	createdAt, row := codec.ReadVarint(row)
	highest, row := codec.ReadUvarint(row)
	for _, i := range d.order {
		column, v := &d.columns[i], out.Cols[i]
		switch id := column.ID; {
		case id <= ColumnID(highest):
			row = decodeValue(row, id, v, at)
		case id < RowID:
			v.Set(at, column.MissingValue())
		case id == RowID:
			v.Ints[at] = rowID
		case id == Key:
			v.Strings()[at] = e.Key
		case id == CreatedAt && createdAt != 0:
			v.Ints[at] = createdAt
		default:
			v.Set(at, e.Stamp.Fill(id))
		}
	}
}

// decodeValue sets a row of v to the value of a column, and returns the tags and values from that column's on.
func decodeValue(values string, id ColumnID, v *vector.Vector, at int) string {
	for values != "" {
		tag, value := codec.ReadUvarint(values)
		if found := ColumnID(tag >> kindBits); found == id {
			codec.ReadRow(value, v, at)
			return values
		} else if found > id {
			break
		}
		values = codec.SkipValue(value, vector.Kind(tag&(1<<kindBits-1)))
	}
	v.SetNull(at)
	return values
}
