package types

import (
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// The catalog's own arrays: one dimension that starts at 0, no NULLs, and blanks between the elements.
var (
	Int2Vector = declare(newVector(22, 1006, "int2vector", Int2))
	OidVector  = declare(newVector(30, 1013, "oidvector", Oid))
)

// VectorOf returns the value of t, Int2Vector or OidVector, that has these elements.
func (t *Type) VectorOf(elems []Datum) Datum {
	return t.EncodeArray(ArrayValue{Dims: []Dim{{Len: int32(len(elems))}}, Elems: elems})
}

func newVector(oid, arrayOID OID, name string, elem *Type) *Type {
	t := &Type{OID: oid, ArrayOID: arrayOID, Name: name, Category: ArrayCategory, Len: -1, Logical: vector.Binary, Elem: elem}
	t.Parse, t.Format, t.Receive, t.Send, t.SortKey = t.parseVector, t.formatVector, t.receiveVector, t.sendArray, t.arraySortKey
	return t
}

func (t *Type) parseVector(env *Env, s string) (Datum, error) {
	var elems []Datum
	for word := range strings.FieldsSeq(s) {
		if len(elems) == MaxArrayLen {
			return Datum{}, ErrArrayTooLarge
		}
		elem, err := t.Elem.Parse(env, word)
		if err != nil {
			return Datum{}, err
		}
		elems = append(elems, elem)
	}
	return t.VectorOf(elems), nil
}

func (t *Type) formatVector(env *Env, dst []byte, d Datum) []byte {
	for i, elem := range ArrayElements(d).All() {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = t.Elem.Format(env, dst, elem)
	}
	return dst
}

func (t *Type) receiveVector(env *Env, src string) (Datum, error) {
	d, err := t.receiveArray(env, src)
	if err != nil {
		return Datum{}, err
	}
	dims, elems := SplitArray(d, nil)
	if len(dims) > 1 || len(dims) == 1 && dims[0].Lower != 0 || elems.HasNull() {
		return Datum{}, pgerror.New(pgerror.InvalidBinaryRepresentation, "invalid %s data", t.Name)
	}
	return d, nil
}
