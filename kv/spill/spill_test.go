package spill

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

var kinds = []vector.Kind{vector.Int, vector.Float, vector.Bytes, vector.Decimal}

func newFile(t *testing.T, limitBytes int64) *File {
	medium, err := os.Create(filepath.Join(t.TempDir(), "rows"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, medium.Close()) })
	return &File{Medium: medium, LimitBytes: limitBytes}
}

// randomBatch has columns with no, some or only NULLs, and holds strings and decimals both plainly and as codes.
func randomBatch(t *testing.T, r *rand.Rand) *vector.Batch {
	b := vector.NewBatch(kinds)
	b.Reset(random.Pick(r, 0, 1, 2, 100))
	for _, col := range b.Cols {
		nulls := random.Pick(r, 0, 0.3, 1)
		for row := range b.Rows {
			d, err := decimal.Parse(random.Pick(r, "0", "0.00", "-1.50", "NaN", "-Infinity", "1e-40", "-9223372036854775808", strings.Repeat("9", 60)+".10"))
			require.NoError(t, err)
			col.Set(row, vector.Datum{
				Int:   random.Pick(r, 0, -1, math.MinInt64, math.MaxInt64, r.Int64()),
				Float: random.Pick(r, 0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), r.NormFloat64()),
				Str:   random.Pick(r, "", "\x00", "\xff", strings.Repeat("é", r.IntN(200))),
				Dec:   d,
				Null:  r.Float64() < nulls,
			})
		}
		switch coded := r.IntN(2) == 0; {
		case coded && col.Kind == vector.Bytes:
			col.Code()
		case coded && col.Kind == vector.Decimal:
			for row := range col.ResetScaled(b.Rows, r.Int32N(100)) {
				if col.Ints[row] = r.Int64() >> r.IntN(64) * random.Pick[int64](r, 1, -1); r.Float64() < nulls {
					col.SetNull(row)
				}
			}
		}
	}
	return b
}

// exactly shows what comparing would hide: the sign of a zero, and a decimal's scale.
func exactly(b *vector.Batch) (values []string) {
	for _, col := range b.Cols {
		for row := range b.Rows {
			d := col.Get(row)
			values = append(values, fmt.Sprintf("%t %d %x %q %s", d.Null, d.Int, math.Float64bits(d.Float), d.Str, d.Dec))
		}
	}
	return values
}

func TestBatchesComeBackAsTheyWere(t *testing.T) {
	random.Run(t, 10, func(t *testing.T, r *rand.Rand) {
		f, written := newFile(t, -1), map[Extent][]string{}
		for range 30 {
			b := randomBatch(t, r)
			extent, err := f.Write(b)
			require.NoError(t, err)
			written[extent] = exactly(b)
		}
		out := vector.NewBatch(kinds) // Nothing of one batch may show in the next.
		for extent, want := range written {
			require.NoError(t, f.Read(extent, out))
			require.Equal(t, want, exactly(out))
		}
	})
}

func oneRow() *vector.Batch {
	b := vector.NewBatch([]vector.Kind{vector.Bytes})
	b.AppendRow([]vector.Datum{vector.StrDatum("some text")})
	return b
}

func TestDamageIsNoticed(t *testing.T) {
	f, b := newFile(t, -1), oneRow()
	extent, err := f.Write(b)
	require.NoError(t, err)
	_, err = f.WriteAt([]byte("?"), 4)
	require.NoError(t, err)
	require.ErrorContains(t, f.Read(extent, b), "does not hold what was written")
	require.NoError(t, f.Medium.(*os.File).Truncate(4))
	require.ErrorContains(t, f.Read(extent, b), "cannot read")
}

func TestLimit(t *testing.T) {
	f := newFile(t, 15)
	_, err := f.Write(oneRow())
	require.NoError(t, err)
	_, err = f.Write(oneRow())
	require.ErrorIs(t, err, ErrLimit)
}
