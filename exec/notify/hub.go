// Package notify carries notifications from the transactions that send them to the sessions that listen.
//
// Invariants:
//  1. Nothing takes effect before its transaction commits, and then all of it does at once.
//  2. A sender never waits for a listener. One that falls too far behind is told to end: nothing is lost in silence.
package notify

import (
	"slices"
	"sync"

	"github.com/tarn/tarn/sql/catalog"
)

// maxQueueBytes bounds what waits for one listener.
const maxQueueBytes = 128 << 20

// A Notification is one message on a channel.
type Notification struct {
	Sender           int32
	Channel, Payload string
}

func (n Notification) size() int {
	const overhead = 64
	return overhead + len(n.Channel) + len(n.Payload)
}

// A Hub knows who listens to what. The zero value is ready to use.
type Hub struct {
	mu        sync.Mutex
	listeners map[address]map[*Mailbox]struct{}
}

type address struct {
	database catalog.OID
	channel  string
}

// A Mailbox is one session's place at a hub. Only Arrived and Take are for other goroutines than the session's.
type Mailbox struct {
	hub      *Hub
	pid      int32
	database catalog.OID
	overflow func()
	arrived  chan struct{}
	channels []string
	outbox

	// These are guarded by hub.mu.
	queue      []Notification
	queueBytes int
	overflowed bool
}

// NewMailbox returns a session's mailbox. Overflow must end the session, and must not block.
func (h *Hub) NewMailbox(pid int32, database catalog.OID, overflow func()) Mailbox {
	return Mailbox{hub: h, pid: pid, database: database, overflow: overflow, arrived: make(chan struct{}, 1)}
}

// usage is how full the fullest queue is, from 0 to 1.
func (h *Hub) usage() float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	most := 0
	for _, listeners := range h.listeners {
		for m := range listeners {
			most = max(most, m.queueBytes)
		}
	}
	return float64(most) / maxQueueBytes
}

// Listening reports whether anything can arrive.
func (m *Mailbox) Listening() bool { return len(m.channels) > 0 }

// Arrived is ready when Take may have something new.
func (m *Mailbox) Arrived() <-chan struct{} { return m.arrived }

// Take removes and returns all that has arrived.
func (m *Mailbox) Take() (queue []Notification) {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	queue, m.queue, m.queueBytes = m.queue, nil, 0
	return queue
}

// Close stops listening.
func (m *Mailbox) Close() {
	if m.Listening() {
		m.hub.mu.Lock()
		defer m.hub.mu.Unlock()
		m.unsubscribeAll()
	}
}

func (m *Mailbox) subscribe(channel string) {
	h, at := m.hub, address{m.database, channel}
	if _, listens := h.listeners[at][m]; listens {
		return
	}
	if h.listeners == nil {
		h.listeners = map[address]map[*Mailbox]struct{}{}
	}
	if h.listeners[at] == nil {
		h.listeners[at] = map[*Mailbox]struct{}{}
	}
	h.listeners[at][m] = struct{}{}
	m.channels = append(m.channels, channel)
}

func (m *Mailbox) unsubscribe(channel string) {
	m.leave(channel)
	m.channels = slices.DeleteFunc(m.channels, func(c string) bool { return c == channel })
}

func (m *Mailbox) unsubscribeAll() {
	for _, channel := range m.channels {
		m.leave(channel)
	}
	m.channels = nil
}

func (m *Mailbox) leave(channel string) {
	h, at := m.hub, address{m.database, channel}
	if delete(h.listeners[at], m); len(h.listeners[at]) == 0 {
		delete(h.listeners, at)
	}
}

// dropUnwanted forgets what has arrived on channels to which it no longer listens.
func (m *Mailbox) dropUnwanted() {
	m.queue = slices.DeleteFunc(m.queue, func(n Notification) bool {
		_, wanted := m.hub.listeners[address{m.database, n.Channel}][m]
		if !wanted {
			m.queueBytes -= n.size()
		}
		return !wanted
	})
}

func (m *Mailbox) deliver(n Notification) {
	switch {
	case m.overflowed:
	case m.queueBytes+n.size() > maxQueueBytes:
		m.queue, m.queueBytes, m.overflowed = nil, 0, true
		m.overflow()
	default:
		m.queue, m.queueBytes = append(m.queue, n), m.queueBytes+n.size()
		select {
		case m.arrived <- struct{}{}:
		default:
		}
	}
}
