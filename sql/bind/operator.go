package bind

import (
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/compare"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/overload"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func (b *binder) operatorExpr(n *pg.A_Expr) *plan.Expr {
	symbol, at := b.operatorName(n.Name, n.Location), n.Location
	if n.Lexpr == nil {
		return b.operator(symbol, at, b.expr(n.Rexpr))
	}
	left := b.expr(n.Lexpr)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(symbol, at, left, b.expr(n.Rexpr), n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL)
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return plan.Not(b.notDistinct(at, left, b.expr(n.Rexpr)))
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.notDistinct(at, left, b.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		equal := b.operator("=", at, left, b.expr(n.Rexpr))
		return b.let(equal.Args[0], func(value *plan.Expr) *plan.Expr {
			test := equal.With(func(c *plan.Expr) { c.Args = []*plan.Expr{value, equal.Args[1]} })
			return withTypmod(plan.New(plan.OpCase, value.Type, test, null(value.Type), value), value.Typmod)
		})
	case pg.A_Expr_Kind_AEXPR_IN:
		in := b.inList(at, left, b.exprs(n.Rexpr.GetList().Items))
		if symbol == "<>" {
			return plan.Not(in)
		}
		return in
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM:
		return b.between(n, left, n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM)
	case pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return plan.Not(b.between(n, left, n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM))
	}
	if link := n.Rexpr.GetSubLink(); link != nil && link.SubLinkType == pg.SubLinkType_EXPR_SUBLINK && n.Lexpr.GetRowExpr() != nil {
		return b.let(b.rowSubquery(link, len(left.Args)), func(row *plan.Expr) *plan.Expr {
			return b.compareRows(symbol, at, left.Args, fields(row))
		})
	}
	return b.binary(symbol, at, left, b.expr(n.Rexpr))
}

// operatorName returns the symbol of an operator, which OPERATOR() may qualify. All operators are in one schema.
func (b *binder) operatorName(parts []*pg.Node, at int32) string {
	name, err := QualifiedName(b.Path, parse.Strings(parts))
	if mustAt(at, name, err); name.Schema != "" && name.Schema != catalog.SystemSchemaName {
		mustAt(at, name, b.Path.CheckSchema(name))
		failAt(at, pgerror.UndefinedFunction, "operator does not exist: %s", name)
	}
	return name.Name
}

// areWrittenRows reports whether both are ROW(…), which compare field by field with SQL's logic of NULL. All other
// rows compare as values, in which NULL is equal to itself.
func areWrittenRows(left, right *plan.Expr) bool {
	written := func(e *plan.Expr) bool { return isRowConstructor(e) && types.Same(e.Type, types.Record) }
	return written(left) && written(right)
}

func (b *binder) binary(symbol string, at int32, left, right *plan.Expr) *plan.Expr {
	if areWrittenRows(left, right) {
		return b.compareRows(symbol, at, left.Args, right.Args)
	}
	return b.operator(symbol, at, left, right)
}

func (b *binder) resolveOperator(symbol string, at int32, operands ...*types.Type) overload.Candidate {
	c, err := b.types.Operator(symbol, operands)
	if err == nil {
		return c
	}
	signature := symbol + " " + operands[len(operands)-1].String()
	if len(operands) == 2 {
		signature = operands[0].String() + " " + signature
	}
	if errors.Is(err, overload.ErrAmbiguous) {
		fail(pgerror.New(pgerror.AmbiguousFunction, "operator is not unique: %s", signature).At(at).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts."))
	}
	fail(pgerror.New(pgerror.UndefinedFunction, "operator does not exist: %s", signature).At(at).
		WithHint("No operator matches the given name and argument types. You might need to add explicit type casts."))
	return c
}

func (b *binder) operator(symbol string, at int32, operands ...*plan.Expr) *plan.Expr {
	e := b.apply(b.resolveOperator(symbol, at, typesOf(operands)...), operands, at)
	if e.Comparison() != 0 {
		checkComparable(e.Args[0].Type, e.Args[1].Type, at)
	}
	return e
}

// checkComparable refuses arrays and rows whose members do not compare.
func checkComparable(left, right *types.Type, at int32) {
	requireOrder(left, "an equality operator", at)
	if !left.IsRow() || left.Fields == nil || right.Fields == nil {
		return
	}
	for i, f := range left.Fields[:min(len(left.Fields), len(right.Fields))] {
		if other := right.Fields[i].Type; !types.Same(f.Type, other) {
			failAt(at, pgerror.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", f.Type, other, i+1)
		}
	}
	if len(left.Fields) != len(right.Fields) {
		failAt(at, pgerror.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
}

func checkRowLengths(left, right []*plan.Expr, at int32) {
	if len(left) != len(right) {
		failAt(at, pgerror.SyntaxError, "unequal number of entries in row expressions")
	}
}

func (b *binder) compareRows(symbol string, at int32, left, right []*plan.Expr) *plan.Expr {
	if checkRowLengths(left, right, at); len(left) == 0 {
		failAt(at, pgerror.FeatureNotSupported, "cannot compare rows of zero length")
	}
	test := func(symbol string, l, r *plan.Expr) *plan.Expr {
		e := b.operator(symbol, at, l, r)
		if e.Type != types.Bool {
			failAt(at, pgerror.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", e.Type)
		}
		return e
	}
	switch {
	case symbol == "=" || symbol == "<>" || len(left) == 1:
		tests := make([]*plan.Expr, len(left))
		for i := range tests {
			tests[i] = test(symbol, left[i], right[i])
		}
		if symbol == "=" {
			return plan.And(tests...)
		}
		return plan.Or(tests...)
	case !slices.Contains([]string{"<", "<=", ">", ">=", "~<~", "~<=~", "~>~", "~>=~"}, symbol):
		test(symbol, left[0], right[0])
		failAt(at, pgerror.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", symbol)
	}
	strict := strings.Replace(symbol, "=", "", 1)
	weak := strings.NewReplacer("<", "<=", ">", ">=").Replace(strict)
	// Written so that the first field is a condition of its own, which an index can serve.
	return b.let(left[0], func(l *plan.Expr) *plan.Expr {
		return b.let(right[0], func(r *plan.Expr) *plan.Expr {
			rest := plan.And(test("=", l, r), b.compareRows(symbol, at, left[1:], right[1:]))
			unknown := plan.IsNull(test("=", l, r))
			decided := plan.New(plan.OpCase, types.Bool, unknown, null(types.Bool), plan.Or(test(strict, l, r), rest))
			return plan.And(test(weak, l, r), decided)
		})
	})
}

func (b *binder) notDistinct(at int32, left, right *plan.Expr) *plan.Expr {
	isNullConstant := func(e *plan.Expr) bool { return e.Type == types.Unknown && e.Op == plan.OpConst && e.Value.Null }
	switch {
	case isNullConstant(right):
		return plan.IsNull(b.resolveUnknown(left))
	case isNullConstant(left):
		return plan.IsNull(b.resolveUnknown(right))
	case areWrittenRows(left, right):
		checkRowLengths(left.Args, right.Args, at)
		tests := make([]*plan.Expr, len(left.Args))
		for i := range tests {
			tests[i] = b.notDistinct(at, left.Args[i], right.Args[i])
		}
		return plan.And(tests...)
	}
	equal := b.operator("=", at, left, right)
	return b.let(equal.Args[0], func(l *plan.Expr) *plan.Expr {
		return b.let(equal.Args[1], func(r *plan.Expr) *plan.Expr {
			return plan.New(plan.OpCoalesce, types.Bool, plan.Call(equal.Func, types.Bool, l, r), plan.And(plan.IsNull(l), plan.IsNull(r)))
		})
	})
}

func (b *binder) between(n *pg.A_Expr, subject *plan.Expr, symmetric bool) *plan.Expr {
	ends := b.exprs(n.Rexpr.GetList().Items)
	return b.letEach(subject, func(subject *plan.Expr) *plan.Expr {
		within := func(lo, hi *plan.Expr) *plan.Expr {
			return plan.And(b.binary(">=", n.Location, subject, lo), b.binary("<=", n.Location, subject, hi))
		}
		if !symmetric {
			return within(ends[0], ends[1])
		}
		return b.letEach(ends[0], func(x *plan.Expr) *plan.Expr {
			return b.letEach(ends[1], func(y *plan.Expr) *plan.Expr { return plan.Or(within(x, y), within(y, x)) })
		})
	})
}

// inList tests the items that read no column as one array, if they have a common type, and the others one by one.
func (b *binder) inList(at int32, subject *plan.Expr, items []*plan.Expr) *plan.Expr {
	var constants, others []*plan.Expr
	for _, item := range items {
		if item.Refs().Intersects(b.scope.level.from) {
			others = append(others, item)
		} else {
			constants = append(constants, item)
		}
	}
	all := typesOf(append([]*plan.Expr{subject}, constants...))
	common, mismatch := b.types.CommonType(all)
	if len(constants) < 2 || mismatch >= 0 || common.Array == nil || types.Same(common, types.Record) ||
		slices.ContainsFunc(all, func(t *types.Type) bool { return !b.types.CanConvert(t, common, builtin.Implicit) }) {
		constants, others = nil, items
	}
	build := func(subject *plan.Expr) *plan.Expr {
		var tests []*plan.Expr
		if constants != nil {
			for i, item := range constants {
				constants[i] = b.coerce(item, common)
			}
			tests = append(tests, b.quantified("=", at, subject, plan.Call(syntax.Array, common.Array, constants...), false))
		}
		for _, item := range others {
			tests = append(tests, b.binary("=", at, subject, item))
		}
		return plan.Or(tests...)
	}
	if len(others) == 0 || len(items) == 1 {
		return build(subject)
	}
	return b.letEach(subject, build)
}

// quantified binds x op ANY (array), or x op ALL (array) as the absence of a counterexample.
func (b *binder) quantified(symbol string, at int32, subject, array *plan.Expr, all bool) *plan.Expr {
	elem := types.Unknown
	if array = b.underlying(array); array.Type.IsArray() {
		elem = array.Type.Elem
	} else if array.Type != types.Unknown {
		failAt(at, pgerror.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	c := b.resolveOperator(symbol, at, subject.Type, elem)
	params, result := b.instantiate(c, []*types.Type{subject.Type, elem}, at)
	if result != types.Bool {
		failAt(at, pgerror.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	}
	subject = b.coerce(subject, params[0])
	if !types.Same(elem, params[1]) {
		array = b.coerce(array, must(overload.ArrayOf(params[1])))
	}
	id := b.columns.For("", subject)
	b.columns.Add(plan.Column{Type: array.Type.Elem, Typmod: types.NoTypmod})
	test := plan.Call(c.Func, types.Bool, b.columns.Ref(id), b.columns.Ref(id+1))
	if all {
		test = negate(test)
	}
	e := plan.New(plan.OpAny, types.Bool, subject, array, test)
	if e.Column = id; all {
		return plan.Not(e)
	}
	return e
}

// negate is NOT, but keeps <> ALL recognisable as a test for equality, which can be hashed.
func negate(test *plan.Expr) *plan.Expr {
	if test.Comparison() == builtin.NotEqual {
		return plan.Call(compare.Func(builtin.Equal), types.Bool, test.Args...)
	}
	return plan.Not(test)
}
