package pgwire

import (
	"io"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

func copyFormats(binary bool, columns int) (overall byte, each []uint16) {
	format := vector.BoolInt(binary)
	return byte(format), slices.Repeat([]uint16{uint16(format)}, columns)
}

// CopyIn asks the client for the data of a COPY FROM.
func (c *conn) CopyIn(binary bool, columns int) (io.Reader, error) {
	overall, each := copyFormats(binary, columns)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{conn: c}, c.flush()
}

type copyReader struct {
	conn *conn
	data []byte
	err  error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.data) == 0 && r.err == nil {
		switch kind, body, err := r.conn.receive(); {
		case err != nil:
			r.err = r.conn.lost()
		case kind == 'd':
			r.data = body
		case kind == 'c':
			r.err = io.EOF
		case kind == 'f':
			reason := fields{rest: string(body)}
			r.err = pgerror.New(pgerror.QueryCanceled, "COPY from stdin failed: %s", reason.text())
		case kind != 'H' && kind != 'S': // Drivers send these after any Execute, not knowing that it was a COPY.
			r.err = violation("unexpected message type 0x%02X during COPY from stdin", kind)
		}
	}
	n := copy(p, r.data)
	r.data = r.data[n:]
	return n, r.err
}

// CopyOut announces the data of a COPY TO.
func (c *conn) CopyOut(binary bool, columns int) (io.WriteCloser, error) {
	overall, each := copyFormats(binary, columns)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return copyWriter{&c.socket}, nil
}

type copyWriter struct{ socket *socket }

func (w copyWriter) Write(row []byte) (int, error) {
	w.socket.encoded((&pgproto3.CopyData{Data: row}).Encode(w.socket.out))
	return len(row), w.socket.flushIfFull()
}

func (w copyWriter) Close() error {
	w.socket.send(&pgproto3.CopyDone{})
	return nil
}
