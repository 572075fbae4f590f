// Package btree is an ordered map from string keys, for one writer and any number of readers.
//
// Invariants:
//  1. Readers take no lock and never wait. They find every key that was there when they began.
//  2. A published page changes in two ways only: a leaf gains a last item, or a child is replaced by a copy.
//  3. Nodes are never removed: a tree is dropped whole.
package btree

import (
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A Node holds a key and its value. The value starts as zero, and must make its own changes safe for readers.
type Node[V any] struct {
	Key   string
	Value V
}

// A Tree is the map. The zero value is empty.
type Tree[V any] struct {
	root  atomic.Pointer[page[V]]
	index atomic.Pointer[index[V]]
	// Most keys rise: they come after the last, and go into its leaf.
	last     atomic.Pointer[Node[V]]
	lastLeaf *page[V]
	nodes    int
}

const pageItems = 16

// A page is a leaf, or else has one more child than items, each of which is the first key of the child after it.
type page[V any] struct {
	count atomic.Int32
	// All keys that can belong here share their first so many bytes. A hint is the next eight: most comparisons end there.
	shared   int32
	children *[pageItems + 1]atomic.Pointer[page[V]]
	hints    [pageItems]int64
	items    [pageItems]*Node[V]
}

func (p *page[V]) hint(key string) int64 { return codec.IntOfKey(key[p.shared:]) }

// rank returns how many of the first n items are less than a key that belongs here or, with orEqual, not greater.
func (p *page[V]) rank(key string, n int, orEqual bool) int {
	hint, lo, hi := p.hint(key), 0, 0
	for _, h := range p.hints[:n] {
		lo += int(vector.BoolInt(h < hint))
		hi += int(vector.BoolInt(h <= hint))
	}
	for lo < hi {
		mid := (lo + hi) / 2
		if other := p.items[mid].Key; other < key || orEqual && other == key {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// Find returns the node with this key, or nil.
func (t *Tree[V]) Find(key string) *Node[V] {
	if last := t.last.Load(); last == nil || key > last.Key {
		return nil
	} else if x := t.index.Load(); x != nil {
		return x.find(key)
	}
	p := t.root.Load()
	for p.children != nil {
		p = p.children[p.rank(key, int(p.count.Load()), true)].Load()
	}
	if at := p.rank(key, int(p.count.Load()), true); at > 0 && p.items[at-1].Key == key {
		return p.items[at-1]
	}
	return nil
}

// Within yields the nodes of a span in order.
func (t *Tree[V]) Within(span codec.Span) func(yield func(*Node[V]) bool) {
	return func(yield func(*Node[V]) bool) { t.Walk(span, false, yield) }
}

// Walk visits the nodes of a span in order, or in reverse, for as long as visit returns true.
func (t *Tree[V]) Walk(span codec.Span, reverse bool, visit func(*Node[V]) bool) {
	if root := t.root.Load(); root != nil && (span.Hi == "" || span.Lo < span.Hi) {
		root.walk(span, reverse, visit)
	}
}

// walk is given only those ends of the span that belong to the page.
func (p *page[V]) walk(span codec.Span, reverse bool, visit func(*Node[V]) bool) bool {
	n := int(p.count.Load())
	from, to := 0, n
	if span.Lo != "" {
		from = p.rank(span.Lo, n, p.children != nil)
	}
	if span.Hi != "" {
		to = p.rank(span.Hi, n, false)
	}
	if p.children != nil {
		to++
	}
	for i := range to - from {
		at := from + i
		if reverse {
			at = to - 1 - i
		}
		if p.children == nil {
			if !visit(p.items[at]) {
				return false
			}
			continue
		}
		var part codec.Span
		if at == from {
			part.Lo = span.Lo
		}
		if at == to-1 {
			part.Hi = span.Hi
		}
		if !p.children[at].Load().walk(part, reverse, visit) {
			return false
		}
	}
	return true
}
