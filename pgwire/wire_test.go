package pgwire_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

const patience = 30 * time.Second

// endless makes more rows than any test waits for.
const endless = "SELECT generate_series(1, 1000000000000)"

func serve(t *testing.T) string {
	t.Parallel()
	return pgtest.Start(t, exec.Options{}).Address
}

// A wire is a client that sends any message, and reads the answers as lines of text.
type wire struct {
	*testing.T
	socket   net.Conn
	frontend *pgproto3.Frontend
	key      pgproto3.BackendKeyData
}

func dial(t *testing.T, address string) *wire {
	socket, err := net.Dial("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	require.NoError(t, socket.SetDeadline(time.Now().Add(patience)))
	return &wire{T: t, socket: socket, frontend: pgproto3.NewFrontend(socket, socket)}
}

func startup(version uint32, pairs ...string) *pgproto3.StartupMessage {
	message := &pgproto3.StartupMessage{ProtocolVersion: version, Parameters: map[string]string{"user": "postgres"}}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		message.Parameters[pairs[0]] = pairs[1]
	}
	return message
}

// logIn opens a session, and runs some statements in it.
func logIn(t *testing.T, address string, statements ...string) *wire {
	w := dial(t, address)
	w.send(startup(pgproto3.ProtocolVersion30)).await("Ready I")
	for _, sql := range statements {
		require.Regexp(t, "^Complete", w.send(query(sql)).next(), sql)
		require.Regexp(t, "^Ready", w.next(), sql)
	}
	return w
}

type message interface {
	Encode(dst []byte) ([]byte, error)
}

// raw is bytes that are sent as they are.
type raw string

func (r raw) Encode(dst []byte) ([]byte, error) { return append(dst, r...), nil }

// framed gives any body a true length.
func framed(kind, body string) raw {
	return raw(kind) + raw(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + raw(body)
}

var syncs, flush = &pgproto3.Sync{}, &pgproto3.Flush{}

func query(sql string) message { return &pgproto3.Query{String: sql} }

func parse(name, sql string, oids ...uint32) message {
	return &pgproto3.Parse{Name: name, Query: sql, ParameterOIDs: oids}
}

func bind(portal, statement string, args ...string) message {
	m := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, arg := range args {
		m.Parameters = append(m.Parameters, []byte(arg))
	}
	return m
}

func describe(kind byte, name string) message {
	return &pgproto3.Describe{ObjectType: kind, Name: name}
}

func execute(portal string, rows uint32) message {
	return &pgproto3.Execute{Portal: portal, MaxRows: rows}
}

func copyData(data string) message { return &pgproto3.CopyData{Data: []byte(data)} }

func (w *wire) send(messages ...message) *wire {
	w.Helper()
	var out []byte
	var err error
	for _, m := range messages {
		out, err = m.Encode(out)
		require.NoError(w, err)
	}
	_, err = w.socket.Write(out)
	require.NoError(w, err)
	return w
}

// next spells the next message, or is "Closed".
func (w *wire) next() string {
	w.Helper()
	received, err := w.frontend.Receive()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return "Closed"
	}
	require.NoError(w, err)
	switch m := received.(type) {
	case *pgproto3.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *pgproto3.CommandComplete:
		return "Complete " + string(m.CommandTag)
	case *pgproto3.ErrorResponse:
		return strings.TrimSpace(m.Severity + " " + m.Code + " " + m.Routine)
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("Parameters ", m.ParameterOIDs)
	case *pgproto3.RowDescription:
		line := "Columns"
		for _, f := range m.Fields {
			line += fmt.Sprintf(" %s:%d%s", f.Name, f.DataTypeOID, strings.Repeat(":binary", int(f.Format)))
		}
		return line
	case *pgproto3.DataRow:
		line := "Row"
		for _, value := range m.Values {
			if value == nil {
				value = []byte("NULL")
			}
			line += " " + string(value)
		}
		return line
	case *pgproto3.CopyData:
		return "Data " + string(m.Data)
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprint("Negotiate ", uint16(m.NewestMinorProtocol), m.UnrecognizedOptions)
	case *pgproto3.BackendKeyData:
		w.key = pgproto3.BackendKeyData{ProcessID: m.ProcessID, SecretKey: bytes.Clone(m.SecretKey)}
	}
	return reflect.TypeOf(received).Elem().Name()
}

// expect reads exactly these messages.
func (w *wire) expect(want ...string) {
	w.Helper()
	for i := range want {
		require.Equal(w, want[i], w.next(), "message %d of %q", i, want)
	}
}

// await reads up to a message, and returns those before it.
func (w *wire) await(want string) (before []string) {
	w.Helper()
	for got := w.next(); got != want; got = w.next() {
		require.NotEqual(w, "Closed", got, "after %q", before)
		before = append(before, got)
	}
	return before
}

// answers checks the rows of a query outside any transaction.
func (w *wire) answers(sql string, rows ...string) {
	w.Helper()
	got := w.send(query(sql)).await("Ready I")
	want := []string{got[0]}
	for _, row := range rows {
		want = append(want, "Row "+row)
	}
	require.Equal(w, append(want, fmt.Sprint("Complete SELECT ", len(rows))), got)
}
