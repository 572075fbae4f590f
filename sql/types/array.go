package types

import (
	"encoding/binary"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// NewArray returns the array type of elem, which has the OID elem.ArrayOID. It looks at the functions of elem only
// when its own are called, so elem may still be incomplete.
func NewArray(elem *Type) *Type {
	t := &Type{
		OID: elem.ArrayOID, Name: "_" + elem.Name, SQLName: elem.SQLName + "[]",
		Category: ArrayCategory, Len: -1, Logical: vector.Binary, Elem: elem, Unordered: elem.Unordered,
	}
	t.Parse, t.Format, t.Receive, t.Send = t.parseArray, t.formatArray, t.receiveArray, t.sendArray
	t.SortKey, t.Modifier = t.arraySortKey, t.arrayModifier()
	return t
}

// arrayModifier gives an array the modifier of its elements.
func (t *Type) arrayModifier() *Modifier {
	return &Modifier{
		Pack: func(args []int32) (int32, error) {
			if t.Elem.Modifier == nil {
				return 0, pgerror.New(pgerror.SyntaxError, `type modifier is not allowed for type "%s[]"`, t.Elem.Name)
			}
			return t.Elem.Modifier.Pack(args)
		},
		Name: func(typmod int32) string { return t.Elem.NameWith(typmod) + "[]" },
		Apply: func(d Datum, typmod int32, explicit bool) (Datum, error) {
			if t.Elem.Modifier == nil {
				return d, nil
			}
			return t.MapArray(d, func(elem Datum) (Datum, error) { return t.Elem.Modifier.Apply(elem, typmod, explicit) })
		},
	}
}

// arraySortKey orders arrays by their elements, with a prefix first, and only then by their shape.
func (t *Type) arraySortKey(v string) string {
	dims, elems := SplitArray(Datum{Str: v}, make([]Dim, 0, MaxArrayDims))
	key := make([]byte, 0, 2+len(elems)+8*(Cardinality(dims)+2*len(dims)))
	for _, elem := range elems.All() {
		key = t.Elem.appendMemberKey(key, elem)
	}
	key = append(key, codec.NullFirst, byte(len(dims))) // Below the first byte of any element's key.
	for _, dim := range dims {
		key = codec.AppendIntKey(key, int64(dim.Len))
	}
	for _, dim := range dims {
		key = codec.AppendIntKey(key, int64(dim.Lower))
	}
	return codec.String(key)
}

// appendMemberKey appends the key of an element or a field. Among those, NULL equals NULL and sorts last.
func (t *Type) appendMemberKey(key []byte, d Datum) []byte {
	return codec.AppendOrderedKey(key, t.Kind(), t.Comparable(d), codec.Order{})
}

func (t *Type) sendArray(env *Env, dst []byte, d Datum) []byte {
	dims, elems := SplitArray(d, make([]Dim, 0, MaxArrayDims))
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(dims)))
	dst = binary.BigEndian.AppendUint32(dst, 0)
	hasNulls := len(dst) - 1
	dst = binary.BigEndian.AppendUint32(dst, uint32(t.Elem.OID))
	for _, dim := range dims {
		dst = binary.BigEndian.AppendUint32(dst, uint32(dim.Len))
		dst = binary.BigEndian.AppendUint32(dst, uint32(dim.Lower))
	}
	for _, elem := range elems.All() {
		if dst = t.Elem.SendSized(env, dst, elem); elem.Null {
			dst[hasNulls] = 1
		}
	}
	return dst
}

func (t *Type) receiveArray(env *Env, src string) (Datum, error) {
	in := memberReader{src: src}
	ndims, flags, elemOID := in.int32(), in.int32(), OID(in.int32())
	switch {
	case in.err != nil:
		return Datum{}, in.err
	case ndims < 0:
		return Datum{}, pgerror.New(pgerror.InvalidBinaryRepresentation, "invalid number of dimensions: %d", ndims)
	case ndims > MaxArrayDims:
		return Datum{}, TooManyDims(int(ndims))
	case flags != 0 && flags != 1:
		return Datum{}, pgerror.New(pgerror.InvalidBinaryRepresentation, "invalid array flags")
	case t.Elem.conflictsWith(elemOID):
		return Datum{}, pgerror.New(pgerror.DatatypeMismatch,
			"binary data has array element type %d (%s) instead of expected %d (%s)", elemOID, nameOfOID(elemOID), t.Elem.OID, t.Elem)
	}
	dims := make([]Dim, ndims)
	for i := range dims {
		dims[i] = Dim{Len: in.int32(), Lower: in.int32()}
	}
	if err := CheckDims(dims); err != nil {
		return Datum{}, err
	}
	dst := startArray(dims, len(in.src)/2)
	for n := Cardinality(dims); n > 0 && in.err == nil; n-- {
		dst = AppendElement(dst, t.Elem.Kind(), in.value(env, t.Elem))
	}
	return Datum{Str: codec.String(dst)}, in.finish()
}
