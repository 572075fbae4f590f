package types

import (
	"cmp"
	"math"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// A range is held as the flags of its binary form, and then each finite bound.
const (
	rangeEmpty = 1 << iota
	rangeLowerInclusive
	rangeUpperInclusive
	rangeLowerInfinite
	rangeUpperInfinite
)

// The ranges over discrete types, whose values are kept in the form [a,b).
const int4RangeOID, int8RangeOID, dateRangeOID OID = 3904, 3926, 3912

// The range types.
var (
	Int4Range = declare(newRangeType(int4RangeOID, 3905, "int4range", Int4))
	Int8Range = declare(newRangeType(int8RangeOID, 3927, "int8range", Int8))
	NumRange  = declare(newRangeType(3906, 3907, "numrange", Numeric))
	TSRange   = declare(newRangeType(3908, 3909, "tsrange", Timestamp))
	TSTZRange = declare(newRangeType(3910, 3911, "tstzrange", TimestampTZ))
	DateRange = declare(newRangeType(dateRangeOID, 3913, "daterange", Date))
)

// NewRange returns a type of continuous ranges over an ordered type.
func NewRange(oid, arrayOID OID, name string, subtype *Type) *Type {
	return withArray(newRangeType(oid, arrayOID, name, subtype))
}

func newRangeType(oid, arrayOID OID, name string, subtype *Type) *Type {
	t := &Type{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: name, Category: RangeCategory, Len: -1, Logical: vector.Binary, Elem: subtype}
	t.Parse, t.Format, t.Receive, t.Send, t.SortKey = t.parseRange, t.formatRange, t.receiveRange, t.sendRange, t.rangeSortKey
	return t
}

// A RangeValue is a decoded range. The bounds of an empty one mean nothing.
type RangeValue struct {
	Empty        bool
	Lower, Upper Bound
}

// A Bound is one end of a range. It is infinite if its value is NULL.
type Bound struct {
	Value     Datum
	Inclusive bool
	IsUpper   bool
}

// NewRangeValue returns the range between two values, each included or not.
func NewRangeValue(lower, upper Datum, lowerInclusive, upperInclusive bool) RangeValue {
	return RangeValue{Lower: Bound{Value: lower, Inclusive: lowerInclusive}, Upper: Bound{Value: upper, Inclusive: upperInclusive, IsUpper: true}}
}

// Opposite returns the bound that starts where b ends, or ends where b starts.
func (b Bound) Opposite() Bound {
	return Bound{Value: b.Value, Inclusive: !b.Inclusive, IsUpper: !b.IsUpper}
}

// infinity is -1 for a bound below all values, 1 for one above, and otherwise 0.
func (b *Bound) infinity() int {
	switch {
	case !b.Value.Null:
		return 0
	case b.IsUpper:
		return 1
	}
	return -1
}

// nudge is 1 for a finite bound just above its value, -1 for one just below, and 0 for one on it.
func (b *Bound) nudge() int {
	switch {
	case b.Inclusive:
		return 0
	case b.IsUpper:
		return -1
	}
	return 1
}

// CompareBounds orders two bounds of the range type t, each of either end, by the outermost points that they include.
func (t *Type) CompareBounds(a, b Bound) int {
	if a.Value.Null || b.Value.Null {
		return cmp.Compare(a.infinity(), b.infinity())
	}
	return cmp.Or(t.Elem.Compare(a.Value, b.Value), cmp.Compare(a.nudge(), b.nudge()))
}

// DecodeRange decodes a value of the range type t.
func (t *Type) DecodeRange(d Datum) RangeValue {
	src := d.Str[1:]
	return rangeOfFlags(d.Str[0], func() (value Datum) {
		value, src = codec.ReadValue(src, t.Elem.Kind())
		return value
	})
}

// rangeOfFlags calls next for each finite bound.
func rangeOfFlags(flags byte, next func() Datum) RangeValue {
	r := NewRangeValue(vector.Null, vector.Null, flags&rangeLowerInclusive != 0, flags&rangeUpperInclusive != 0)
	r.Empty = flags&rangeEmpty != 0
	if flags&(rangeEmpty|rangeLowerInfinite) == 0 {
		r.Lower.Value = next()
	}
	if flags&(rangeEmpty|rangeUpperInfinite) == 0 {
		r.Upper.Value = next()
	}
	return r
}

// EncodeRange returns r as a value of the range type t, in its canonical form.
func (t *Type) EncodeRange(r RangeValue) (Datum, error) {
	if err := t.canonicalize(&r); err != nil {
		return Datum{}, err
	}
	if r.Empty {
		return Datum{Str: string(rune(rangeEmpty))}, nil
	}
	dst := make([]byte, 1, 24)
	for end, b := range [...]Bound{r.Lower, r.Upper} {
		if b.Value.Null {
			dst[0] |= rangeLowerInfinite << end
			continue
		}
		if b.Inclusive {
			dst[0] |= rangeLowerInclusive << end
		}
		dst = codec.AppendValue(dst, t.Elem.Kind(), b.Value)
	}
	return Datum{Str: codec.String(dst)}, nil
}

func (t *Type) canonicalize(r *RangeValue) error {
	if r.Empty {
		return nil
	}
	if !r.Lower.Value.Null && !r.Upper.Value.Null && t.Elem.Compare(r.Lower.Value, r.Upper.Value) > 0 {
		return pgerror.New(pgerror.DataException, "range lower bound must be less than or equal to range upper bound")
	}
	if t.CompareBounds(r.Lower, r.Upper) <= 0 {
		if err := cmp.Or(t.stepBound(&r.Lower), t.stepBound(&r.Upper)); err != nil {
			return err
		}
	}
	r.Empty = t.CompareBounds(r.Lower, r.Upper) > 0
	return nil
}

// stepBound turns "(a" into "[a+1" and "b]" into "b+1)", if t is discrete.
func (t *Type) stepBound(b *Bound) error {
	const lastDate = 2145031948 // 5874897-12-31
	if b.Value.Null || b.Inclusive != b.IsUpper {
		return nil
	}
	switch v := b.Value.Int; t.OID {
	case int4RangeOID, int8RangeOID:
		if v == math.MaxInt64 || v == math.MaxInt32 && t.OID == int4RangeOID {
			return pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", t.Elem)
		}
	case dateRangeOID:
		if v == math.MinInt32 || v == math.MaxInt32 { // An infinity has no next day.
			return nil
		}
		if v == lastDate {
			return pgerror.New(pgerror.DatetimeFieldOverflow, "date out of range")
		}
	default:
		return nil
	}
	b.Value.Int++
	b.Inclusive = !b.Inclusive
	return nil
}

// rangeSortKey puts the empty range first, and orders the others by their lower bounds and then their upper ones.
func (t *Type) rangeSortKey(v string) string {
	r := t.DecodeRange(Datum{Str: v})
	if r.Empty {
		return ""
	}
	key := make([]byte, 0, 24)
	for _, b := range [...]Bound{r.Lower, r.Upper} {
		key = codec.AppendOrderedKey(key, t.Elem.Kind(), t.Elem.Comparable(b.Value), codec.Order{NullsFirst: !b.IsUpper})
		key = append(key, byte(1+b.nudge()))
	}
	return codec.String(key)
}

var rangeQuoting = newQuoting("()[],", true)

func (t *Type) formatRange(env *Env, dst []byte, d Datum) []byte {
	r := t.DecodeRange(d)
	if r.Empty {
		return append(dst, "empty"...)
	}
	dst = t.formatBound(env, append(dst, "(["[vector.BoolInt(r.Lower.Inclusive)]), r.Lower)
	dst = t.formatBound(env, append(dst, ','), r.Upper)
	return append(dst, ")]"[vector.BoolInt(r.Upper.Inclusive)])
}

func (t *Type) formatBound(env *Env, dst []byte, b Bound) []byte {
	if b.Value.Null {
		return dst
	}
	return rangeQuoting.quote(t.Elem.Format(env, dst, b.Value), len(dst), false)
}

func (t *Type) parseRange(env *Env, s string) (_ Datum, err error) {
	r, fault := cutRange(strings.TrimLeft(s, literalSpace))
	if fault != "" {
		return Datum{}, pgerror.New(pgerror.InvalidTextRepresentation, `malformed range literal: "%s"`, s).WithDetail("%s", fault)
	}
	for _, b := range [...]*Bound{&r.Lower, &r.Upper} {
		if r.Empty || b.Value.Null {
			continue
		}
		if b.Value, err = t.Elem.Parse(env, b.Value.Str); err != nil {
			return Datum{}, err
		}
	}
	return t.EncodeRange(r)
}

// cutRange returns a range whose bounds are still text, or else what is wrong with s.
func cutRange(s string) (r RangeValue, fault string) {
	const empty, truncated = "empty", "Unexpected end of input."
	if len(s) >= len(empty) && strings.EqualFold(s[:len(empty)], empty) {
		if strings.TrimLeft(s[len(empty):], literalSpace) != "" {
			return r, `Junk after "empty" key word.`
		}
		return RangeValue{Empty: true}, ""
	}
	if s == "" || s[0] != '[' && s[0] != '(' {
		return r, "Missing left parenthesis or bracket."
	}
	endsBound := func(c byte) bool { return c == ',' || c == ')' || c == ']' }
	lower, rest := cutMember(s[1:], endsBound)
	switch {
	case rest == "":
		return r, truncated
	case rest[0] != ',':
		return r, "Missing comma after lower bound."
	}
	upper, rest := cutMember(rest[1:], endsBound)
	switch {
	case rest == "":
		return r, truncated
	case rest[0] == ',':
		return r, "Too many commas."
	case strings.TrimLeft(rest[1:], literalSpace) != "":
		return r, "Junk after right parenthesis or bracket."
	}
	return NewRangeValue(lower, upper, s[0] == '[', rest[0] == ']'), ""
}

func (t *Type) sendRange(env *Env, dst []byte, d Datum) []byte {
	r := t.DecodeRange(d)
	dst = append(dst, d.Str[0])
	for _, value := range [...]Datum{r.Lower.Value, r.Upper.Value} {
		if !value.Null {
			dst = t.Elem.SendSized(env, dst, value)
		}
	}
	return dst
}

func (t *Type) receiveRange(env *Env, src string) (Datum, error) {
	if src == "" {
		return Datum{}, ErrBinaryFormat
	}
	in := memberReader{src: src[1:]}
	r := rangeOfFlags(src[0], func() Datum { return in.value(env, t.Elem) })
	if err := in.finish(); err != nil {
		return Datum{}, err
	}
	return t.EncodeRange(r)
}
