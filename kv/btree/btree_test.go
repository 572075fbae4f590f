package btree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

func TestAgainstSortedSlice(t *testing.T) {
	random.Run(t, 6, func(t *testing.T, rng *rand.Rand) {
		var tree Tree[int]
		var keys []string
		pick := func() string {
			return random.Pick(rng, "\x00", "a long prefix that many share", "b") + random.Value(rng, vector.Type{Logical: vector.Binary}).Str
		}
		for range 2000 {
			key := pick()
			if rng.IntN(4) == 0 {
				key = fmt.Sprintf("z%06d", len(keys))
			}
			i, found := slices.BinarySearch(keys, key)
			require.Equal(t, found, tree.Find(key) != nil)
			if !found {
				keys = slices.Insert(keys, i, key)
			}
			require.Same(t, tree.Insert(key), tree.Find(key))

			span := codec.Span{Lo: random.Pick(rng, "", key, pick()), Hi: random.Pick(rng, "", random.Pick(rng, keys...), pick())}
			want := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !span.Contains(key) })
			reverse, limit, got := rng.IntN(2) == 0, 1+rng.IntN(300), []string{}
			if reverse {
				slices.Reverse(want)
			}
			tree.Walk(span, reverse, func(n *Node[int]) bool { got = append(got, n.Key); return len(got) < limit })
			require.True(t, slices.Equal(want[:min(limit, len(want))], got))
		}
	})
}

func TestReadersSeeEveryFinishedInsert(t *testing.T) {
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		var keys []string
		for _, n := range rng.Perm(20000) {
			keys = append(keys, fmt.Sprintf("%010d", n))
		}
		list := new(Tree[int])
		var inserted atomic.Int64
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				for known := 0; known < len(keys); {
					known = int(inserted.Load())
					seen, ordered, last := 0, true, ""
					for n := range list.Within(codec.Span{}) {
						seen, ordered, last = seen+1, ordered && last < n.Key, n.Key
					}
					missing := slices.ContainsFunc(keys[max(known-200, 0):known], func(key string) bool { return list.Find(key) == nil })
					assert.True(t, ordered && !missing && seen >= known)
				}
			})
		}
		for _, key := range keys {
			list.Insert(key)
			inserted.Add(1)
		}
		readers.Wait()
	})
}
