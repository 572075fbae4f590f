package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// An instruction reads a character of set, or tests an assertion, or with neither forks to both next and other.
type instruction struct {
	set         charSet
	assertion   *assertion
	next, other int32
}

// accept is the number of the instruction that ends a match.
const accept = 0

// An automaton is a node's program, and those of its deterministic states that some text has reached.
type automaton struct {
	program []instruction
	entry   int32
	start   *state
	states  map[string]*state
	visited []bool // Scratch for finding a state.
}

// A state is the set of instructions that wait at a position. Assertions are decided one at a time, each leading to
// another state at the same position, and only a state with none pending reads on.
type state struct {
	accepts  bool
	pending  *assertion
	waiting  []int32
	decided  []int32   // Assertions already tested here, which a loop must not test again.
	outcomes [2]*state // After pending fails or holds.
	// ascii has the states that follow by a character. If only $ is pending, which cannot hold before a character,
	// it has those of the outcome.
	ascii     [utf8.RuneSelf]*state
	loops     [256]uint8 // 1 where ascii has the state itself.
	beyond    map[rune]*state
	pendingAt int // In waiting.
}

func (a *automaton) add(in instruction) int32 {
	a.program = append(a.program, in)
	return int32(len(a.program) - 1)
}

// compile adds the instructions for n, to be followed by next, and returns the first. A loose copy, which stands in
// for a backreference, has no assertions: they held where the group matched, and need not here.
func (a *automaton) compile(n *node, next int32, loose bool) int32 {
	switch n.op {
	case opChar:
		return a.add(instruction{set: n.set, next: next})
	case opAssert:
		if loose {
			return next
		}
		return a.add(instruction{assertion: &n.assertion, next: next})
	case opAlternate:
		entry := a.compile(n.children[0], next, loose)
		for _, child := range n.children[1:] {
			entry = a.add(instruction{next: entry, other: a.compile(child, next, loose)})
		}
		return entry
	case opRepeat, opBackref:
		return a.compileRepeat(n, next, loose || n.op == opBackref)
	default:
		for _, child := range slices.Backward(n.children) {
			next = a.compile(child, next, loose)
		}
		return next
	}
}

func (a *automaton) compileRepeat(n *node, next int32, loose bool) int32 {
	child, entry, required := n.children[0], next, n.min
	if n.max == unbounded {
		entry = a.add(instruction{other: next})
		body := a.compile(child, entry, loose)
		a.program[entry].next = body
		if required > 0 {
			entry, required = body, required-1
		}
	} else {
		for range n.max - n.min {
			entry = a.add(instruction{next: a.compile(child, entry, loose), other: next})
		}
	}
	for range required {
		entry = a.compile(child, entry, loose)
	}
	return entry
}

func (re *Regexp) automaton(n *node) *automaton {
	a := n.automaton
	if a == nil {
		a = &automaton{program: make([]instruction, accept+1), states: map[string]*state{}}
		a.entry = a.compile(n, accept, false)
		a.visited = make([]bool, len(a.program))
		re.charge(a, len(a.program)*int(unsafe.Sizeof(instruction{})))
		n.automaton, re.compiled = a, append(re.compiled, n)
	}
	if a.start == nil {
		a.start = re.state(a, []int32{a.entry}, nil)
	}
	return a
}

// charge accounts for memory that a is about to keep. A full cache starts afresh; states in use stay valid.
func (re *Regexp) charge(a *automaton, bytes int) {
	re.spend(bytes)
	if re.cacheBytes += bytes; re.cacheBytes > maxCacheBytes {
		re.cacheBytes, a.start = bytes, nil
		clear(a.states)
		for _, n := range re.compiled {
			n.automaton = nil
		}
		re.compiled = re.compiled[:0]
	}
}

// state returns the state that has reached the given instructions, whose slice it consumes.
func (re *Regexp) state(a *automaton, reached, decided []int32) *state {
	clear(a.visited)
	for _, pc := range decided {
		a.visited[pc] = true
	}
	var waiting []int32
	for len(reached) > 0 {
		pc := reached[len(reached)-1]
		reached = reached[:len(reached)-1]
		switch in := &a.program[pc]; {
		case a.visited[pc]:
		case pc == accept || in.set != nil || in.assertion != nil:
			waiting = append(waiting, pc)
		default:
			reached = append(reached, in.next, in.other)
		}
		a.visited[pc] = true
	}
	slices.Sort(waiting)
	re.spend(len(a.program))

	s := state{waiting: waiting, accepts: len(waiting) > 0 && waiting[0] == accept}
	if s.pendingAt = slices.IndexFunc(waiting, func(pc int32) bool { return a.program[pc].assertion != nil }); s.pendingAt >= 0 {
		s.pending, s.decided = a.program[waiting[s.pendingAt]].assertion, decided
	}
	key, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(waiting, []int32{-1}, s.decided))
	if known := a.states[string(key)]; known != nil {
		return known
	}
	re.charge(a, int(unsafe.Sizeof(s))+2*len(key))
	a.states[string(key)] = new(s)
	return a.states[string(key)]
}

// decide returns the state after s's pending assertion.
func (re *Regexp) decide(a *automaton, s *state, holds bool) *state {
	outcome := &s.outcomes[0]
	if holds {
		outcome = &s.outcomes[1]
	}
	if *outcome == nil {
		pc, reached := s.waiting[s.pendingAt], slices.Clone(s.waiting)
		if holds {
			reached = append(reached, a.program[pc].next)
		}
		*outcome = re.state(a, reached, append(slices.Clip(s.decided), pc))
	}
	return *outcome
}

// read returns the state after s reads r.
func (re *Regexp) read(a *automaton, s *state, r rune) *state {
	if r < utf8.RuneSelf && s.ascii[r] != nil {
		return s.ascii[r]
	}
	if next := s.beyond[r]; next != nil {
		return next
	}
	var reached []int32
	for _, pc := range s.waiting {
		if in := &a.program[pc]; in.set != nil && in.set(r) {
			reached = append(reached, in.next)
		}
	}
	next := re.state(a, reached, nil)
	if r < utf8.RuneSelf {
		s.ascii[r] = next
		return next
	}
	if s.beyond == nil {
		s.beyond = map[rune]*state{}
	}
	const mapEntryBytes = 32
	re.charge(a, mapEntryBytes)
	s.beyond[r] = next
	return next
}

// skim follows known transitions from a state that does not accept, as far as one that does.
func (s *state) skim(text string, at int) (*state, int) {
	// Each step must wait for the one before, unless the state stays the same, as it often does. That is tried for a
	// block at a time, since a guess for each character would cost more whenever it was wrong.
	const block = 8
	for at < len(text) {
		for at+block <= len(text) && s.keptBy(text[at:at+block]) {
			at += block
		}
		for end := min(at+block, len(text)); at < end; at++ {
			if text[at] >= utf8.RuneSelf || s.ascii[text[at]] == nil {
				return s, at
			}
			if s = s.ascii[text[at]]; s.accepts {
				return s, at + 1
			}
		}
	}
	return s, at
}

// keptBy reports whether each of eight characters is known to lead from s to itself.
func (s *state) keptBy(text string) bool {
	_ = text[7]
	return s.loops[text[0]]&s.loops[text[1]]&s.loops[text[2]]&s.loops[text[3]]&
		s.loops[text[4]]&s.loops[text[5]]&s.loops[text[6]]&s.loops[text[7]] != 0
}

// skimEnds follows known transitions through states that accept, and pushes the position of each that it leaves.
func (re *Regexp) skimEnds(s *state, text string, at int) (*state, int) {
	ends := re.ends
	for ; s.accepts && at < len(text) && text[at] < utf8.RuneSelf && s.ascii[text[at]] != nil; at++ {
		ends, s = append(ends, at), s.ascii[text[at]]
	}
	re.ends = ends
	return s, at
}

// scan pushes on re.ends, in rising order, each end up to limit of a match of n that starts at from.
func (re *Regexp) scan(n *node, from, limit int, onlyFirst bool) {
	a, text, at := re.automaton(n), re.text[:limit], from
	for s := a.start; re.err == nil; {
		if !s.accepts {
			s, at = s.skim(text, at)
		} else if !onlyFirst {
			s, at = re.skimEnds(s, text, at)
		}
		reached, alwaysAlike := s, true
		for s.pending != nil && re.err == nil {
			alwaysAlike = alwaysAlike && s.pending.place == textEnd
			s = re.decide(a, s, re.holds(s.pending, at))
		}
		if s.accepts {
			re.ends = append(re.ends, at)
		}
		if s.accepts && onlyFirst || len(s.waiting) == 0 || at == len(text) || re.err != nil {
			break
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		next := re.read(a, s, r)
		if r < utf8.RuneSelf && alwaysAlike && reached.accepts == s.accepts {
			if reached.ascii[r] = next; next == reached {
				reached.loops[r] = 1
			}
		}
		s, at = next, at+size
	}
	re.spend(at - from + 1)
}

// firstEnd returns the end of the shortest match of n that starts at from, or -1.
func (re *Regexp) firstEnd(n *node, from int) int {
	base := len(re.ends)
	re.scan(n, from, len(re.text), true)
	return re.popEnds(base)
}

// spans reports whether n's automaton accepts the text [from, to).
func (re *Regexp) spans(n *node, from, to int) bool {
	base := len(re.ends)
	re.scan(n, from, to, false)
	return re.popEnds(base) == to
}

// popEnds drops the ends above base, and returns the last of them or -1.
func (re *Regexp) popEnds(base int) int {
	last := -1
	if len(re.ends) > base {
		last = re.ends[len(re.ends)-1]
	}
	re.ends = re.ends[:base]
	return last
}
