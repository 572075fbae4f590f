// Package skiplist is an ordered map from string keys, for one writer and any number of readers.
//
// Invariants:
//  1. Readers take no lock and never wait. A node is complete before any link to it is stored.
//  2. Nodes are never removed: a list is dropped whole.
package skiplist

import (
	"math/bits"
	"math/rand/v2"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
)

// With a quarter of the nodes reaching each next level, this suffices for 16 million keys.
const maxHeight = 12

// A Node holds a key and its value. The value starts as zero, and must make its own changes safe for readers.
type Node[V any] struct {
	prefix int64 // The key's first bytes: most comparisons end here, without a second cache miss.
	next   atomic.Pointer[Node[V]]
	above  []atomic.Pointer[Node[V]]
	Key    string
	Value  V
}

// Next returns the node with the next key, or nil.
func (n *Node[V]) Next() *Node[V] { return n.next.Load() }

func (n *Node[V]) link(level int) *atomic.Pointer[Node[V]] {
	if level == 0 {
		return &n.next
	}
	return &n.above[level-1]
}

// A List is the map. Make one with New.
type List[V any] struct {
	head   Node[V]
	tower  [maxHeight - 1]atomic.Pointer[Node[V]]
	height atomic.Int32
	index  atomic.Pointer[index[V]]
	nodes  int
	// tail holds the last node of each level. Most keys rise, and go after it.
	tail [maxHeight]*Node[V]
}

// New returns an empty list.
func New[V any]() *List[V] {
	l := new(List[V])
	l.head.above = l.tower[:]
	l.height.Store(1)
	return l
}

// descend finds the last node before key and the one that followed it, noting the former at each level in path.
func (l *List[V]) descend(key string, path *[maxHeight]*Node[V]) (before, next *Node[V]) {
	prefix := codec.IntOfKey(key)
	before = &l.head
	for level := int(l.height.Load()) - 1; level >= 0; level-- {
		for {
			next = before.link(level).Load()
			if next == nil || next.prefix > prefix || next.prefix == prefix && next.Key >= key {
				break
			}
			before = next
		}
		if path != nil {
			path[level] = before
		}
	}
	return before, next
}

// Seek returns the first node at or after key, or nil.
func (l *List[V]) Seek(key string) *Node[V] {
	_, next := l.descend(key, nil)
	return next
}

// Find returns the node with this key, or nil.
func (l *List[V]) Find(key string) *Node[V] {
	if x := l.index.Load(); x != nil {
		_, n := x.slot(key)
		return n
	}
	if n := l.Seek(key); n != nil && n.Key == key {
		return n
	}
	return nil
}

// Before returns the last node before key, or nil. The empty key stands for the end of the list.
func (l *List[V]) Before(key string) *Node[V] {
	n := &l.head
	if key != "" {
		n, _ = l.descend(key, nil)
	} else {
		for level := int(l.height.Load()) - 1; level >= 0; level-- {
			for next := n.link(level).Load(); next != nil; next = n.link(level).Load() {
				n = next
			}
		}
	}
	if n == &l.head {
		return nil
	}
	return n
}

// Insert returns the node with this key, adding it if need be. Only the writer may call it.
func (l *List[V]) Insert(key string) *Node[V] {
	path := l.tail
	if path[0] == nil || key <= path[0].Key {
		if n := l.Find(key); n != nil {
			return n
		}
		l.descend(key, &path)
	}
	n := &Node[V]{prefix: codec.IntOfKey(key), Key: key}
	height := min(1+bits.TrailingZeros32(rand.Uint32())/2, maxHeight)
	if height > 1 {
		n.above = make([]atomic.Pointer[Node[V]], height-1)
	}
	for level := range height {
		before := path[level]
		if before == nil {
			before = &l.head
			l.height.Store(int32(level + 1))
		}
		n.link(level).Store(before.link(level).Load())
		if before.link(level).Swap(n) == nil {
			l.tail[level] = n
		}
	}
	l.note(n)
	return n
}
