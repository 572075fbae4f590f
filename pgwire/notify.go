package pgwire

import (
	"cmp"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/exec/notify"
)

// wantsNotifications reports whether the client listens, and is between transactions.
func (c *conn) wantsNotifications() bool { return c.session.Mailbox().Listening() && c.session.Idle() }

func (s *socket) sendNotifications(mailbox *notify.Mailbox) {
	for _, n := range mailbox.Take() {
		s.send(&pgproto3.NotificationResponse{PID: uint32(n.Sender), Channel: n.Channel, Payload: n.Payload})
		if s.flushIfFull() != nil {
			return
		}
	}
}

// receiveWhileNotifying is receive, during which another goroutine has the socket for writing.
func (c *conn) receiveWhileNotifying() (kind byte, body []byte, err error) {
	mailbox, writer := c.session.Mailbox(), socket{Conn: c.Conn}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for writer.flush() == nil {
			select {
			case <-mailbox.Arrived():
				writer.sendNotifications(mailbox)
			case <-stop:
				return
			}
		}
	}()
	kind, body, err = c.receive()
	close(stop)
	<-stopped
	c.broken = cmp.Or(err, writer.broken)
	return kind, body, c.broken
}
