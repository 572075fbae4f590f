package segment

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// tableOf returns a table without system columns.
func tableOf(types ...vector.Type) *schema.Table {
	table := &schema.Table{Index: true}
	for i, typ := range types {
		table.Columns = append(table.Columns, schema.Column{ID: schema.ColumnID(i + 1), Name: fmt.Sprint("c", len(types)-i), Type: typ})
	}
	return table
}

func batchFor(table *schema.Table) *vector.Batch {
	return vector.NewBatch(schema.Kinds(append(table.Stored(), schema.KeyColumn)))
}

func write(t *testing.T, table *schema.Table, rows *vector.Batch, blockRows int) (*Meta, []byte) {
	var file bytes.Buffer
	w := NewWriter(&file, table, blockRows)
	require.NoError(t, w.Write(rows))
	meta, err := w.Finish()
	require.NoError(t, err)
	return meta, file.Bytes()
}

// open uses a cache so small that it is always evicting.
func open(t *testing.T, meta *Meta, data []byte) *Segment {
	fs := vfs.NewMem()
	file, err := fs.Create("file", vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	_, err = file.Write(slices.Clone(data))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return Open(fs, NewCache(4096), "file", meta)
}

// randomRows varies the share of NULLs and the number of distinct values from block to block.
func randomRows(rng *rand.Rand, table *schema.Table, n, blockRows int) *vector.Batch {
	rows := batchFor(table)
	for c, column := range table.Columns {
		for from := 0; from < n; from += blockRows {
			values, nulls := make([]vector.Datum, random.Pick(rng, 1, 4, blockRows)), random.Pick(rng, 0, 0, 0.3, 1)
			for i := range values {
				values[i] = random.Value(rng, column.Type)
			}
			for range min(blockRows, n-from) {
				d := random.Pick(rng, values...)
				d.Null = rng.Float64() < nulls
				rows.Cols[c].Append(d)
			}
		}
	}
	for ; rows.Rows < n; rows.Rows++ {
		rows.Cols[len(table.Columns)].Append(vector.StrDatum(fmt.Sprintf("%07d", rows.Rows)))
	}
	return rows
}

// eachChunk visits the columns of each block, with the rows that were written to them.
func eachChunk(t *testing.T, s *Segment, rows *vector.Batch, visit func(block, column int, got *Column, want *vector.Vector)) {
	from := 0
	for block, b := range s.Blocks {
		for column := range s.Columns {
			got, err := s.Column(block, column)
			require.NoError(t, err)
			want := vector.New(rows.Cols[column].Kind)
			want.CopyRange(rows.Cols[column], from, from+b.Rows)
			visit(block, column, got, want)
		}
		from += b.Rows
	}
	require.Equal(t, rows.Rows, from)
}

func requireRoundTrip(t *testing.T, table *schema.Table, rows *vector.Batch, blockRows int) {
	meta, data := write(t, table, rows, blockRows)
	eachChunk(t, open(t, meta, data), rows, func(block, column int, got *Column, want *vector.Vector) {
		where := fmt.Sprintf("block %d of %+v", block, meta.Columns[column])
		out, shown := vector.New(want.Kind), random.ShowVector(want)
		got.Read(out, len(shown)/3, len(shown))
		require.Equal(t, shown[len(shown)/3:], random.ShowVector(out), where)
		got.Gather(out, vector.Sequence(nil, 0, len(shown)/2))
		require.Equal(t, shown[:len(shown)/2], random.ShowVector(out), where)
		require.Equal(t, shown[len(shown)/2], random.Show(want.Kind, got.Get(len(shown)/2)), where)
	})
}

func TestEveryTypeRoundTrips(t *testing.T) {
	table := tableOf(random.Types...)
	table.Columns[3].Name = schema.KeyColumn.Name
	random.Run(t, 15, func(t *testing.T, rng *rand.Rand) {
		blockRows := random.Pick(rng, 1, 7, 64, 333)
		requireRoundTrip(t, table, randomRows(rng, table, 1+rng.IntN(6*blockRows), blockRows), blockRows)
	})
}

func TestFullBlocksOfManyPagesRoundTrip(t *testing.T) {
	table := tableOf(random.Types[:13]...)
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		requireRoundTrip(t, table, randomRows(rng, table, BlockRows+100, 5001), BlockRows)
	})
}

func TestHugeAndEmptyStrings(t *testing.T) {
	table := tableOf(vector.Type{Logical: vector.Binary})
	huge := strings.Repeat("\xff", 1<<20)
	for _, values := range [][]string{{""}, {"", "", "", ""}, {"", huge, "a"}, {huge, "", "", huge}} {
		rows := batchFor(table)
		for i, s := range values {
			rows.AppendRow([]vector.Datum{vector.StrDatum(s), vector.StrDatum(fmt.Sprint(i))})
		}
		requireRoundTrip(t, table, rows, BlockRows)
	}
}

func TestBoundsKeepExactlyTheirRows(t *testing.T) {
	table := tableOf(random.Types...)
	random.Run(t, 5, func(t *testing.T, rng *rand.Rand) {
		rows := randomRows(rng, table, 200, 25)
		meta, data := write(t, table, rows, 25)
		s := open(t, meta, data)
		eachChunk(t, s, rows, func(block, column int, got *Column, values *vector.Vector) {
			end := func() vector.Datum {
				typ := s.Columns[column].Type
				return random.Pick(rng, vector.Null, values.Get(rng.IntN(values.Len())), random.Value(rng, typ),
					random.Value(rng, vector.Type{Logical: typ.Logical}))
			}
			for range 20 {
				b := &Bound{Lo: end(), Hi: end(), LoStrict: rng.IntN(2) == 0, HiStrict: rng.IntN(2) == 0}
				kept := Rows{From: rng.IntN(3), To: values.Len()}
				want := slices.DeleteFunc(vector.Sequence(nil, kept.From, kept.To), func(row int32) bool {
					return !b.Admits(values.Kind, values.Get(int(row)))
				})
				if rng.IntN(2) == 0 {
					kept.Narrow()
				}
				got.Filter(b, &kept)
				kept.Narrow()
				require.True(t, slices.Equal(want, kept.List), "%+v of %v: %v, not %v", b, random.ShowVector(values), kept.List, want)
				require.True(t, len(want) == 0 || s.MayAdmit(block, column, b), "%+v pruned %v", b, random.ShowVector(values))
			}
		})
	})
}

func TestDisjointBlocksArePruned(t *testing.T) {
	table := tableOf(vector.Type{Logical: vector.Int32})
	rows := batchFor(table)
	for i, d := range []vector.Datum{{Int: 1}, {Int: 2}, {Int: 5}, {Int: 6}, vector.Null, vector.Null, {Int: 8}} {
		rows.AppendRow([]vector.Datum{d, vector.StrDatum(fmt.Sprint(i))})
	}
	meta, _ := write(t, table, rows, 2)
	for block, want := range []bool{false, true, false, false} {
		require.Equal(t, want, open(t, meta, nil).MayAdmit(block, 0, &Bound{Lo: vector.IntDatum(3), Hi: vector.IntDatum(5)}))
	}
}

func TestSeekAndFind(t *testing.T) {
	random.Run(t, 30, func(t *testing.T, rng *rand.Rand) {
		table := tableOf(random.Pick(rng, random.Types[0], random.Pick(rng, random.Types...)), vector.Type{Logical: vector.Text})
		table.Key = random.Pick(rng, nil, []schema.ColumnID{1}, []schema.ColumnID{1}, []schema.ColumnID{2, 1})
		byKey := map[string][]vector.Datum{}
		var keys []string
		for range 200 {
			row := []vector.Datum{random.Value(rng, table.Columns[0].Type), random.Value(rng, table.Columns[1].Type)}
			var key []byte
			for _, id := range table.Key {
				key = codec.AppendKey(key, table.Columns[id-1].Kind(), row[id-1])
			}
			if key == nil {
				key = []byte("k" + row[1].Str)
			}
			keys, byKey[string(key)] = append(keys, string(key)), append(row, vector.StrDatum(string(key)))
		}
		const blockRows = 4
		stored, rows := slices.Compact(slices.Sorted(slices.Values(keys[:150]))), batchFor(table)
		for _, key := range stored {
			rows.AppendRow(byKey[key])
		}
		meta, data := write(t, table, rows, blockRows)
		s := open(t, meta, data)
		for _, key := range keys {
			for _, probe := range []string{key, key + "\x00", key[:rng.IntN(len(key))]} {
				i, present := slices.BinarySearch(stored, probe)
				want := s.End()
				if i < len(stored) {
					want = At(i/blockRows, i%blockRows)
					at, err := s.KeyAt(want)
					require.NoError(t, err)
					require.Equal(t, stored[i], at)
				}
				pos, found, err := s.Seek(probe)
				require.Equal(t, []any{want, present, nil}, []any{pos, found, err}, "%q", probe)
				found, err = s.Contains(probe)
				require.Equal(t, []any{present, nil}, []any{found, err}, "%q", probe)
			}
		}
	})
}

func TestDamageIsReported(t *testing.T) {
	table := tableOf(random.Types...)
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		meta, data := write(t, table, randomRows(rng, table, 8000, 2000), 2000)
		require.Greater(t, len(meta.Checksums), 2)
		requireDamaged := func(s *Segment) {
			var err error
			for i := 0; i < len(s.Blocks)*len(s.Columns) && err == nil; i++ {
				_, err = s.Column(i/len(s.Columns), i%len(s.Columns))
			}
			require.ErrorAs(t, err, new(*DamagedError))
		}
		for at := len(data) - 1; at >= 0; at -= 1 + rng.IntN(len(data)/10) {
			data[at] ^= 1
			requireDamaged(open(t, meta, data))
			data[at] ^= 1
			requireDamaged(open(t, meta, data[:at]))
		}
		requireDamaged(Open(vfs.NewMem(), NewCache(0), "missing", meta))
	})
}
