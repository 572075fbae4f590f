package httpapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin/jsonfn"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// heldBytes of an answer are gathered before any are sent. Until then an error can still have its own status.
const heldBytes = 256 << 10

// An answer is a session's client for one request. It prints the result of the last statement.
type answer struct {
	response *echo.Response
	session  *exec.Session
	cancel   context.CancelFunc

	out []byte
	// keys holds `"name":` for each column, and is nil unless the result is rows.
	keys    [][]byte
	anyRows bool
	tag     exec.Tag
	notices notices
}

// Describe opens the list of rows.
func (a *answer) Describe(portal *exec.Portal) error {
	if portal.Followed {
		return nil
	}
	a.out, a.keys = append(a.out, '['), make([][]byte, len(portal.Columns))
	for i, column := range portal.Columns {
		a.keys[i] = append(jsontext.AppendQuoted(nil, column.Name), ':')
	}
	return nil
}

// Rows prints an object for each row, without its NULLs.
func (a *answer) Rows(portal *exec.Portal, batch *vector.Batch) error {
	if portal.Followed {
		return nil
	}
	env := a.session.Env()
	for row := range batch.Rows {
		if a.anyRows {
			a.out = append(a.out, ',')
		}
		a.out, a.anyRows = append(a.out, '{'), true
		start := len(a.out)
		for i, key := range a.keys {
			value := batch.Cols[i].Get(row)
			if value.Null {
				continue
			} else if len(a.out) > start {
				a.out = append(a.out, ',')
			}
			a.out = jsonfn.Append(env, append(a.out, key...), portal.Columns[i].Type, value)
		}
		if a.out = append(a.out, '}'); len(a.out) >= heldBytes && a.flush() != nil {
			return pgerror.New(pgerror.ProtocolViolation, "connection to client lost")
		}
	}
	return nil
}

// Complete keeps the tag, in case it is the last.
func (a *answer) Complete(tag exec.Tag) { a.tag = tag }

// Notice keeps a notice for the header.
func (a *answer) Notice(notice *pgerror.Error) { a.notices.add(notice.Message) }

// CopyIn refuses, since the body is the SQL.
func (a *answer) CopyIn(bool, int) (io.Reader, error) {
	return nil, pgerror.Unsupported("COPY FROM STDIN over HTTP")
}

// CopyOut refuses, since the answer is JSON.
func (a *answer) CopyOut(bool, int) (io.WriteCloser, error) {
	return nil, pgerror.Unsupported("COPY TO STDOUT over HTTP")
}

// Interrupt ends any wait to write, after a moment in which to say why.
func (a *answer) Interrupt() {
	a.cancel()
	_ = http.NewResponseController(a.response).SetWriteDeadline(time.Now().Add(time.Second)) // It may be closed already.
}

func (a *answer) flush() error {
	if !a.response.Committed {
		a.response.Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
		a.notices.send(a.response.Header(), noticesHeader)
	}
	_, err := a.response.Write(a.out)
	a.out = a.out[:0]
	return err
}

// finish ends the answer, or returns the error that is to be sent in its place.
func (a *answer) finish(err error) error {
	if err == nil && a.tag.Command == "" {
		err = pgerror.New(pgerror.SyntaxError, "the request holds no SQL statement")
	}
	if a.response.Committed {
		a.notices.send(a.response.Header(), http.TrailerPrefix+noticesHeader)
	}
	switch {
	case err != nil && a.response.Committed:
		a.abort(pgerror.From(err))
	case err != nil:
		a.notices.send(a.response.Header(), noticesHeader)
		return err
	case a.keys != nil:
		a.out = append(a.out, "]\n"...)
	default:
		a.out = append(appendOutcome(a.out, a.tag), '\n')
	}
	_ = a.flush() // The client can be told nothing more.
	return nil
}

// abort says why an answer that has begun cannot end, and breaks the connection.
func (a *answer) abort(failure *pgerror.Error) {
	a.out = fmt.Appendf(a.out, "\nERROR %s: %s\n", failure.Code, spell(failure))
	if a.flush() == nil {
		a.response.Flush()
	}
	panic(http.ErrAbortHandler)
}

// appendOutcome says what a statement that returns no rows has done.
func appendOutcome(out []byte, tag exec.Tag) []byte {
	switch {
	case tag.Table != "":
		return fmt.Appendf(out, `{"table":%s,"publish":[]}`, jsontext.Quote(tag.Table))
	case tag.Command == "UPDATE":
		return fmt.Appendf(out, `{"rows":%d,"updated":%[1]d,"deleted":0,"inserted":0}`, tag.Rows)
	case tag.Command == "DELETE":
		return fmt.Appendf(out, `{"rows":%d,"updated":0,"deleted":%[1]d,"inserted":0}`, tag.Rows)
	case tag.Command == "MERGE":
		return fmt.Appendf(out, `{"rows":%d,"updated":%d,"deleted":%d,"inserted":%d}`, tag.Rows, tag.Merged.Updated, tag.Merged.Deleted, tag.Merged.Inserted)
	case tag.Counts:
		return fmt.Appendf(out, `{"rows":%d}`, tag.Rows)
	}
	return fmt.Appendf(out, `{"command":%s}`, jsontext.Quote(tag.Command))
}
