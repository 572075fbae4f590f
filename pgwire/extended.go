package pgwire

import (
	"encoding/binary"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
)

// A fields reads the parts of a message. The messages of every statement are read with it, since pgproto3 would
// allocate for each part.
type fields struct {
	rest      string
	malformed bool
}

func (f *fields) take(n int) (part string) {
	if n < 0 || n > len(f.rest) {
		f.malformed, f.rest = true, ""
		return "\x00\x00\x00\x00"
	}
	part, f.rest = f.rest[:n], f.rest[n:]
	return part
}

func (f *fields) text() string {
	text := f.take(strings.IndexByte(f.rest, 0))
	f.take(1)
	return text
}

func (f *fields) count() int { return int(binary.BigEndian.Uint16(codec.Bytes(f.take(2)))) }

func (f *fields) int32() int { return int(int32(binary.BigEndian.Uint32(codec.Bytes(f.take(4))))) }

func (f *fields) formats(list []int16) []int16 {
	for range f.count() {
		list = append(list, int16(f.count()))
	}
	return list
}

func (f *fields) end() error {
	if f.malformed || f.rest != "" {
		return errMalformed
	}
	return nil
}

func (c *conn) parse(body []byte) error {
	f := fields{rest: string(body)}
	name, text := f.text(), f.text()
	oids := make([]uint32, f.count())
	for i := range oids {
		oids[i] = uint32(f.int32())
	}
	if err := f.end(); err != nil {
		return err
	}
	if err := c.session.Prepare(name, text, oids); err != nil {
		return err
	}
	c.send(&pgproto3.ParseComplete{})
	return nil
}

// A binding is a Bind message.
type binding struct {
	portal, statement         string
	argFormats, resultFormats []int16
	args                      []exec.Argument
}

func (b *binding) decode(body []byte) error {
	f := fields{rest: string(body)}
	b.portal, b.statement, b.argFormats, b.args = f.text(), f.text(), f.formats(b.argFormats[:0]), b.args[:0]
	for i := range f.count() {
		arg := exec.Argument{Binary: len(b.argFormats) > 0 && b.argFormats[min(i, len(b.argFormats)-1)] != 0}
		if length := f.int32(); length == -1 {
			arg.Null = true
		} else {
			arg.Data = f.take(length)
		}
		b.args = append(b.args, arg)
	}
	b.resultFormats = f.formats(b.resultFormats[:0])
	return f.end()
}

func (b *binding) check(statement *exec.Statement) error {
	switch {
	case len(b.argFormats) > 1 && len(b.argFormats) != len(b.args):
		return violation("bind message has %d parameter formats but %d parameters", len(b.argFormats), len(b.args))
	case len(b.args) != len(statement.Params):
		return violation(`bind message supplies %d parameters, but prepared statement "%s" requires %d`, len(b.args), b.statement, len(statement.Params))
	case len(b.resultFormats) > 1 && statement.Result != nil && len(b.resultFormats) != len(statement.Result):
		return violation("bind message has %d result formats but query has %d columns", len(b.resultFormats), len(statement.Result))
	}
	for _, formats := range [...][]int16{b.argFormats, b.resultFormats} {
		for _, format := range formats {
			if format != pgproto3.TextFormat && format != pgproto3.BinaryFormat {
				return pgerror.New(pgerror.InvalidParameterValue, "unsupported format code: %d", format)
			}
		}
	}
	return nil
}

func (c *conn) bind(body []byte) error {
	b := &c.binding
	if err := b.decode(body); err != nil {
		return err
	}
	statement, err := c.session.Statement(b.statement)
	if err == nil {
		err = b.check(statement)
	}
	if err == nil {
		err = c.session.Bind(b.portal, statement, b.args, b.resultFormats)
	}
	if clear(b.args); err == nil {
		c.send(&pgproto3.BindComplete{})
	}
	return err
}

// target reads a Describe or a Close. The name lasts only as long as the body.
func target(body []byte) (isPortal bool, name string, err error) {
	f := fields{rest: codec.String(body)}
	kind, name := f.take(1), f.text()
	if kind != "P" && kind != "S" {
		return false, "", errMalformed
	}
	return kind == "P", name, f.end()
}

func (c *conn) describe(body []byte) error {
	isPortal, name, err := target(body)
	if err != nil {
		return err
	}
	if isPortal {
		portal, err := c.session.Portal(name)
		if err != nil {
			return err
		}
		return c.Describe(portal)
	}
	statement, err := c.session.Statement(name)
	if err != nil {
		return err
	}
	var params pgproto3.ParameterDescription
	for _, t := range statement.Params {
		params.ParameterOIDs = append(params.ParameterOIDs, uint32(t.OID))
	}
	c.send(&params)
	return c.Describe(&exec.Portal{Columns: statement.Result})
}

func (c *conn) execute(body []byte) error {
	f := fields{rest: codec.String(body)}
	name, limit := f.text(), f.int32()
	if err := f.end(); err != nil {
		return err
	}
	portal, err := c.session.Portal(name)
	if err != nil {
		return err
	}
	suspended, err := c.session.Execute(portal, limit)
	if suspended {
		c.send(&pgproto3.PortalSuspended{})
	}
	if err != nil {
		return err
	}
	return c.flushIfFull()
}

func (c *conn) close(body []byte) error {
	switch isPortal, name, err := target(body); {
	case err != nil:
		return err
	case isPortal:
		c.session.ClosePortal(name)
	default:
		c.session.CloseStatement(name)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}
