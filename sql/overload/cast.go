// Package overload decides which conversions exist between types, and which overload a call means. It follows
// PostgreSQL's rules, as the chapter "Type Conversion" of its manual gives them.
//
// It works on types alone, and builds no expressions.
package overload

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/library"
	"github.com/tarn/tarn/sql/types"
)

// A Resolver answers for the declarations of one library.
type Resolver struct{ *library.Library }

// Method is how one type becomes another.
type Method uint8

// The methods of conversion.
const (
	Impossible Method = iota
	Relabel
	ByFunction
	ByElement // An array, element by element.
	ThroughText
)

// Conversion finds the way from one type to another in a context. It looks through domains on both sides.
func (r Resolver) Conversion(from, to *types.Type, context builtin.CastContext) (Method, *builtin.Func) {
	from, to = from.Underlying(), to.Underlying()
	if types.Same(from, to) {
		return Relabel, nil
	}
	if cast := r.Cast(from, to); cast != nil {
		switch {
		case cast.Cast > context:
			return Impossible, nil
		case cast.Scalar == nil:
			return Relabel, nil
		}
		return ByFunction, cast
	}
	if from.IsArray() && to.IsArray() && to == to.Elem.Array {
		if method, _ := r.Conversion(from.Elem, to.Elem, context); method != Impossible {
			return ByElement, nil
		}
	}
	if to.Category == types.StringCategory && context >= builtin.Assignment ||
		from.Category == types.StringCategory && (context == builtin.Explicit || to == types.RegClass) {
		return ThroughText, nil
	}
	return Impossible, nil
}

// CanConvert reports whether a value of one type may stand for another in a context.
func (r Resolver) CanConvert(from, to *types.Type, context builtin.CastContext) bool {
	switch {
	case from == types.Unknown || to == types.Any || to.IsPolymorphic():
		return true
	case from.IsRow() && to.IsRow() && (types.Same(from, types.Record) || types.Same(to, types.Record)):
		return true
	case types.Same(to, types.Record.Array) && from.IsArray() && from.Elem.IsRow():
		return true
	}
	method, _ := r.Conversion(from, to, context)
	return method != Impossible
}

// CommonType picks the type to which several values are converted, as in a CASE or a UNION. If two are of different
// categories it returns the best so far and the position of the one that does not match; otherwise that is -1.
func (r Resolver) CommonType(list []*types.Type) (common *types.Type, mismatch int) {
	common = list[0]
	identical := common != types.Unknown
	for _, t := range list[1:] {
		identical = identical && types.Same(t, common)
	}
	if identical {
		return common, -1
	}
	common = common.Underlying()
	for i, t := range list {
		switch t = t.Underlying(); {
		case t == types.Unknown || types.Same(t, common):
		case common == types.Unknown:
			common = t
		case t.Category != common.Category:
			return common, i
		case !common.Preferred && r.CanConvert(common, t, builtin.Implicit) && !r.CanConvert(t, common, builtin.Implicit):
			common = t
		}
	}
	if common == types.Unknown {
		return types.Text, -1
	}
	return common, -1
}
