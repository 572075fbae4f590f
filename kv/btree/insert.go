package btree

import (
	"slices"
	"sync/atomic"
)

// Insert returns the node with this key, adding it if need be. Only the writer may call it.
func (t *Tree[V]) Insert(key string) *Node[V] {
	if n := t.Find(key); n != nil {
		return n
	}
	n, last := &Node[V]{Key: key}, t.last.Load()
	rising := last == nil || key > last.Key
	if !rising || t.lastLeaf == nil || !t.lastLeaf.append(n) {
		t.descend(n)
	}
	if t.note(n); rising {
		t.last.Store(n)
	}
	return n
}

func (t *Tree[V]) descend(n *Node[V]) {
	root := t.root.Load()
	if root == nil {
		root = new(page[V])
	}
	root, first, right := root.insert(n, fences[V]{})
	if right != nil {
		root = newPage([]*Node[V]{first}, []*page[V]{root, right}, fences[V]{})
	}
	t.root.Store(root)
	for t.lastLeaf = root; t.lastLeaf.children != nil; {
		t.lastLeaf = t.lastLeaf.children[t.lastLeaf.count.Load()].Load()
	}
}

// append gives a leaf a last item, if it has room.
func (p *page[V]) append(n *Node[V]) bool {
	at := p.count.Load()
	if at < pageItems {
		p.hints[at], p.items[at] = p.hint(n.Key), n
		p.count.Store(at + 1)
	}
	return at < pageItems
}

// fences are the first key of a page and that of the page after it. One that is nil is open.
type fences[V any] struct{ lo, hi *Node[V] }

// insert returns what is to stand in the page's place: itself, a copy, or two pages and the first key of the second.
func (p *page[V]) insert(n *Node[V], within fences[V]) (left *page[V], first *Node[V], right *page[V]) {
	count := int(p.count.Load())
	at := p.rank(n.Key, count, true)
	if p.children != nil {
		inner, old := within, p.children[at].Load()
		if at > 0 {
			inner.lo = p.items[at-1]
		}
		if at < count {
			inner.hi = p.items[at]
		}
		if left, n, right = old.insert(n, inner); right == nil {
			if left != old {
				p.children[at].Store(left)
			}
			return p, nil, nil
		}
	}
	switch {
	case count == pageItems:
		return p.split(at, n, left, right, within)
	case at == count && p.children == nil:
		p.append(n)
		return p, nil, nil
	}
	larger := &page[V]{shared: p.shared, hints: p.hints, items: p.items}
	copy(larger.hints[at+1:], p.hints[at:count])
	copy(larger.items[at+1:], p.items[at:count])
	larger.hints[at], larger.items[at] = p.hint(n.Key), n
	larger.count.Store(int32(count + 1))
	var buf [pageItems + 2]*page[V]
	larger.adopt(p.childrenWith(buf[:0], at, left, right))
	return larger, nil, nil
}

// childrenWith lists the children, if there are any, with two in the place of one.
func (p *page[V]) childrenWith(list []*page[V], at int, left, right *page[V]) []*page[V] {
	for i := 0; p.children != nil && i <= int(p.count.Load()); i++ {
		if i == at {
			list = append(list, left, right)
		} else {
			list = append(list, p.children[i].Load())
		}
	}
	return list
}

func (p *page[V]) adopt(children []*page[V]) {
	if len(children) > 0 {
		p.children = new([pageItems + 1]atomic.Pointer[page[V]])
	}
	for i, child := range children {
		p.children[i].Store(child)
	}
}

func (p *page[V]) split(at int, n *Node[V], left, right *page[V], within fences[V]) (*page[V], *Node[V], *page[V]) {
	var itemBuf [pageItems + 1]*Node[V]
	var childBuf [pageItems + 2]*page[V]
	items, children := slices.Insert(append(itemBuf[:0], p.items[:]...), at, n), p.childrenWith(childBuf[:0], at, left, right)
	mid := pageItems / 2
	if at == pageItems {
		mid = at // Keys that rise tend to go on rising, and then leave full pages behind.
	}
	before, after := fences[V]{within.lo, items[mid]}, fences[V]{items[mid], within.hi}
	if p.children == nil {
		return newPage(items[:mid], nil, before), items[mid], newPage(items[mid:], nil, after)
	}
	return newPage(items[:mid], children[:mid+1], before), items[mid], newPage(items[mid+1:], children[mid+1:], after)
}

func newPage[V any](items []*Node[V], children []*page[V], within fences[V]) *page[V] {
	p := new(page[V])
	if within.lo != nil && within.hi != nil {
		for lo, hi := within.lo.Key, within.hi.Key; int(p.shared) < len(lo) && lo[p.shared] == hi[p.shared]; {
			p.shared++
		}
	}
	for i, n := range items {
		p.hints[i], p.items[i] = p.hint(n.Key), n
	}
	p.count.Store(int32(len(items)))
	p.adopt(children)
	return p
}
