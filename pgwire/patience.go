package pgwire

import (
	"runtime"
	"sync/atomic"
	"time"
)

// A patience decides whether a connection polls for its next request before it sleeps. Waking a sleeping core takes
// longer than a short statement, so polling halves the round trip of a client on the same machine. It is for when the
// core has nothing better to do: while no other client is talking.
type patience struct {
	// streak counts its requests since another connection last had one.
	lastRequest, streak uint64
	// After a poll in vain the next so many are left out, twice as many each time.
	pause, paused int
}

const (
	pollTime = 60 * time.Microsecond
	// On a busy machine the others can be silent for a scheduler's tick, which is some hundred requests.
	loneStreak   = 2048
	longestPause = 1024
)

// requests counts those of all connections.
var requests atomic.Uint64

// A poller is a connection that can tell without waiting whether a read would succeed.
type poller interface{ readable() bool }

func (p *patience) poll(c poller) {
	request := requests.Add(1)
	if p.streak++; request != p.lastRequest+1 {
		p.streak = 0
	}
	if p.lastRequest, p.paused = request, p.paused-1; p.streak < loneStreak || p.paused >= 0 || runtime.NumCPU() == 1 {
		return
	}
	for start := time.Now(); time.Since(start) < pollTime; {
		if c.readable() {
			p.pause /= 2
			return
		}
	}
	p.pause = min(2*p.pause+1, longestPause)
	p.paused = p.pause
}
