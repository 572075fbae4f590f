package pgwire

import (
	"encoding/binary"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/sql/pgerror"
)

// The codes that open a connection.
const (
	protocolMajor = 3
	cancelCode    = 80877102
	sslCode       = 80877103
	gssCode       = 80877104
)

const startupTimeout = time.Minute

// startup opens the session. It leaves none, and returns no error, if the client came only to cancel.
func (c *conn) startup(engine *exec.Engine) error {
	if err := c.SetReadDeadline(time.Now().Add(startupTimeout)); err != nil {
		return err
	}
	for {
		body, err := c.receiveBody(maxStartupBytes)
		if err != nil {
			return err
		} else if len(body) < 4 {
			return errMalformed
		}
		switch code := binary.BigEndian.Uint32(body); {
		case code == sslCode || code == gssCode:
			if c.out = append(c.out, 'N'); c.flush() != nil {
				return c.broken
			}
		case code == cancelCode:
			var request pgproto3.CancelRequest
			if decode(&request, body) == nil {
				engine.Cancel(int32(request.ProcessID), request.SecretKey)
			}
			return nil
		case code>>16 != protocolMajor:
			return pgerror.New(pgerror.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0", code>>16, uint16(code))
		default:
			return c.logIn(engine, uint16(code), string(body[4:]))
		}
	}
}

func (c *conn) logIn(engine *exec.Engine, minorVersion uint16, pairs string) (err error) {
	fields := strings.Split(pairs, "\x00")
	if len(fields)%2 != 0 || !strings.HasSuffix("\x00"+pairs, "\x00\x00") {
		return violation("invalid startup packet layout: expected terminator as last byte")
	}
	login := exec.Login{CanListen: true}
	if peer, ok := c.RemoteAddr().(*net.TCPAddr); ok {
		login.Address = peer.AddrPort()
	}
	if local, ok := c.LocalAddr().(*net.TCPAddr); ok {
		login.Server = local.AddrPort()
	}
	var extensions []string
	for ; len(fields) > 2; fields = fields[2:] {
		switch name, value := fields[0], fields[1]; {
		case name == "user":
			login.User = value
		case name == "database":
			login.Database = value
		case name == "replication":
			return pgerror.Unsupported("a replication connection")
		case strings.HasPrefix(name, "_pq_."):
			extensions = append(extensions, name)
		default:
			login.Settings = append(login.Settings, [2]string{name, value})
		}
	}
	if minorVersion > 0 || extensions != nil {
		c.negotiateDown(extensions)
	}
	if login.User == "" {
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, "no user name specified in startup packet")
	}
	if err := c.SetReadDeadline(time.Time{}); err != nil {
		return err
	}
	if c.session, err = engine.Connect(login, c); err != nil {
		return err
	}
	c.send(&pgproto3.AuthenticationOk{})
	c.reportSettings()
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.session.PID()), SecretKey: c.session.Secret()})
	c.ready()
	return nil
}

// negotiateDown says that only protocol 3.0 is spoken, and none of these extensions. pgproto3 lacks this message.
func (c *conn) negotiateDown(extensions []string) {
	start := c.begin('v')
	c.out = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(c.out, protocolMajor<<16), uint32(len(extensions)))
	for _, name := range extensions {
		c.out = append(append(c.out, name...), 0)
	}
	c.end(start)
}
