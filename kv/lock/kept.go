package lock

import "context"

// Keep is Acquire for KeptShare or KeptExclusive. The lock is no part of any mark, and lasts until Drop.
func (o *Owner) Keep(ctx context.Context, r Resource, mode Mode, wait bool) error {
	o.m.mu.Lock()
	defer o.m.mu.Unlock()
	mark := len(o.grants)
	err := o.take(ctx, r, mode, wait)
	clear(o.grants[mark:])
	o.grants = o.grants[:mark]
	return err
}

// Drop gives up a lock that Keep took.
func (o *Owner) Drop(r Resource, mode Mode) {
	o.m.mu.Lock()
	defer o.m.mu.Unlock()
	o.release(grant{state: o.m.locks[r], added: mode})
}
