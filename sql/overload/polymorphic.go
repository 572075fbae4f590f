package overload

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A Binding is what the pseudo-types stand for in one call.
type Binding struct {
	element, array, span *types.Type // Of the anyelement family.
	compatible           *types.Type
}

// Bind matches arguments to the pseudo-types among their parameters, and reports whether they agree with each other.
func (r Resolver) Bind(params, args []*types.Type) (b Binding, consistent bool) {
	var compatible []*types.Type
	consistent = true
	agree := func(slot **types.Type, t *types.Type) {
		if *slot == nil {
			*slot = t
		}
		consistent = consistent && types.Same(*slot, t)
	}
	for i, param := range params {
		arg := args[i]
		if arg == types.Unknown {
			continue
		}
		switch base := arg.Underlying(); param {
		case types.AnyElement, types.AnyNonArray, types.AnyEnum:
			agree(&b.element, arg)
		case types.AnyArray:
			if !base.IsArray() {
				return b, false
			}
			agree(&b.array, base)
			agree(&b.element, base.Elem)
		case types.AnyRange:
			if base.Category != types.RangeCategory {
				return b, false
			}
			agree(&b.span, base)
			agree(&b.element, base.Elem)
		case types.AnyCompatible, types.AnyCompatibleNonArray:
			compatible = append(compatible, arg)
		case types.AnyCompatibleArray:
			if !base.IsArray() {
				return b, false
			}
			compatible = append(compatible, base.Elem)
		}
	}
	b.compatible = types.Text
	if compatible != nil {
		var mismatch int
		b.compatible, mismatch = r.CommonType(compatible)
		for _, t := range compatible {
			consistent = consistent && mismatch < 0 && r.CanConvert(t, b.compatible, builtin.Implicit)
		}
	}
	for _, param := range params {
		switch param {
		case types.AnyNonArray:
			consistent = consistent && (b.element == nil || !b.element.IsArray())
		case types.AnyEnum:
			consistent = consistent && b.element != nil && b.element.Category == types.EnumCategory && b.element.Base == nil
		case types.AnyCompatibleNonArray:
			consistent = consistent && !b.compatible.IsArray()
		}
	}
	return b, consistent
}

// Resolve returns the type that t stands for. A type that is not polymorphic stands for itself.
func (b Binding) Resolve(t *types.Type) (resolved *types.Type, err error) {
	switch t {
	case types.AnyElement, types.AnyNonArray, types.AnyEnum:
		resolved = b.element
	case types.AnyRange:
		resolved = b.span
	case types.AnyArray:
		if resolved = b.array; resolved == nil && b.element != nil {
			return ArrayOf(b.element)
		}
	case types.AnyCompatible, types.AnyCompatibleNonArray:
		resolved = b.compatible
	case types.AnyCompatibleArray:
		return ArrayOf(b.compatible)
	default:
		resolved = t
	}
	if resolved == nil {
		return nil, pgerror.New(pgerror.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	}
	return resolved, nil
}

// ArrayOf returns the array type of elem.
func ArrayOf(elem *types.Type) (*types.Type, error) {
	if elem.Array == nil {
		return nil, pgerror.New(pgerror.UndefinedObject, "could not find array type for data type %s", elem)
	}
	return elem.Array, nil
}
