package lock

import "time"

// An Entry is the modes in which an owner holds a resource, or those for which it waits.
type Entry struct {
	Resource
	Owner int32
	Modes Mode
	// WaitingSince is zero if they are held.
	WaitingSince time.Time
}

// List returns, as of one moment, every wait and what is held of the resources that pass a test.
func (m *Manager) List(held func(Resource) bool) (entries []Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for r, s := range m.locks {
		if held(r) {
			for _, h := range s.holders {
				entries = append(entries, Entry{Resource: r, Owner: h.owner.ID, Modes: h.modes})
			}
		}
		for _, w := range s.queue {
			entries = append(entries, Entry{r, w.ID, w.wants, w.waitingSince})
		}
	}
	return entries
}
