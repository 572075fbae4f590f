package lock

import "slices"

// blockers lists the owners that o waits for: conflicting holders, and conflicting waiters ahead of it.
func (o *Owner) blockers() (owners []*Owner) {
	s := o.waitsOn
	if s == nil {
		return nil
	}
	blockedBy := o.wants.blockedBy()
	for _, h := range s.holders {
		if h.owner != o && h.modes&blockedBy != 0 {
			owners = append(owners, h.owner)
		}
	}
	for _, w := range s.queue[:slices.Index(s.queue, o)] {
		if w.wants&blockedBy != 0 && !slices.Contains(owners, w) {
			owners = append(owners, w)
		}
	}
	return owners
}

// Blockers returns the IDs of the owners that o waits for. Any goroutine may call it.
func (o *Owner) Blockers() (ids []int32) {
	o.m.mu.Lock()
	defer o.m.mu.Unlock()
	for _, blocker := range o.blockers() {
		ids = append(ids, blocker.ID)
	}
	return ids
}

// deadlocked reports whether o waits in a cycle that no change in the order of a queue can break.
func (o *Owner) deadlocked() bool {
	for {
		cycle := o.pathTo(o, map[*Owner]bool{})
		if cycle == nil {
			return false
		}
		i := slices.IndexFunc(cycle, func(w *Owner) bool { return w.waitsOn.admits(w, w.wants, nil) })
		if i < 0 {
			return true
		}
		s := cycle[i].waitsOn
		s.wake(cycle[i])
		o.m.settle(s)
	}
}

// pathTo returns a chain of waiters from o to target, or nil.
func (o *Owner) pathTo(target *Owner, seen map[*Owner]bool) []*Owner {
	seen[o] = true
	for _, blocker := range o.blockers() {
		if blocker == target {
			return []*Owner{o}
		}
		if !seen[blocker] {
			if path := blocker.pathTo(target, seen); path != nil {
				return append(path, o)
			}
		}
	}
	return nil
}
