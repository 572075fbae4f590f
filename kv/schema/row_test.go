package schema

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

func TestRowsOutliveTheirSchema(t *testing.T) {
	random.Run(t, 20, func(t *testing.T, rng *rand.Rand) {
		table, want := new(Table), map[ColumnID]vector.Datum{}
		for i, typ := range random.Types {
			id := ColumnID(2*i + 1)
			table.Columns = append(table.Columns, Column{ID: id, Type: typ})
			want[id] = random.Pick(rng, vector.Null, random.Value(rng, typ))
		}
		want[RowID], want[CreatedAt] = vector.IntDatum(7), random.Pick(rng, vector.Null, vector.IntDatum(50))
		in := vector.NewBatch(Kinds(table.Stored()))
		for i, column := range table.Stored() {
			in.Cols[i].Append(want[column.ID])
		}
		row := string(table.AppendRow(nil, in, 0))

		want[Version], want[UpdatedAt], want[Key] = vector.IntDatum(3), vector.IntDatum(99), vector.StrDatum("key")
		if want[CreatedAt].Null {
			want[CreatedAt] = want[UpdatedAt]
		}
		want[100], want[101] = vector.Null, vector.IntDatum(5)
		added := []Column{{ID: 100}, {ID: 101, Missing: string(codec.AppendValue(nil, vector.Int, want[101]))}, KeyColumn}
		columns := slices.Concat(table.Stored(), added)
		rng.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
		columns = columns[:1+rng.IntN(len(columns))]
		out := vector.NewBatch(Kinds(columns))
		NewDecoder(columns).Append(out, "key", row, Stamp{Commit: 3, Time: 99})
		for i, column := range columns {
			require.Equal(t, []string{random.Show(column.Kind(), want[column.ID])}, random.ShowVector(out.Cols[i]), "column %d", column.ID)
		}
	})
}
