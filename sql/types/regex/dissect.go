package regex

import "strings"

// tryEnds offers try each end, up to limit, of a match of n that starts at from, best first, until it takes one.
// It also says whether that is the only one.
func (re *Regexp) tryEnds(n *node, from, limit int, try func(end int, only bool) bool) (taken bool) {
	base := len(re.ends)
	re.scan(n, from, limit, false)
	count := len(re.ends) - base
	for i := 0; i < count && !taken && re.err == nil; i++ {
		if n.prefers == shortest {
			taken = try(re.ends[base+i], count == 1)
		} else {
			taken = try(re.ends[base+count-1-i], count == 1)
		}
		re.backtrack()
	}
	re.ends = re.ends[:base]
	return taken
}

func (re *Regexp) backtrack() {
	if re.backtracks++; re.backtracks > maxBacktracks+16*len(re.text) {
		re.err = errTooComplex
	}
}

// forget unsets the groups within n.
func (re *Regexp) forget(n *node) {
	for group := n.groupsFrom + 1; group <= n.groupsTo; group++ {
		re.groups[group] = Unset
	}
}

// dissect sets the groups within n, whose automaton accepts the text [from, to). Only a backreference can fail it.
func (re *Regexp) dissect(n *node, from, to int) bool {
	if n.opaque() {
		return true
	}
	if n.unrolled != nil {
		n = n.unrolled
	}
	re.forget(n)
	matched := false
	switch n.op {
	case opGroup:
		matched = re.dissect(n.children[0], from, to)
		re.groups[n.group] = Span{from, to}
	case opSequence:
		left, right := n.children[0], n.children[1]
		matched = re.tryEnds(left, from, to, func(mid int, only bool) bool {
			// Since n's automaton accepts the text, some end of left leaves what right's accepts.
			return (only && !n.backrefs || re.spans(right, mid, to)) && re.dissect(left, from, mid) && re.dissect(right, mid, to)
		})
	case opAlternate:
		for _, child := range n.children {
			matched = matched || re.spans(child, from, to) && re.dissect(child, from, to)
		}
	case opRepeat:
		matched = re.dissectRounds(n, from, to)
	default:
		matched = re.repeatsGroup(n, re.text[from:to])
	}
	if !matched {
		re.forget(n)
	}
	return matched
}

// dissectRounds divides the text among the rounds of a repetition. Its stack is explicit, since it can be as deep as
// the text is long.
func (re *Regexp) dissectRounds(n *node, from, to int) bool {
	child := n.children[0]
	if from == to && n.min == 0 {
		if child.prefers != shortest && re.spans(child, from, to) {
			re.dissect(child, from, to)
		}
		return true
	}
	type round struct{ from, tried int }
	for rounds := []round{{from: from}}; len(rounds) > 0 && re.err == nil; {
		r, number := &rounds[len(rounds)-1], len(rounds)
		skip, end := r.tried, 0
		found := re.tryEnds(child, r.from, to, func(candidate int, _ bool) bool {
			if skip--; skip >= 0 {
				return false
			}
			r.tried, end = r.tried+1, candidate
			// An empty round is allowed only where the minimum cannot be reached without it.
			if end < to && (number == n.max || end == r.from && n.min-number < to-end) {
				return false
			}
			return re.dissect(child, r.from, end)
		})
		switch {
		case !found:
			rounds = rounds[:number-1]
		case end == to && number >= n.min:
			return true
		default:
			rounds = append(rounds, round{from: end})
		}
	}
	return false
}

// repeatsGroup reports whether s is what the backreference n stands for.
func (re *Regexp) repeatsGroup(n *node, s string) bool {
	span := re.groups[n.group]
	if span == Unset {
		return false
	}
	unit := re.text[span.From:span.To]
	if unit == "" {
		return s == ""
	}
	if re.ignoreCase {
		s, unit = strings.ToLower(s), strings.ToLower(unit)
	}
	times := len(s) / len(unit)
	return len(s)%len(unit) == 0 && n.min <= times && times <= n.max && strings.Count(s, unit) == times
}
