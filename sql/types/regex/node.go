package regex

import (
	"cmp"
	"slices"
)

type op uint8

const (
	opChar      op = iota // One character of set.
	opAssert              // No text, where the assertion holds.
	opSequence            // The children in turn. If it has groups or backreferences, there are exactly two.
	opAlternate           // Any one child.
	opRepeat              // The child, from min to max times.
	opGroup               // The child, remembered as the numbered group.
	opBackref             // The text of the numbered group, from min to max times. The child is that group.
)

// A preference is which length a node takes when it has a choice.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

const unbounded = 1 << 30

// A node is a part of one expression. Only its automaton changes.
type node struct {
	op        op
	children  []*node
	set       charSet
	assertion assertion
	min, max  int
	group     int
	// unrolled, for x{m,n} with m > 0, is x{m-1,n-1} without groups and then x: only the last round captures.
	unrolled  *node
	automaton *automaton // Built on first use, and dropped when the cache is full.
	traits
}

// Traits summarize a node and all beneath it.
type traits struct {
	prefers  preference
	mixed    bool // Some parts prefer otherwise.
	backrefs bool
	// The groups are those numbered after groupsFrom, up to groupsTo.
	groupsFrom, groupsTo int
	size                 int
}

// then returns the traits of t followed by u.
func (t traits) then(u traits) traits {
	if t.groupsTo == 0 {
		t.groupsFrom = u.groupsFrom
	}
	t.groupsTo = max(t.groupsTo, u.groupsTo)
	t.mixed = t.mixed || u.mixed || t.prefers != indifferent && u.prefers != indifferent && t.prefers != u.prefers
	t.prefers, t.backrefs, t.size = cmp.Or(t.prefers, u.prefers), t.backrefs || u.backrefs, t.size+u.size
	return t
}

// opaque reports whether it does not matter how the node divides its text.
func (t traits) opaque() bool { return t.groupsTo == 0 && !t.backrefs }

func compose(op op, prefers preference, children ...*node) *node {
	n := &node{op: op, children: children, traits: traits{prefers: prefers, size: 1}}
	for _, child := range children {
		n.traits = n.then(child.traits)
	}
	return n
}

func char(set charSet) *node { return &node{op: opChar, set: set, traits: traits{size: 1}} }

func assert(a assertion) *node { return &node{op: opAssert, assertion: a, traits: traits{size: 1}} }

func group(number int, child *node) *node {
	n := compose(opGroup, indifferent, child)
	n.group, n.groupsFrom, n.groupsTo = number, number-1, max(number, n.groupsTo)
	return n
}

func backref(target *node) *node {
	return &node{
		op: opBackref, children: []*node{target}, group: target.group, min: 1, max: 1,
		traits: traits{backrefs: true, size: target.size + 1},
	}
}

func repeat(child *node, atLeast, atMost int, prefers preference) *node {
	if atMost == 0 {
		return sequence(nil)
	}
	n := compose(opRepeat, prefers, child)
	n.min, n.max, n.size = atLeast, atMost, 1+child.size*max(1, atLeast, atMost%unbounded)
	switch {
	case child.op == opBackref && child.min == 1 && child.max == 1:
		n.op, n.children, n.group = opBackref, child.children, child.group
	case atLeast > 0 && !child.backrefs:
		earlier := &node{op: opRepeat, children: n.children, min: atLeast - 1, max: atMost, traits: traits{prefers: n.prefers}}
		if atMost != unbounded {
			earlier.max--
		}
		n.unrolled = compose(opSequence, indifferent, earlier, child)
	}
	return n
}

// sequence joins atoms. A run of them that agree on length and hold no groups chooses its length as one.
func sequence(atoms []*node) *node {
	var parts []*node
	for len(atoms) > 0 {
		length := 0
		for run := (traits{}); length < len(atoms); length++ {
			if run = run.then(atoms[length].traits); run.mixed || !run.opaque() {
				break
			}
		}
		if length > 0 {
			parts = append(parts, compose(opSequence, indifferent, atoms[:length]...))
		}
		if length < len(atoms) {
			parts, length = append(parts, atoms[length]), length+1
		}
		atoms = atoms[length:]
	}
	if len(parts) == 0 {
		return compose(opSequence, indifferent)
	}
	n := parts[len(parts)-1]
	for _, part := range slices.Backward(parts[:len(parts)-1]) {
		n = compose(opSequence, indifferent, part, n)
	}
	return n
}

// anywhere matches any text that ends with a match of n.
func anywhere(n *node) *node {
	return compose(opSequence, indifferent, repeat(char(anyChar), 0, unbounded, longest), n)
}

// anchored reports whether n surely matches only at the start of the text.
func (n *node) anchored() bool {
	if n.op == opSequence || n.op == opGroup {
		return len(n.children) > 0 && n.children[0].anchored()
	}
	return n.op == opAssert && n.assertion.place == textStart
}
