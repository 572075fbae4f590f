package skiplist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

func keyOf[V any](n *Node[V]) string {
	if n == nil {
		return ""
	}
	return n.Key
}

func TestAgainstSortedSlice(t *testing.T) {
	random.Run(t, 3, func(t *testing.T, rng *rand.Rand) {
		list, keys := New[int](), []string{}
		at := func(i int) string {
			if i < 0 || i >= len(keys) {
				return ""
			}
			return keys[i]
		}
		for range 2000 {
			key := random.Value(rng, vector.Type{Logical: vector.Binary}).Str + "\x00"
			i, found := slices.BinarySearch(keys, key)
			require.Equal(t, found, list.Find(key) != nil)
			require.Equal(t, at(i), keyOf(list.Seek(key)))
			require.Equal(t, at(i-1), keyOf(list.Before(key)))
			require.Equal(t, at(len(keys)-1), keyOf(list.Before("")))
			if !found {
				keys = slices.Insert(keys, i, key)
			}
			require.Equal(t, at(i+1), keyOf(list.Insert(key).Next()))
		}
	})
}

func TestReadersSeeEveryFinishedInsert(t *testing.T) {
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		var keys []string
		for _, n := range rng.Perm(20000) {
			keys = append(keys, fmt.Sprintf("%010d", n))
		}
		list := New[int]()
		var inserted atomic.Int64
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				for known := 0; known < len(keys); {
					known = int(inserted.Load())
					seen, ordered := 0, true
					for n, last := list.Seek(""), ""; n != nil; n, last = n.Next(), n.Key {
						seen, ordered = seen+1, ordered && last < n.Key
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
