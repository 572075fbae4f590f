package pgwire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/sql/pgerror"
)

const (
	readBufferBytes = 16 << 10
	// flushBytes of output are sent without waiting for the end of the answer.
	flushBytes = 64 << 10

	maxStartupBytes = 10_000
	maxMessageBytes = 1<<30 - 1
)

// A socket reads and writes whole messages.
type socket struct {
	net.Conn
	in  *bufio.Reader
	out []byte
	// broken is the first failure to read or write, after which nothing more is tried.
	broken error
}

func violation(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.ProtocolViolation, format, args...)
}

var errMalformed = violation("invalid message format")

// receive returns the next message. Its body lasts until the next call.
func (s *socket) receive() (kind byte, body []byte, err error) {
	if s.broken == nil {
		kind, s.broken = s.in.ReadByte()
	}
	if s.broken == nil {
		body, s.broken = s.receiveBody(maxMessageBytes)
	}
	return kind, body, s.broken
}

func (s *socket) receiveBody(limit int) ([]byte, error) {
	const lengthBytes = 4
	header, err := s.in.Peek(lengthBytes)
	if err != nil {
		return nil, err
	}
	length := int(int32(binary.BigEndian.Uint32(header)))
	if length < lengthBytes || length > limit {
		return nil, violation("invalid message length")
	}
	var message []byte
	if length <= s.in.Size() {
		if message, err = s.in.Peek(length); err == nil {
			_, err = s.in.Discard(length)
		}
	} else {
		var large bytes.Buffer
		large.Grow(min(length, 1<<20) + bytes.MinRead)
		_, err = io.CopyN(&large, s.in, int64(length))
		message = large.Bytes()
	}
	if err != nil {
		return nil, err
	}
	return message[lengthBytes:], nil
}

// decode guards against pgproto3, which panics on some malformed messages.
func decode(message pgproto3.Message, body []byte) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = errMalformed
		}
	}()
	return message.Decode(body)
}

// encoded takes the result of a message's Encode into the output.
func (s *socket) encoded(out []byte, err error) {
	if err != nil {
		s.broken = err
		return
	}
	s.out = out
}

func (s *socket) send(message pgproto3.Message) { s.encoded(message.Encode(s.out)) }

// begin starts a message whose body the caller appends, and returns what end needs.
func (s *socket) begin(kind byte) (start int) {
	s.out = append(s.out, kind, 0, 0, 0, 0)
	return len(s.out) - 4
}

func (s *socket) end(start int) { binary.BigEndian.PutUint32(s.out[start:], uint32(len(s.out)-start)) }

func (s *socket) flush() error {
	if len(s.out) > 0 && s.broken == nil {
		_, s.broken = s.Write(s.out)
	}
	if s.out = s.out[:0]; cap(s.out) > 4*flushBytes {
		s.out = nil
	}
	return s.lost()
}

func (s *socket) flushIfFull() error {
	if len(s.out) < flushBytes {
		return nil
	}
	return s.flush()
}

// lost returns the error that ends a statement whose client has gone, or nil.
func (s *socket) lost() error {
	if s.broken == nil {
		return nil
	}
	return violation("connection to client lost")
}
