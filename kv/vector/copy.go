package vector

import (
	"github.com/tarn/tarn/kv/decimal"
)

// resetLike gives v n rows in the coding of src.
func (v *Vector) resetLike(src *Vector, n int) {
	if !src.coded {
		v.Reset(n)
		return
	}
	v.restart(n, true)
	v.dict, v.scale = src.dict, src.scale
}

// Gather makes v the given rows of from. If the rows rise strictly, v may be from.
func (v *Vector) Gather(from *Vector, rows []int32) {
	src := *from
	v.resetLike(&src, len(rows))
	switch {
	case src.Kind == Int || src.coded:
		gather(v.Ints, src.Ints, rows)
	case src.Kind == Float:
		gather(v.Floats, src.Floats, rows)
	case src.Kind == Bytes:
		gather(v.strs, src.strs, rows)
	default:
		gather(v.decs, src.decs, rows)
	}
	if src.HasNulls() {
		v.Nulls = Resize(v.Nulls, len(rows))
		gather(v.Nulls, src.Nulls, rows)
	}
	v.Const = src.Const
}

func gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// Scatter writes the rows of src to the given rows of v.
func (v *Vector) Scatter(src *Vector, rows []int32) {
	v.Flatten()
	switch v.Kind {
	case Int:
		scatter(v.Ints, src.Ints, rows)
	case Float:
		scatter(v.Floats, src.Floats, rows)
	case Bytes:
		scatter(v.strs, src.Strings(), rows)
	case Decimal:
		scatter(v.decs, src.Decimals(), rows)
	}
	if src.HasNulls() || v.HasNulls() {
		nulls := v.NullFlags()
		for i, row := range rows {
			nulls[row] = src.IsNull(i)
		}
	}
}

func scatter[T any](dst, src []T, rows []int32) {
	for i, row := range rows {
		dst[row] = src[i]
	}
}

// CopyRange makes v the rows [from, to) of src.
func (v *Vector) CopyRange(src *Vector, from, to int) {
	v.Reset(0)
	v.AppendRange(src, from, to)
}

// AppendRange adds the rows [from, to) of src, which it does not change. Codes survive while both sides agree on them.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	if from == to {
		return
	}
	at := v.extendLike(src, to-from)
	switch {
	case v.Kind == Int || v.coded:
		copy(v.Ints[at:], src.Ints[from:to])
	case v.Kind == Float:
		copy(v.Floats[at:], src.Floats[from:to])
	case src.encoded && v.Kind == Bytes:
		for i, code := range src.Ints[from:to] {
			if !src.IsNull(from + i) {
				v.strs[at+i] = src.dict.Values[code]
			}
		}
	case src.encoded:
		for i, coef := range src.Ints[from:to] {
			v.decs[at+i] = decimal.New(coef, src.scale)
		}
	case v.Kind == Bytes:
		copy(v.strs[at:], src.strs[from:to])
	default:
		copy(v.decs[at:], src.decs[from:to])
	}
	if src.HasNulls() {
		copy(v.NullFlags()[at:], src.Nulls[from:to])
	}
}

// AppendRows is AppendRange for any rows.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	at := v.extendLike(src, len(rows))
	switch {
	case v.Kind == Int || v.coded:
		gather(v.Ints[at:], src.Ints, rows)
	case v.Kind == Float:
		gather(v.Floats[at:], src.Floats, rows)
	case v.Kind == Bytes:
		gather(v.strs[at:], src.Strings(), rows)
	default:
		gather(v.decs[at:], src.Decimals(), rows)
	}
	if src.HasNulls() {
		gather(v.NullFlags()[at:], src.Nulls, rows)
	}
}

// extendLike adds n rows that can take the values of src as they are coded there, if it can, and returns the first.
func (v *Vector) extendLike(src *Vector, n int) (at int) {
	if at = v.rows; at == 0 {
		v.resetLike(src, 0)
	}
	if v.coded && (!src.coded || v.dict != src.dict || v.scale != src.scale) {
		v.Flatten()
	}
	v.extend(n)
	return at
}
