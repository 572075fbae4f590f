package notify

import (
	"strings"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

const (
	maxPayloadBytes = 7999
	// maxOutboxBytes keeps one transaction from overflowing a listener that is not behind.
	maxOutboxBytes = maxQueueBytes / 2
)

// An outbox holds what the open transaction has asked for.
type outbox struct {
	requests  []request
	sent      map[Notification]struct{}
	sentBytes int
}

type request struct {
	action action
	Notification
}

type action uint8

const (
	send action = iota
	listen
	unlisten
)

// Listen subscribes to a channel.
func (m *Mailbox) Listen(channel string) {
	m.requests = append(m.requests, request{listen, Notification{Channel: channel}})
}

// Unlisten ends a subscription, or with no name all of them.
func (m *Mailbox) Unlisten(channel string) {
	m.requests = append(m.requests, request{unlisten, Notification{Channel: channel}})
}

// Notify sends a notification, unless the transaction already has sent the same. It keeps neither string.
func (m *Mailbox) Notify(channel, payload string) error {
	n := Notification{m.pid, channel, payload}
	switch _, duplicate := m.sent[n]; {
	case channel == "":
		return pgerror.New(pgerror.InvalidParameterValue, "channel name cannot be empty")
	case len(channel) > types.MaxNameBytes:
		return pgerror.New(pgerror.InvalidParameterValue, "channel name too long")
	case len(payload) > maxPayloadBytes:
		return pgerror.New(pgerror.InvalidParameterValue, "payload string too long")
	case duplicate:
		return nil
	case m.sentBytes+n.size() > maxOutboxBytes:
		return pgerror.New(pgerror.ProgramLimitExceeded, "too many notifications in one transaction")
	case m.sent == nil:
		m.sent = map[Notification]struct{}{}
	}
	n.Channel, n.Payload = strings.Clone(channel), strings.Clone(payload)
	m.requests, m.sent[n], m.sentBytes = append(m.requests, request{send, n}), struct{}{}, m.sentBytes+n.size()
	return nil
}

// Mark returns a point to roll back to. It is 0 for as long as the transaction has asked for nothing.
func (m *Mailbox) Mark() int { return len(m.requests) }

// RollbackTo forgets what was asked for since a mark.
func (m *Mailbox) RollbackTo(mark int) {
	if mark == 0 {
		m.outbox = outbox{}
		return
	}
	for _, r := range m.requests[mark:] {
		if r.action == send {
			delete(m.sent, r.Notification)
			m.sentBytes -= r.size()
		}
	}
	m.requests = m.requests[:mark]
}

// Commit carries out the transaction's requests. Subscriptions come first, so that it hears itself.
func (m *Mailbox) Commit() {
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	left := false
	for _, r := range m.requests {
		switch left = left || r.action == unlisten; {
		case r.action == listen:
			m.subscribe(r.Channel)
		case r.action == unlisten && r.Channel == "":
			m.unsubscribeAll()
		case r.action == unlisten:
			m.unsubscribe(r.Channel)
		}
	}
	if left {
		m.dropUnwanted()
	}
	for _, r := range m.requests {
		if r.action == send {
			for listener := range m.hub.listeners[address{m.database, r.Channel}] {
				listener.deliver(r.Notification)
			}
		}
	}
	m.outbox = outbox{}
}
