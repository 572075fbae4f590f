package codec

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

func forPairs(t *testing.T, check func(t *testing.T, kind vector.Kind, a, b vector.Datum)) {
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		for _, typ := range random.Types {
			for range 1000 {
				check(t, typ.Logical.Kind(), random.Value(rng, typ), random.Value(rng, typ))
			}
		}
	})
}

func TestKeysSortAsValues(t *testing.T) {
	forPairs(t, func(t *testing.T, kind vector.Kind, a, b vector.Datum) {
		x, y, want := AppendKey(nil, kind, a), AppendKey(nil, kind, b), vector.Compare(kind, a, b)
		require.Equal(t, want, bytes.Compare(x, y), "%s, %s", random.Show(kind, a), random.Show(kind, b))
		require.Equal(t, want == 0, bytes.HasPrefix(x, y), "no key is a prefix of another")
		require.NotEqual(t, -1, want*cmp.Compare(IntOfKey(string(x)), IntOfKey(string(y))))
	})
}

func TestOrderedKeys(t *testing.T) {
	forPairs(t, func(t *testing.T, kind vector.Kind, a, b vector.Datum) {
		compare := func(a, b vector.Datum, order Order) int {
			return bytes.Compare(AppendOrderedKey(nil, kind, a, order), AppendOrderedKey(nil, kind, b, order))
		}
		require.Equal(t, vector.Compare(kind, a, b), compare(a, b, Order{}))
		require.Equal(t, vector.Compare(kind, b, a), compare(a, b, Order{Descending: true}))
		require.Equal(t, 1, compare(vector.Null, a, Order{Descending: true}))
		require.Equal(t, -1, compare(vector.Null, a, Order{NullsFirst: true}))
	})
}

func TestValuesRoundTrip(t *testing.T) {
	forPairs(t, func(t *testing.T, kind vector.Kind, a, b vector.Datum) {
		first, rest := ReadValue(string(AppendValue(AppendValue(nil, kind, a), kind, b)), kind)
		second, rest := ReadValue(rest, kind)
		require.Equal(t, random.ShowAll(kind, []vector.Datum{a, b}), random.ShowAll(kind, []vector.Datum{first, second}))
		require.Empty(t, rest)
	})
}

func TestPrefixEnd(t *testing.T) {
	for prefix, want := range map[string]string{"": "", "a": "b", "a\xff\xff": "b", "\xff": "", "a\x7f": "a\x80"} {
		require.Equal(t, want, PrefixEnd(prefix), "%q", prefix)
	}
}
