package skiplist

import (
	"hash/maphash"
	"math/bits"
	"sync/atomic"
)

// An index finds a node by its key in about one cache miss, where descending a long list takes ten. It is never more
// than half full: the writer publishes a larger one first.
type index[V any] []atomic.Pointer[Node[V]]

// indexedNodes is the length from which a list has an index.
const indexedNodes = 32

var seed = maphash.MakeSeed()

// slot returns the place of a key's node, which is empty if there is none.
func (x index[V]) slot(key string) (*atomic.Pointer[Node[V]], *Node[V]) {
	for at := maphash.String(seed, key); ; at++ {
		slot := &x[at&uint64(len(x)-1)]
		if n := slot.Load(); n == nil || n.Key == key {
			return slot, n
		}
	}
}

func (x index[V]) add(n *Node[V]) {
	slot, _ := x.slot(n.Key)
	slot.Store(n)
}

// note indexes a node that has just been linked.
func (l *List[V]) note(n *Node[V]) {
	l.nodes++
	switch x := l.index.Load(); {
	case x != nil && 2*l.nodes <= len(*x):
		x.add(n)
	case x != nil || l.nodes == indexedNodes:
		larger := make(index[V], 4<<bits.Len(uint(l.nodes)))
		for n := l.head.Next(); n != nil; n = n.Next() {
			larger.add(n)
		}
		l.index.Store(&larger)
	}
}
