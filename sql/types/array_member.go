package types

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file holds what arrays, rows and ranges share: the way a member stands in their text and binary forms.

// firstUserOID is above the OID of every built-in type.
const firstUserOID OID = 10000

// SendSized appends the binary form of d after its length, or the length -1 for NULL.
func (t *Type) SendSized(env *Env, dst []byte, d Datum) []byte {
	if dst = binary.BigEndian.AppendUint32(dst, math.MaxUint32); d.Null {
		return dst
	}
	start := len(dst)
	dst = t.Send(env, dst, d)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

// A memberReader takes a binary form apart. It keeps the first error, and reads zeros and NULLs from then on.
type memberReader struct {
	src string
	err error
}

func (r *memberReader) take(n int) (s string) {
	if r.err == nil && (n < 0 || n > len(r.src)) {
		r.err = pgerror.New(pgerror.InvalidBinaryRepresentation, "insufficient data left in message")
	}
	if r.err == nil {
		s, r.src = r.src[:n], r.src[n:]
	}
	return s
}

func (r *memberReader) int32() int32 {
	if s := r.take(4); r.err == nil {
		return int32(binary.BigEndian.Uint32(codec.Bytes(s)))
	}
	return 0
}

// value reads what SendSized wrote.
func (r *memberReader) value(env *Env, t *Type) Datum {
	d := vector.Null
	if size := r.int32(); size != -1 {
		if s := r.take(int(size)); r.err == nil {
			d, r.err = t.Receive(env, s)
		}
	}
	return d
}

func (r *memberReader) finish() error {
	if r.err == nil && r.src != "" {
		return ErrBinaryFormat
	}
	return r.err
}

// conflictsWith reports whether a binary value labelled with oid is surely not of type t. The OIDs of user types
// differ between databases, so they prove nothing.
func (t *Type) conflictsWith(oid OID) bool {
	return oid != t.OID && oid < firstUserOID && t.OID < firstUserOID
}

func nameOfOID(oid OID) string {
	if t := ByOID(oid); t != nil {
		return t.SQLName
	}
	return "???"
}

// A quoting says how a container's text form protects a member.
type quoting struct {
	special  [256]bool // The bytes that call for quotes.
	doubling bool      // A quote or a backslash is written twice, rather than after a backslash.
}

func newQuoting(delimiters string, doubling bool) *quoting {
	q := &quoting{doubling: doubling}
	for _, c := range []byte(delimiters + literalSpace + `"\`) {
		q.special[c] = true
	}
	return q
}

// literalSpace is the white space of a container's text form.
const literalSpace = " \t\n\r\v\f"

func isLiteralSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// quote puts dst[start:] in quotes, in place, if it needs them or if forced.
func (q *quoting) quote(dst []byte, start int, force bool) []byte {
	escapes := 0
	for _, c := range dst[start:] {
		if q.special[c] {
			force = true
			if c == '"' || c == '\\' {
				escapes++
			}
		}
	}
	end := len(dst)
	if !force && end > start {
		return dst
	}
	to := end + escapes + 2
	if escapes > 0 && to-start > MaxValueBytes {
		// Each level of nesting doubles the escapes, so a tiny value can ask for any amount of memory, and Format has
		// no other way to fail.
		panic(pgerror.New(pgerror.ProgramLimitExceeded, "out of memory").WithDetail("The text form of a value exceeds 1 GB."))
	}
	dst = slices.Grow(dst, to-end)[:to]
	to--
	dst[to] = '"'
	for _, c := range slices.Backward(dst[start:end]) {
		to--
		dst[to] = c
		if c == '"' || c == '\\' {
			to--
			if dst[to] = '\\'; q.doubling {
				dst[to] = c
			}
		}
	}
	dst[start] = '"'
	return dst
}

// cutMember reads a field of a row or a bound of a range, up to the first unquoted byte that ends reports. Nothing at
// all stands for NULL. The rest starts with that byte, and is empty if the text ran out first.
func cutMember(s string, ends func(byte) bool) (member Datum, rest string) {
	var text []byte
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case !quoted && ends(c):
			return Datum{Null: i == 0, Str: codec.String(text)}, s[i:]
		case i+1 < len(s) && (c == '\\' || quoted && c == '"' && s[i+1] == '"'):
			i++
			text = append(text, s[i])
		case c == '"':
			quoted = !quoted
		default:
			text = append(text, c)
		}
	}
	return vector.Null, ""
}

// ApplyTypmod fits d, which is not NULL, to the modifier as an assignment does.
func (t *Type) ApplyTypmod(d Datum, typmod int32) (Datum, error) {
	if typmod < 0 || t.Modifier == nil {
		return d, nil
	}
	return t.Modifier.Apply(d, typmod, false)
}
