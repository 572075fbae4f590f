package pgwire

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// Describe sends the columns of a portal.
func (c *conn) Describe(portal *exec.Portal) error {
	if portal.Columns == nil {
		c.send(&pgproto3.NoData{})
		return nil
	}
	c.fields = c.fields[:0]
	for i := range portal.Columns {
		column := &portal.Columns[i]
		t, typmod := c.session.BaseType(column)
		c.fields = append(c.fields, pgproto3.FieldDescription{
			Name: codec.Bytes(column.Name), TableOID: uint32(column.Relation), TableAttributeNumber: uint16(column.Number),
			DataTypeOID: uint32(t.OID), DataTypeSize: t.Len, TypeModifier: typmod, Format: int16(vector.BoolInt(portal.Binary(i))),
		})
	}
	c.encoded((&pgproto3.RowDescription{Fields: c.fields}).Encode(c.out))
	return nil
}

// Rows prints values straight into the output.
func (c *conn) Rows(portal *exec.Portal, batch *vector.Batch) error {
	env := c.session.Env()
	for row := range batch.Rows {
		// The row joins the output only once it is whole, since printing a value can fail.
		out := binary.BigEndian.AppendUint16(append(c.out, 'D', 0, 0, 0, 0), uint16(len(portal.Columns)))
		for i := range portal.Columns {
			t, values := portal.Columns[i].Type, batch.Cols[i]
			if values.IsNull(row) || portal.Binary(i) {
				out = t.SendSized(env, out, values.Get(row))
				continue
			}
			start := len(out)
			out = t.FormatRow(env, append(out, 0, 0, 0, 0), values, row)
			binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start-4))
		}
		start := len(c.out) + 1
		if len(out)-start > maxMessageBytes {
			return pgerror.New(pgerror.ProgramLimitExceeded, "a row of the result is larger than 1 GB")
		}
		c.out = out
		c.end(start)
		if err := c.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// Complete sends a command tag.
func (c *conn) Complete(tag exec.Tag) {
	if tag.Command == "" {
		c.send(&pgproto3.EmptyQueryResponse{})
		return
	}
	start := c.begin('C')
	if c.out = append(c.out, tag.Command...); tag.Command == "INSERT" {
		c.out = append(c.out, " 0"...) // Once the OID of the row.
	}
	if tag.Counts {
		c.out = strconv.AppendInt(append(c.out, ' '), tag.Rows, 10)
	}
	c.out = append(c.out, 0)
	c.end(start)
}

// Notice sends a notice at once.
func (c *conn) Notice(notice *pgerror.Error) {
	c.send((*pgproto3.NoticeResponse)(response(notice)))
	_ = c.flush() // The next write or read finds the socket broken.
}

func (c *conn) sendError(err *pgerror.Error) {
	c.send(response(err))
	_ = c.flush() // As above.
}

// clean keeps users' text within a field, which a zero byte would end, and readable as UTF-8.
func clean(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD")
}

func response(e *pgerror.Error) *pgproto3.ErrorResponse {
	severity := cmp.Or(e.Severity, "ERROR")
	return &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: clean(e.Message), Detail: clean(e.Detail), Hint: clean(e.Hint), Position: int32(e.Position), Where: clean(e.Context),
		SchemaName: e.Schema, TableName: e.Table, ColumnName: e.Column, ConstraintName: e.Constraint, Routine: e.Routine,
	}
}
