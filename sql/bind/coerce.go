package bind

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/overload"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func null(t *types.Type) *plan.Expr { return plan.Const(t, vector.Null) }

func integer(t *types.Type, n int64) *plan.Expr { return plan.Const(t, vector.IntDatum(n)) }

func relabel(e *plan.Expr, t *types.Type) *plan.Expr { return plan.Call(nil, t, e) }

func withTypmod(e *plan.Expr, typmod int32) *plan.Expr {
	if e.Typmod == typmod {
		return e
	}
	return e.With(func(c *plan.Expr) { c.Typmod = typmod })
}

func isRowConstructor(e *plan.Expr) bool { return e.Func == syntax.Row }

// convert returns e as a value of a type and typmod, or nil if the context allows no such conversion.
func (b *binder) convert(e *plan.Expr, to *types.Type, typmod int32, context builtin.CastContext) *plan.Expr {
	from := e.Type
	switch {
	case to == types.Any:
		resolved := b.resolveUnknown(e)
		if b.reading != nil {
			delete(b.reading.Typed, e) // Its place asks for no type, so it is printed with none.
		}
		return resolved
	case types.Same(from, to):
		return b.fit(e, typmod, context)
	case to.Base != nil:
		domain := b.Path.Object(to.OID).(*catalog.Type)
		if e = b.convert(e, b.Path.Type(domain.Base), domain.Typmod, context); e == nil {
			return nil
		}
		return b.checkDomain(e, to)
	case from == types.Unknown:
		return b.fit(b.typeUnknown(e, to, typmod), typmod, context)
	case from.IsRow() && types.Same(to, types.Record), from.IsArray() && from.Elem.IsRow() && types.Same(to, types.Record.Array):
		return b.underlying(e)
	case types.Same(from, types.Record) && to.IsRow():
		return b.convertRow(e, to, context)
	}
	e = b.underlying(e)
	switch method, cast := b.types.Conversion(from, to, context); method {
	case overload.Impossible:
		return nil
	case overload.Relabel:
		if !types.Same(e.Type, to) {
			e = relabel(e, to)
		}
	case overload.ByFunction:
		if e = plan.Call(cast, to, e); len(cast.Args) == 2 {
			e.Args = append(e.Args, integer(types.Int4, int64(typmod)))
		}
	case overload.ByElement:
		return withTypmod(b.mapArray(e, to, func(element *plan.Expr) *plan.Expr {
			return b.convert(element, to.Elem, typmod, context)
		}), typmod)
	case overload.ThroughText:
		e = b.checkInput(plan.Call(syntax.ThroughText, to, e))
	}
	return b.fit(e, typmod, context)
}

// coerce is an implicit conversion that overload resolution has already found possible.
func (b *binder) coerce(e *plan.Expr, to *types.Type) *plan.Expr {
	if types.Same(e.Type, to) {
		return e
	}
	converted := b.convert(e, to, types.NoTypmod, builtin.Implicit)
	if converted == nil {
		failAt(e.Offset, pgerror.CannotCoerce, "could not convert type %s to %s", e.Type, to)
	}
	if b.reading != nil && e.Type != types.Unknown {
		b.reading.Converted[e] = converted.Type
	}
	return converted
}

func (b *binder) cast(e *plan.Expr, to *types.Type, typmod int32, offset int32) *plan.Expr {
	converted := b.convert(e, to, typmod, builtin.Explicit)
	if converted == nil {
		failAt(offset, pgerror.CannotCoerce, "cannot cast type %s to %s", e.Type, to)
	}
	return converted
}

// require converts the argument of a construct that takes one type.
func (b *binder) require(e *plan.Expr, to *types.Type, construct string) *plan.Expr {
	converted := b.convert(e, to, types.NoTypmod, builtin.Assignment)
	if converted == nil {
		failAt(e.Offset, pgerror.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, to, e.Type)
	}
	if returnsSet(e) {
		failAt(e.Offset, pgerror.DatatypeMismatch, "argument of %s must not return a set", construct)
	}
	return converted
}

// underlying returns a domain's value as one of the type beneath.
func (b *binder) underlying(e *plan.Expr) *plan.Expr {
	if e.Type.Base == nil {
		return e
	}
	_, typmod := BaseType(b.Path.Catalog, e.Type, e.Typmod)
	return withTypmod(relabel(e, e.Type.Base), typmod)
}

// BaseType returns the type and typmod beneath a domain, and those given for any other type.
func BaseType(c *catalog.Catalog, t *types.Type, typmod int32) (*types.Type, int32) {
	for t.Base != nil {
		domain := c.Object(t.OID).(*catalog.Type)
		t, typmod = c.Type(domain.Base), domain.Typmod
	}
	return t, typmod
}

func (b *binder) fit(e *plan.Expr, typmod int32, context builtin.CastContext) *plan.Expr {
	switch {
	case typmod == e.Typmod:
		return e
	case typmod < 0 && e.Op == plan.OpColumn:
		return relabel(e, e.Type)
	case typmod >= 0 && e.Type.Modifier != nil:
		e = plan.Call(syntax.Fit(typmod, context == builtin.Explicit), e.Type, e)
	}
	return withTypmod(e, typmod)
}

func (b *binder) resolveUnknown(e *plan.Expr) *plan.Expr {
	if e.Type != types.Unknown {
		return e
	}
	return b.typeUnknown(e, types.Text, types.NoTypmod)
}

// typeUnknown gives a literal or a parameter its type.
func (b *binder) typeUnknown(e *plan.Expr, to *types.Type, typmod int32) *plan.Expr {
	typed := e.With(func(c *plan.Expr) { c.Type = to })
	if b.reading != nil && e.Op == plan.OpConst {
		b.reading.Typed[e] = typed
	}
	switch {
	case e.Op == plan.OpParam:
		if known := b.query.Params[e.Param]; known != types.Unknown && !types.Same(known, to) {
			fail(pgerror.New(pgerror.AmbiguousParameter, "inconsistent types deduced for parameter $%d", e.Param+1).
				WithDetail("%s versus %s", known, to).At(e.Offset))
		}
		b.query.Params[e.Param] = to
	case e.Op != plan.OpConst:
		typed = plan.Call(syntax.ThroughText, to, e)
	case e.Value.Null:
		return typed
	case to == types.Interval && typmod >= 0:
		// Here alone the typmod changes what the text means, so the plan cannot read another in its place.
		e.Pin()
		value, err := types.ParseInterval(b.Values, e.Value.Str, typmod)
		typed.Value, typed.Literal = mustAt(e.Offset, value, err), nil
	case to == types.RegClass:
		typed.Value = b.relationConstant(e)
	default:
		value, err := to.Parse(b.Values, e.Value.Str)
		typed.Value = mustAt(e.Offset, value, err)
		b.query.Transient = b.query.Transient || e.Literal == nil && b.frozen == nil && mayReadClock(to)
	}
	return b.checkInput(typed)
}

// mayReadClock reports whether text such as 'now' can be part of a value of type t.
func mayReadClock(t *types.Type) bool {
	return t.Category == types.DateTimeCategory || t.IsRow() || t.Elem != nil && mayReadClock(t.Elem)
}

// relationConstant reads a regclass literal, which stored text depends on as on any relation that it names.
func (b *binder) relationConstant(e *plan.Expr) vector.Datum {
	if b.frozen != nil {
		if oid, ok := b.frozen.Relations[e.Value.Str]; ok {
			return vector.IntDatum(int64(oid))
		}
	}
	value, err := types.RegClass.Parse(b.Values, e.Value.Str)
	if mustAt(e.Offset, value, err); b.recording != nil {
		record(&b.recording.Relations, e.Value.Str, catalog.OID(value.Int))
	}
	return value
}

// checkInput applies the constraints of the domains within a value that was read from text.
func (b *binder) checkInput(e *plan.Expr) *plan.Expr {
	switch t := e.Type; {
	case !holdsDomain(t):
		return e
	case t.Base != nil:
		domain := b.Path.Object(t.OID).(*catalog.Type)
		return b.checkDomain(b.checkInput(relabel(e, b.Path.Type(domain.Base))), t)
	case t.IsArray():
		return b.mapArray(e, t, b.checkInput)
	default:
		return b.mapRow(e, t, func(_ int, field *plan.Expr) *plan.Expr { return b.checkInput(field) })
	}
}

func holdsDomain(t *types.Type) bool {
	return t.Base != nil || t.IsArray() && holdsDomain(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return holdsDomain(f.Type) })
}

// checkDomain makes a value of the type directly beneath a domain one of the domain.
func (b *binder) checkDomain(e *plan.Expr, t *types.Type) *plan.Expr {
	domain := b.Path.Object(t.OID).(*catalog.Type)
	if !domain.NotNull && len(domain.Checks) == 0 {
		return relabel(e, t)
	}
	return b.let(e, func(value *plan.Expr) *plan.Expr {
		var arms []*plan.Expr
		if domain.NotNull {
			err := pgerror.New(pgerror.NotNullViolation, "domain %s does not allow null values", t)
			arms = append(arms, plan.IsNull(value), plan.Call(syntax.Raise(err), t))
		}
		for _, check := range domain.Checks {
			err := pgerror.New(pgerror.CheckViolation, `value for domain %s violates check constraint "%s"`, t, check.Name)
			b.within(check.Expr, func() {
				b.scope.sources = []*source{valueSource(value)}
				arms = append(arms, plan.Not(b.condition(plain("CHECK"), must(parse.Expr(check.Expr.SQL)))))
			})
			arms = append(arms, plan.Call(syntax.Raise(err.WithConstraint(check.Name)), t))
		}
		return plan.New(plan.OpCase, t, append(arms, relabel(value, t))...)
	})
}

// valueSource offers the VALUE of a domain's constraint.
func valueSource(value *plan.Expr) *source {
	return &source{columns: []sourceColumn{{name: "value", value: value}}}
}

// let evaluates e once, however often body uses it.
func (b *binder) let(e *plan.Expr, body func(value *plan.Expr) *plan.Expr) *plan.Expr {
	if isCheap(e) {
		return body(e)
	}
	id := b.columns.For("", e)
	result := body(b.columns.Ref(id))
	let := withTypmod(plan.New(plan.OpLet, result.Type, e, result), result.Typmod)
	let.Column = id
	return let
}

// isCheap reports whether e may as well be evaluated at each use, which leaves it in the optimizer's sight.
func isCheap(e *plan.Expr) bool {
	const fewNodes = 8
	nodes := 0
	return !e.Contains(func(x *plan.Expr) bool {
		nodes++
		return nodes > fewNodes || x.Subquery != nil || x.Op >= plan.OpAny ||
			x.Func != nil && (x.Func.Volatility == builtin.Volatile || x.Func.Set != nil)
	})
}

// letEach is let for a value that may be a row constructor, whose fields stay in sight.
func (b *binder) letEach(e *plan.Expr, body func(value *plan.Expr) *plan.Expr) *plan.Expr {
	if !isRowConstructor(e) {
		return b.let(e, body)
	}
	row := e.With(func(c *plan.Expr) { c.Args = slices.Clone(e.Args) })
	var from func(i int) *plan.Expr
	from = func(i int) *plan.Expr {
		if i == len(row.Args) {
			return body(row)
		}
		return b.letEach(row.Args[i], func(field *plan.Expr) *plan.Expr {
			row.Args[i] = field
			return from(i + 1)
		})
	}
	return from(0)
}

func (b *binder) mapArray(e *plan.Expr, to *types.Type, each func(element *plan.Expr) *plan.Expr) *plan.Expr {
	id := b.columns.Add(plan.Column{Type: e.Type.Elem, Typmod: types.NoTypmod})
	mapped := plan.New(plan.OpMap, to, e, each(b.columns.Ref(id)))
	mapped.Column = id
	return mapped
}

// mapRow builds a row of another type from the fields of e. A NULL row stays NULL.
func (b *binder) mapRow(e *plan.Expr, to *types.Type, each func(i int, field *plan.Expr) *plan.Expr) *plan.Expr {
	build := func(row *plan.Expr) *plan.Expr {
		fields := make([]*plan.Expr, len(to.Fields))
		for i := range fields {
			fields[i] = each(i, field(row, i))
		}
		return plan.Call(syntax.Row, to, fields...)
	}
	if isRowConstructor(e) {
		return build(e)
	}
	return b.let(e, func(row *plan.Expr) *plan.Expr {
		return plan.New(plan.OpCase, to, plan.IsNull(row), null(to), build(row))
	})
}

func (b *binder) convertRow(e *plan.Expr, to *types.Type, context builtin.CastContext) *plan.Expr {
	refusal := pgerror.New(pgerror.CannotCoerce, "cannot cast type record to %s", to).At(e.Offset)
	switch have := len(e.Type.Fields); {
	case have == 0 && !isRowConstructor(e):
		fail(refusal)
	case have < len(to.Fields):
		fail(refusal.WithDetail("Input has too few columns."))
	case have > len(to.Fields):
		fail(refusal.WithDetail("Input has too many columns."))
	}
	return b.mapRow(e, to, func(i int, field *plan.Expr) *plan.Expr {
		converted := b.convert(field, to.Fields[i].Type, to.Fields[i].Typmod, context)
		if converted == nil {
			fail(refusal.WithDetail("Cannot cast type %s to %s in column %d.", field.Type, to.Fields[i].Type, i+1))
		}
		return converted
	})
}

func typesOf(exprs []*plan.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

// commonType picks the type and typmod that a construct gives to several values.
func (b *binder) commonType(exprs []*plan.Expr, construct string) (*types.Type, int32) {
	common, mismatch := b.types.CommonType(typesOf(exprs))
	if mismatch >= 0 {
		e := exprs[mismatch]
		failAt(e.Offset, pgerror.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, e.Type.Underlying())
	}
	typmod := exprs[0].Typmod
	for _, e := range exprs {
		if !b.types.CanConvert(e.Type, common, builtin.Implicit) {
			failAt(e.Offset, pgerror.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type, common)
		}
		if !types.Same(e.Type, common) || e.Typmod != typmod {
			typmod = types.NoTypmod
		}
		if e.Type != types.Unknown && !sameShape(e.Type, common) {
			common = types.ByOID(common.OID) // Rows of several shapes: each value tells its own.
		}
	}
	return common, typmod
}

func sameShape(a, b *types.Type) bool {
	switch {
	case types.Same(a, types.Record.Array) && types.Same(a, b):
		return sameShape(a.Elem, b.Elem)
	case types.Same(a, types.Record) && types.Same(a, b):
		return slices.EqualFunc(a.Fields, b.Fields, func(x, y types.Field) bool { return types.Same(x.Type, y.Type) && sameShape(x.Type, y.Type) })
	}
	return true
}

// unify converts expressions, in place, to their common type.
func (b *binder) unify(exprs []*plan.Expr, construct string) (*types.Type, int32) {
	common, typmod := b.commonType(exprs, construct)
	for i, e := range exprs {
		exprs[i] = b.coerce(e, common)
	}
	return common, typmod
}
