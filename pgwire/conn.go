package pgwire

import (
	"bufio"
	"errors"
	"net"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/sql/pgerror"
)

// A conn is one client.
type conn struct {
	socket
	session *exec.Session
	// skipping means that an extended query has failed, and messages are ignored until the next Sync.
	skipping bool
	patience patience

	// These are reused from one message to the next.
	query   pgproto3.Query
	binding binding
	fields  []pgproto3.FieldDescription
}

func newConn(c net.Conn) *conn {
	return &conn{socket: socket{Conn: c, in: bufio.NewReaderSize(c, readBufferBytes)}}
}

func (c *conn) serve(engine *exec.Engine) {
	var err error
	defer func() {
		if reason, ok := errors.AsType[*pgerror.Error](pgerror.Recovered(recover(), err)); ok {
			c.broken = nil
			c.sendError(reason.WithSeverity("FATAL"))
		}
		if c.session != nil {
			c.session.Close()
		}
		_ = c.Close() // The client can be told nothing more.
	}()
	if err = c.startup(engine); err == nil && c.session != nil {
		err = c.converse()
	}
}

// converse returns why the connection must end, or nil if the client has said so.
func (c *conn) converse() error {
	for {
		kind, body, err := c.awaitRequest()
		if reason := c.session.Terminated(); reason != nil {
			return reason
		} else if err != nil || kind == 'X' {
			return err
		}
		if c.skipping && kind != 'S' {
			continue
		}
		switch kind {
		case 'Q':
			err = c.simpleQuery(body)
		case 'P':
			err = c.parse(body)
		case 'B':
			err = c.bind(body)
		case 'D':
			err = c.describe(body)
		case 'E':
			err = c.execute(body)
		case 'C':
			err = c.close(body)
		case 'S':
			c.skipping, err = false, c.session.Sync()
		case 'H':
			err = c.flush()
		case 'F':
			err = pgerror.Unsupported("the function call message")
		case 'd', 'c', 'f': // The rest of a COPY that has failed.
		default:
			return violation("invalid frontend message type %d", kind)
		}
		answered := kind == 'Q' || kind == 'S' || kind == 'F'
		if err != nil {
			if reason := c.session.Terminated(); reason != nil {
				return reason
			}
			c.sendError(c.session.Abort(err))
			c.skipping = !answered
		}
		if answered {
			c.ready()
		}
	}
}

func (c *conn) awaitRequest() (kind byte, body []byte, err error) {
	if timer := c.session.TimeIdleness(); timer != nil {
		defer timer.Stop()
	}
	if len(c.out) == 0 && c.wantsNotifications() {
		return c.receiveWhileNotifying()
	}
	if socket, ok := c.Conn.(poller); ok && c.in.Buffered() == 0 {
		c.patience.poll(socket)
	}
	return c.receive()
}

// Interrupt ends any wait to read at once, and leaves a moment in which to say why.
func (c *conn) Interrupt() {
	_ = errors.Join(c.SetReadDeadline(time.Now()), c.SetWriteDeadline(time.Now().Add(time.Second))) // It may be closed already.
}

func (c *conn) simpleQuery(body []byte) error {
	if err := decode(&c.query, body); err != nil {
		return err
	}
	return c.session.Query(c.query.String)
}

func (c *conn) reportSettings() {
	c.session.Settings().Report(func(name, value string) { c.send(&pgproto3.ParameterStatus{Name: name, Value: value}) })
}

func (c *conn) ready() {
	if c.wantsNotifications() {
		c.sendNotifications(c.session.Mailbox())
	}
	c.reportSettings()
	c.encoded((&pgproto3.ReadyForQuery{TxStatus: c.session.Status()}).Encode(c.out))
	_ = c.flush() // The next read finds the socket broken.
}
