package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/overload"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// MaxParams is the most parameters that a statement may have: what the protocol can count.
const MaxParams = 65535

func (b *binder) exprByKind(node *pg.Node) *plan.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_ColumnRef:
		return b.columnRef(n.ColumnRef)
	case *pg.Node_AConst:
		return b.constant(n.AConst)
	case *pg.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg.Node_AExpr:
		return b.operatorExpr(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.logical(n.BoolExpr)
	case *pg.Node_FuncCall:
		return b.funcCall(n.FuncCall)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_NullTest:
		return nullTest(b.resolveUnknown(b.expr(n.NullTest.Arg)), n.NullTest.Nulltesttype == pg.NullTestType_IS_NULL)
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		args := b.exprs(n.CoalesceExpr.Args)
		refuseSets(args, "COALESCE")
		t, typmod := b.unify(args, "COALESCE")
		return withTypmod(plan.New(plan.OpCoalesce, t, args...), typmod)
	case *pg.Node_MinMaxExpr:
		return b.minMax(n.MinMaxExpr)
	case *pg.Node_SubLink:
		return b.subLink(n.SubLink)
	case *pg.Node_AArrayExpr:
		return b.arrayExpr(n.AArrayExpr, nil, types.NoTypmod)
	case *pg.Node_RowExpr:
		return rowConstructor(b.exprList(n.RowExpr.Args), n.RowExpr.Location)
	case *pg.Node_AIndirection:
		return b.indirection(b.expr(n.AIndirection.Arg), n.AIndirection.Indirection)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg.Node_GroupingFunc:
		return b.groupingFunc(n.GroupingFunc)
	case *pg.Node_MergeSupportFunc:
		return b.mergeAction(n.MergeSupportFunc)
	case *pg.Node_SetToDefault:
		failAt(n.SetToDefault.Location, pgerror.SyntaxError, "DEFAULT is not allowed in this context")
	}
	e := b.sqlJSON(node)
	if e == nil {
		unsupported(-1, "%s", parse.Describe(node))
	}
	return e
}

func (b *binder) exprs(nodes []*pg.Node) []*plan.Expr {
	list := make([]*plan.Expr, len(nodes))
	for i, node := range nodes {
		list[i] = b.expr(node)
	}
	return list
}

// condition binds a clause that must be boolean.
func (b *binder) condition(c clause, node *pg.Node) *plan.Expr {
	return b.require(b.exprIn(c, node), types.Bool, c.name)
}

func (b *binder) constant(c *pg.A_Const) (e *plan.Expr) {
	parsed := func(t *types.Type, text string) *plan.Expr {
		value, err := t.Parse(b.Values, text)
		return plan.Const(t, mustAt(c.Location, value, err))
	}
	switch v := c.Val.(type) {
	case nil:
		e = null(types.Unknown)
	case *pg.A_Const_Boolval:
		e = plan.Bool(v.Boolval.Boolval)
	case *pg.A_Const_Bsval:
		e = parsed(types.Bit, v.Bsval.Bsval)
	case *pg.A_Const_Sval:
		e = plan.Const(types.Unknown, vector.StrDatum(v.Sval.Sval))
		e.Literal = b.literalAt(c.Location)
	case *pg.A_Const_Ival:
		e = integer(types.Int4, int64(v.Ival.Ival))
		e.Literal = b.literalAt(c.Location)
	case *pg.A_Const_Fval:
		if value, err := types.Int8.Parse(b.Values, v.Fval.Fval); err != nil {
			e = parsed(types.Numeric, v.Fval.Fval)
		} else if value.Int == int64(int32(value.Int)) {
			e = plan.Const(types.Int4, value)
		} else {
			e = plan.Const(types.Int8, value)
		}
		e.Literal = b.literalAt(c.Location)
	}
	e.Offset = c.Location
	return e
}

func (b *binder) param(ref *pg.ParamRef) *plan.Expr {
	n, params := int(ref.Number), &b.query.Params
	if n < 1 || n > MaxParams || n > len(*params) && !b.moreParams {
		failAt(ref.Location, pgerror.UndefinedParameter, "there is no parameter $%d", n)
	}
	for len(*params) < n {
		*params = append(*params, nil)
	}
	if (*params)[n-1] == nil {
		(*params)[n-1] = types.Unknown
	}
	b.paramUses++
	e := plan.New(plan.OpParam, (*params)[n-1])
	e.Param, e.Offset = n-1, ref.Location
	return b.checkInput(e)
}

func (b *binder) logical(n *pg.BoolExpr) *plan.Expr {
	op, name := plan.OpNot, "NOT"
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		op, name = plan.OpAnd, "AND"
	case pg.BoolExprType_OR_EXPR:
		op, name = plan.OpOr, "OR"
	}
	args := b.exprs(n.Args)
	for i, arg := range args {
		args[i] = b.require(arg, types.Bool, name)
	}
	return plan.New(op, types.Bool, args...)
}

func (b *binder) typeCast(n *pg.TypeCast) *plan.Expr {
	to, typmod := b.typeName(n.TypeName)
	var e *plan.Expr
	if base, baseTypmod := BaseType(b.Path.Catalog, to, typmod); n.Arg.GetAArrayExpr() != nil && base.IsArray() {
		e = b.arrayExpr(n.Arg.GetAArrayExpr(), base.Elem, baseTypmod)
	} else {
		e = b.expr(n.Arg)
	}
	if to.IsPolymorphic() {
		if _, fits := b.types.Bind([]*types.Type{to}, []*types.Type{e.Type}); fits && e.Type != types.Unknown {
			return e
		}
	}
	return b.cast(e, to, typmod, n.Location)
}

func nullTest(e *plan.Expr, wantNull bool) *plan.Expr {
	switch {
	case e.Type.IsRow() && wantNull:
		return plan.Call(syntax.RowIsNull, types.Bool, e)
	case e.Type.IsRow():
		return plan.Call(syntax.RowIsNotNull, types.Bool, e)
	case wantNull:
		return plan.IsNull(e)
	}
	return plan.Not(plan.IsNull(e))
}

func isTrue(e *plan.Expr) *plan.Expr {
	return plan.New(plan.OpCoalesce, types.Bool, e, plan.Bool(false))
}

func (b *binder) booleanTest(n *pg.BooleanTest) *plan.Expr {
	names := [...]string{"", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE", "IS UNKNOWN", "IS NOT UNKNOWN"}
	e := b.require(b.expr(n.Arg), types.Bool, names[n.Booltesttype])
	switch n.Booltesttype {
	case pg.BoolTestType_IS_TRUE:
		return isTrue(e)
	case pg.BoolTestType_IS_NOT_TRUE:
		return plan.Not(isTrue(e))
	case pg.BoolTestType_IS_FALSE:
		return isTrue(plan.Not(e))
	case pg.BoolTestType_IS_NOT_FALSE:
		return plan.Not(isTrue(plan.Not(e)))
	case pg.BoolTestType_IS_UNKNOWN:
		return plan.IsNull(e)
	}
	return plan.Not(plan.IsNull(e))
}

func (b *binder) caseExpr(n *pg.CaseExpr) *plan.Expr {
	build := func(subject *plan.Expr) *plan.Expr {
		// The default comes first among the results, since it has the first say in their type.
		conditions, results := []*plan.Expr{}, []*plan.Expr{null(types.Unknown)}
		for _, node := range n.Args {
			when := node.GetCaseWhen()
			condition := b.expr(when.Expr)
			if subject != nil {
				condition = b.operator("=", when.Location, subject, condition)
			}
			conditions, results = append(conditions, b.require(condition, types.Bool, "CASE/WHEN")), append(results, b.expr(when.Result))
		}
		if n.Defresult != nil {
			results[0] = b.expr(n.Defresult)
		}
		refuseSets(results, "CASE")
		t, typmod := b.unify(results, "CASE")
		var args []*plan.Expr
		for i, condition := range conditions {
			args = append(args, condition, results[i+1])
		}
		return withTypmod(plan.New(plan.OpCase, t, append(args, results[0])...), typmod)
	}
	if n.Arg == nil {
		return build(nil)
	}
	subject := b.resolveUnknown(b.expr(n.Arg))
	refuseSets([]*plan.Expr{subject}, "CASE")
	return b.let(subject, build)
}

func returnsSet(e *plan.Expr) bool { return e.Contains(isSetCall) }

func isSetCall(e *plan.Expr) bool { return e.Func != nil && e.Func.Set != nil }

func refuseSets(exprs []*plan.Expr, construct string) {
	if i := slices.IndexFunc(exprs, returnsSet); i >= 0 {
		failAt(exprs[i].Offset, pgerror.FeatureNotSupported, "set-returning functions are not allowed in %s", construct)
	}
}

func (b *binder) minMax(n *pg.MinMaxExpr) *plan.Expr {
	f, args := syntax.Least, b.exprs(n.Args)
	if n.Op == pg.MinMaxOp_IS_GREATEST {
		f = syntax.Greatest
	}
	t, typmod := b.unify(args, f.Name)
	requireOrder(t, "a comparison function", n.Location)
	return withTypmod(plan.Call(f, t, args...), typmod)
}

// requireOrder refuses a type that cannot be sorted, grouped or compared.
func requireOrder(t *types.Type, need string, offset int32) {
	if t.Unordered {
		failAt(offset, pgerror.UndefinedFunction, "could not identify %s for type %s", need, t)
	}
}

// arrayExpr binds ARRAY[…]. Under a cast, elem is the type to which each element is cast.
func (b *binder) arrayExpr(n *pg.A_ArrayExpr, elem *types.Type, typmod int32) *plan.Expr {
	args, nested := make([]*plan.Expr, len(n.Elements)), false
	for i, node := range n.Elements {
		if inner := node.GetAArrayExpr(); inner != nil {
			args[i] = b.arrayExpr(inner, elem, typmod)
		} else {
			args[i] = b.expr(node)
		}
		nested = nested || args[i].Type.IsArray() && args[i].Type == args[i].Type.Elem.Array
	}
	t := elem
	switch {
	case elem != nil:
		if nested {
			t = elem.Array
		}
		for i, arg := range args {
			args[i] = b.cast(arg, t, typmod, arg.Offset)
		}
	case len(args) == 0:
		fail(pgerror.New(pgerror.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(n.Location))
	default:
		t, typmod = b.unify(args, "ARRAY")
	}
	if nested {
		return withTypmod(plan.Call(syntax.NestedArray, t, args...), typmod)
	}
	return withTypmod(plan.Call(syntax.Array, must(overload.ArrayOf(t)), args...), typmod)
}

func rowConstructor(args []*plan.Expr, offset int32) *plan.Expr {
	columns := make([]sourceColumn, len(args))
	for i, arg := range args {
		columns[i] = sourceColumn{name: numbered("f", i), value: arg}
	}
	row := rowOf(columns)
	row.Offset = offset
	return row
}

// valueFunctions are the keywords that read the clock or the session. Those with a type are now() as that type.
var valueFunctions = map[pg.SQLValueFunctionOp]struct {
	name string
	t    *types.Type
}{
	pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        {"current_date", types.Date},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME:        {"current_time", types.TimeTZ},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:      {"current_time", types.TimeTZ},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   {"current_timestamp", types.TimestampTZ},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: {"current_timestamp", types.TimestampTZ},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME:           {"localtime", types.Time},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         {"localtime", types.Time},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      {"localtimestamp", types.Timestamp},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    {"localtimestamp", types.Timestamp},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        {name: "current_role"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_USER:        {name: "current_user"},
	pg.SQLValueFunctionOp_SVFOP_SESSION_USER:        {name: "session_user"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     {name: "current_catalog"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      {name: "current_schema"},
}

func (b *binder) valueFunction(n *pg.SQLValueFunction) *plan.Expr {
	const maxPrecision = 6
	f := valueFunctions[n.Op]
	if f.t == nil {
		return b.callNamed(f.name, n.Location)
	}
	return b.cast(b.callNamed("now", n.Location), f.t, min(n.Typmod, maxPrecision), n.Location)
}
