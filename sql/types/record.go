package types

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// A row is held as its fields, each one an element (see Elements) followed by a label: the OID of a built-in type with
// the same forms, or else 0 and the field's text. The labels let a row be printed and ordered where its shape is not
// known, as when a function returns record. So a value of any row type is also a value of Record.

const recordOID, recordArrayOID OID = 2249, 2287

// Record is the type of rows whose shape is not known. Its Fields are nil, unlike those of any other row type.
var Record = declare(newRowType(recordOID, recordArrayOID, "record", PseudoCategory, nil))

// NewRecord returns the type of rows whose shape is known but has no name.
func NewRecord(fields []Field) *Type {
	t := NewComposite(recordOID, recordArrayOID, "record", fields)
	t.Category = PseudoCategory
	return t
}

// NewComposite returns a named row type: that of a table, or one made by CREATE TYPE.
func NewComposite(oid, arrayOID OID, name string, fields []Field) *Type {
	return withArray(newRowType(oid, arrayOID, name, CompositeCategory, append([]Field{}, fields...)))
}

// withArray gives a type that is not built in its array type.
func withArray(t *Type) *Type {
	t.Array = NewArray(t)
	return t
}

func newRowType(oid, arrayOID OID, name string, category Category, fields []Field) *Type {
	t := &Type{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: name, Category: category, Len: -1, Logical: vector.Binary,
		Fields: fields, Unordered: slices.ContainsFunc(fields, func(f Field) bool { return f.Type.Unordered }),
	}
	t.Parse, t.Format, t.Receive, t.Send, t.SortKey = t.parseRow, t.formatRow, t.receiveRow, t.sendRow, t.rowSortKey
	return t
}

// IsRow reports whether t is a composite type or a record.
func (t *Type) IsRow() bool { return t.Category == CompositeCategory || t.OID == recordOID }

// EncodeRow returns the value of the row type t, whose shape must be known, that has these fields.
func (t *Type) EncodeRow(fields []Datum) Datum {
	dst := make([]byte, 0, sizeHint(fields)+2*len(fields))
	for i, d := range fields {
		field := t.Fields[i].Type
		label := field.label()
		dst = binary.AppendUvarint(AppendElement(dst, field.Kind(), d), uint64(label))
		if label == 0 && !d.Null {
			dst = codec.AppendString(dst, field.Text(DefaultEnv(), d))
		}
	}
	return Datum{Str: codec.String(dst)}
}

// label returns the OID of the built-in type that can print the values of t, or 0.
func (t *Type) label() OID {
	switch t = t.Underlying(); {
	case t.OID < firstUserOID:
		return t.OID
	case t.IsRow():
		return recordOID
	case t.IsArray():
		if elem := ByOID(t.Elem.label()); elem != nil {
			return elem.ArrayOID
		}
	}
	return 0
}

// A heldField is one field as a row holds it.
type heldField struct {
	value Datum
	kind  vector.Kind // Of a value that is not NULL.
	label OID
	text  string // Of a value without a label.
}

func cutField(src string) (f heldField, rest string) {
	elems := Elements(src)
	f.kind, f.value = vector.Kind(src[0]), elems.Next()
	label, rest := codec.ReadUvarint(string(elems))
	if f.label = OID(label); label == 0 && !f.value.Null {
		f.text, rest = codec.ReadString(rest)
	}
	return f, rest
}

// as returns the field as a value of t. It is NULL if the row was made when the field had another kind.
func (f *heldField) as(t *Type) Datum {
	if f.kind != t.Kind() {
		return vector.Null
	}
	return f.value
}

// byLabel returns the field as a value of a built-in type: text, if there is no better one.
func (f *heldField) byLabel() (*Type, Datum) {
	if t := ByOID(f.label); t != nil {
		return t, f.value
	}
	return ByName("text"), Datum{Null: f.value.Null, Str: f.text}
}

// EachField calls visit with the type and value of each field of d, a value of the row type t. Fields that t gained
// after d was made are NULL. If the shape of t is not known, the types are those that d itself names.
func (t *Type) EachField(d Datum, visit func(i int, field *Type, value Datum)) {
	for i, src := 0, d.Str; i < len(t.Fields) || t.Fields == nil && src != ""; i++ {
		f := heldField{value: vector.Null}
		if src != "" {
			f, src = cutField(src)
		}
		if t.Fields != nil {
			visit(i, t.Fields[i].Type, f.as(t.Fields[i].Type))
		} else {
			field, value := f.byLabel()
			visit(i, field, value)
		}
	}
}

// DecodeRow returns the fields of a value of the row type t. The caller owns the slice.
func (t *Type) DecodeRow(d Datum) []Datum {
	fields := make([]Datum, 0, len(t.Fields))
	t.EachField(d, func(_ int, _ *Type, value Datum) { fields = append(fields, value) })
	return fields
}

// RowField is DecodeRow(d)[i] for a row type of known shape, without allocating.
func (t *Type) RowField(d Datum, i int) Datum {
	for at, src := 0, d.Str; src != ""; at++ {
		var f heldField
		if f, src = cutField(src); at == i {
			return f.as(t.Fields[i].Type)
		}
	}
	return vector.Null
}

// ShapeOf returns t if its shape is known, and otherwise the record type that d names, with fields f1, f2 and so on.
func (t *Type) ShapeOf(d Datum) *Type {
	if t.Fields != nil {
		return t
	}
	var fields []Field
	t.EachField(d, func(i int, field *Type, _ Datum) {
		fields = append(fields, Field{Name: "f" + strconv.Itoa(i+1), Type: field, Typmod: NoTypmod})
	})
	return NewRecord(fields)
}

func (t *Type) rowSortKey(v string) string {
	key := make([]byte, 0, 2*len(v)+8)
	t.EachField(Datum{Str: v}, func(_ int, field *Type, value Datum) { key = field.appendMemberKey(key, value) })
	return codec.String(key)
}

var rowQuoting = newQuoting("(),", true)

func (t *Type) formatRow(env *Env, dst []byte, d Datum) []byte {
	dst = append(dst, '(')
	t.EachField(d, func(i int, field *Type, value Datum) {
		if i > 0 {
			dst = append(dst, ',')
		}
		if start := len(dst); !value.Null {
			dst = rowQuoting.quote(field.Format(env, dst, value), start, false)
		}
	})
	return append(dst, ')')
}

var errAnonymousInput = pgerror.New(pgerror.FeatureNotSupported, "input of anonymous composite types is not implemented")

func (t *Type) parseRow(env *Env, s string) (_ Datum, err error) {
	if t.Fields == nil {
		return Datum{}, errAnonymousInput
	}
	malformed := func(detail string) (Datum, error) {
		return Datum{}, pgerror.New(pgerror.InvalidTextRepresentation, `malformed record literal: "%s"`, s).WithDetail("%s", detail)
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(s, literalSpace), "(")
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	values := make([]Datum, len(t.Fields))
	for i, field := range t.Fields {
		if i > 0 {
			if rest, ok = strings.CutPrefix(rest, ","); !ok {
				return malformed("Too few columns.")
			}
		}
		if values[i], rest = cutMember(rest, func(c byte) bool { return c == ',' || c == ')' }); rest == "" {
			return malformed("Unexpected end of input.")
		}
		if values[i].Null {
			continue
		}
		if values[i], err = field.Type.Parse(env, values[i].Str); err != nil {
			return Datum{}, err
		}
	}
	if rest, ok = strings.CutPrefix(rest, ")"); !ok {
		return malformed("Too many columns.")
	}
	if strings.TrimLeft(rest, literalSpace) != "" {
		return malformed("Junk after right parenthesis.")
	}
	return t.fitRow(values)
}

// fitRow is EncodeRow after applying each field's modifier.
func (t *Type) fitRow(values []Datum) (_ Datum, err error) {
	for i, field := range t.Fields {
		if values[i].Null {
			continue
		}
		if values[i], err = field.Type.ApplyTypmod(values[i], field.Typmod); err != nil {
			return Datum{}, err
		}
	}
	return t.EncodeRow(values), nil
}

func (t *Type) sendRow(env *Env, dst []byte, d Datum) []byte {
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, 0)
	t.EachField(d, func(i int, field *Type, value Datum) {
		binary.BigEndian.PutUint32(dst[start:], uint32(i+1))
		dst = field.SendSized(env, binary.BigEndian.AppendUint32(dst, uint32(field.OID)), value)
	})
	return dst
}

func (t *Type) receiveRow(env *Env, src string) (Datum, error) {
	if t.Fields == nil {
		return Datum{}, errAnonymousInput
	}
	in := memberReader{src: src}
	if n := in.int32(); in.err == nil && int(n) != len(t.Fields) {
		return Datum{}, pgerror.New(pgerror.DatatypeMismatch, "wrong number of columns: %d, expected %d", n, len(t.Fields))
	}
	values := make([]Datum, len(t.Fields))
	for i, field := range t.Fields {
		if oid := OID(in.int32()); in.err == nil && field.Type.conflictsWith(oid) {
			return Datum{}, pgerror.New(pgerror.DatatypeMismatch,
				"binary data has type %d (%s) instead of expected %d (%s) in record column %d", oid, nameOfOID(oid), field.Type.OID, field.Type, i+1)
		}
		values[i] = in.value(env, field.Type)
	}
	if err := in.finish(); err != nil {
		return Datum{}, err
	}
	return t.fitRow(values)
}
