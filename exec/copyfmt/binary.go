package copyfmt

import (
	"encoding/binary"
	"io"

	"github.com/tarn/tarn/kv/codec"
)

// The binary format starts with a signature, 32 bits of flags and the length of an extension. Each row is a count of
// fields, and each field a length and a value's binary form. A count of -1 ends the rows; a length of -1 is NULL.
const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	binaryTrailer   = "\xff\xff"
	withOIDsFlag    = 1 << 16 // This and all higher flags change the layout.
	truncatedRow    = "unexpected EOF in COPY data"
)

func (in *input) int32(ifShort string) (int32, error) {
	s, err := in.take(4, ifShort)
	if err != nil {
		return 0, err
	}
	return int32(binary.BigEndian.Uint32(codec.Bytes(s))), nil
}

func (r *Reader) readBinaryHeader() error {
	const unrecognized, missingLength = "COPY file signature not recognized", "invalid COPY file header (missing length)"
	if signature, err := r.take(len(binarySignature), unrecognized); err != nil {
		return err
	} else if signature != binarySignature {
		return badFormat(unrecognized)
	}
	switch flags, err := r.int32("invalid COPY file header (missing flags)"); {
	case err != nil:
		return err
	case flags&withOIDsFlag != 0:
		return badFormat("invalid COPY file header (WITH OIDS)")
	case uint32(flags) >= withOIDsFlag:
		return badFormat("unrecognized critical flags in COPY file header")
	}
	extension, err := r.int32(missingLength)
	if err != nil {
		return err
	}
	if extension < 0 {
		return badFormat(missingLength)
	}
	_, err = r.take(int(extension), "invalid COPY file header (wrong length)")
	return err
}

func (r *Reader) readBinaryRow() error {
	r.line++
	if err := r.readFieldCount(); err != nil {
		return r.locate(err, "")
	}
	for i := range r.columns {
		if err := r.readBinaryField(&r.columns[i]); err != nil {
			return r.locate(err, ", column "+r.columns[i].Name)
		}
	}
	r.lines = append(r.lines, r.line)
	return nil
}

// readFieldCount starts a row, or returns io.EOF. Some drivers send no trailer.
func (r *Reader) readFieldCount() error {
	head, err := r.peek(len(binaryTrailer) + 1)
	switch {
	case err != nil:
		return err
	case len(head) < 2 || head == binaryTrailer:
		return io.EOF
	case head[:2] == binaryTrailer:
		return badFormat("received copy data after EOF marker")
	}
	if count := int16(binary.BigEndian.Uint16(codec.Bytes(head))); int(count) != len(r.columns) {
		return badFormat("row field count is %d, expected %d", count, len(r.columns))
	}
	r.data = r.data[2:]
	return nil
}

func (r *Reader) readBinaryField(c *column) error {
	size, err := r.int32(truncatedRow)
	switch {
	case err != nil:
		return err
	case size == -1:
		c.out.SetNull(len(r.lines))
		return nil
	case size < 0:
		return badFormat("invalid field size")
	}
	src, err := r.take(int(size), truncatedRow)
	if err != nil {
		return err
	}
	return c.convert(r.env, len(r.lines), src, c.Type.Receive)
}
