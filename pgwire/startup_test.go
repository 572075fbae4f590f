package pgwire_test

import (
	"io"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

func TestStartup(t *testing.T) {
	address := serve(t)
	w := dial(t, address)
	w.send(startup(pgproto3.ProtocolVersion30, "user", "ida", "database", "ida", "application_name", "till", "options", "-c TimeZone=Asia/Tokyo"))
	w.expect("AuthenticationOk")
	require.Subset(t, w.await("Ready I"), []string{
		"server_encoding=UTF8", "client_encoding=UTF8", "integer_datetimes=on", "standard_conforming_strings=on",
		"application_name=till", "TimeZone=Asia/Tokyo", "BackendKeyData",
	})
	w.answers("SELECT current_user, current_database()", "ida postgres")
	w.send(query("BEGIN; SET application_name = desk")).expect("Complete BEGIN", "Complete SET", "application_name=desk", "Ready T")
	w.send(query("ROLLBACK")).expect("Complete ROLLBACK", "application_name=till", "Ready I")
	w.send(&pgproto3.Terminate{}).expect("Closed")
}

func TestRefusedStartups(t *testing.T) {
	address := serve(t)
	for _, c := range []struct {
		first message
		code  string
	}{
		{startup(pgproto3.ProtocolVersion30, "database", "missing"), "3D000"},
		{startup(pgproto3.ProtocolVersion30, "user", ""), "28000"},
		{startup(pgproto3.ProtocolVersion30, "no_such_setting", "1"), "42704"},
		{startup(pgproto3.ProtocolVersion30, "replication", "database"), "0A000"},
		{startup(2 << 16), "0A000"},
		{framed("", ""), "08P01"},
		{framed("", "\x00\x03\x00\x00user\x00ida"), "08P01"},
		{raw("\x00\x01\x00\x00"), "08P01"},
		{raw("GET / HTTP/1.1\r\n\r\n"), "08P01"},
	} {
		dial(t, address).send(c.first).expect("FATAL "+c.code, "Closed")
	}
	logIn(t, address).answers("SELECT 1", "1")
}

func TestEncryptionIsDeclined(t *testing.T) {
	w := dial(t, serve(t))
	for _, request := range []message{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		answer := make([]byte, 1)
		_, err := io.ReadFull(w.send(request).socket, answer)
		require.NoError(t, err)
		require.Equal(t, "N", string(answer))
	}
	w.send(startup(pgproto3.ProtocolVersion30)).expect("AuthenticationOk")
}

func TestNewerProtocolIsNegotiatedDown(t *testing.T) {
	address := serve(t)
	dial(t, address).send(startup(pgproto3.ProtocolVersion30, "_pq_.new", "on")).expect("Negotiate 0 [_pq_.new]", "AuthenticationOk")
	w := dial(t, address)
	w.send(startup(pgproto3.ProtocolVersion32)).expect("Negotiate 0 []", "AuthenticationOk")
	w.await("Ready I")
	require.Len(t, w.key.SecretKey, 4)
	w.answers("SELECT 1", "1")
}
