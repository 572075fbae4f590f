package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// aggregateCall registers an aggregate with its query, and returns the column that will hold its value.
func (b *binder) aggregateCall(n *pg.FuncCall, name catalog.Name, funcs []*builtin.Func) *plan.Expr {
	var call *plan.AggregateCall
	var result *plan.Expr
	outer := b.scope.level.clause
	b.in(clause{"aggregate function calls", outer.allows&subqueries | aggregates}, func() { call, result = b.groupCall(n, name, funcs) })
	if call.Func.Window != nil {
		failAt(n.Location, pgerror.WrongObjectType, "window function %s requires an OVER clause", name)
	}
	var refs plan.Set
	aggregated, direct := *call, plan.And(call.DirectArgs()...).Refs()
	aggregated.Args = call.Args[len(call.DirectArgs()):]
	aggregated.Exprs(func(e **plan.Expr) { (*e).AddRefs(&refs) })
	l := b.levelOf(refs, "aggregate functions", n.Location)
	for s := b.scope; s.level != l; s = s.parent {
		if direct.Intersects(s.level.from) {
			failAt(n.Location, pgerror.GroupingError, "outer-level aggregate cannot contain a lower-level variable in its direct arguments")
		}
	}
	refs = refs.Union(direct)
	for _, other := range l.aggregates {
		if refs.Has(other.Col) {
			failAt(n.Location, pgerror.GroupingError, "aggregate function calls cannot be nested")
		}
	}
	if i := slices.IndexFunc(l.aggregates, func(other *plan.AggregateCall) bool { return sameCall(call, other) }); i >= 0 {
		return b.columns.Ref(l.aggregates[i].Col)
	}
	call.Col = b.columns.For(name.Name, result)
	l.aggregates = append(l.aggregates, call)
	return b.columns.Ref(call.Col)
}

// levelOf returns the query to which an aggregate over these columns belongs: the innermost that has any of them.
func (b *binder) levelOf(refs plan.Set, what string, at int32) *level {
	l := b.scope.level
	for s := b.scope; s != nil; s = s.parent {
		isAggregate := func(call *plan.AggregateCall) bool { return refs.Has(call.Col) }
		if refs.Intersects(s.level.from) || slices.ContainsFunc(s.level.aggregates, isAggregate) {
			l = s.level
			break
		}
	}
	if l.clause.allows&aggregates == 0 {
		failAt(at, pgerror.GroupingError, "%s are not allowed in %s", what, l.clause.name)
	}
	return l
}

func sameCall(a, b *plan.AggregateCall) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && a.Filter == nil && b.Filter == nil &&
		sameKeys(a.Order, b.Order) && slices.EqualFunc(a.Args, b.Args, plan.Equal)
}

func sameKeys(a, b []plan.SortKey) bool {
	return slices.EqualFunc(a, b, func(x, y plan.SortKey) bool { return x.Order == y.Order && plan.Equal(x.Expr, y.Expr) })
}

// groupCall binds what aggregates and window functions have in common. The expression is only for its type.
func (b *binder) groupCall(n *pg.FuncCall, name catalog.Name, funcs []*builtin.Func) (*plan.AggregateCall, *plan.Expr) {
	args, names := b.arguments(n.Args)
	call, written := &plan.AggregateCall{Distinct: n.AggDistinct}, slices.Clone(args)
	for _, node := range n.AggOrder {
		key := b.expr(node.GetSortBy().Node)
		if n.AggWithinGroup {
			args, names = append(args, key), append(names, "")
		}
		call.Order = append(call.Order, b.sortKey(key, node.GetSortBy()))
	}
	if name.Name == "min" || name.Name == "max" {
		b.prepareExtreme(name, args, names, n.Location)
	}
	hypothetical := n.AggWithinGroup && slices.ContainsFunc(funcs, func(f *builtin.Func) bool { return f.DirectArgs >= 0 && f.Variadic })
	if hypothetical {
		b.prepareHypothetical(name, args, names, len(n.Args), n.Location)
	}
	result := b.call(name, funcs, args, names, n.FuncVariadic, n.Location)
	call.Func, call.Args = result.Func, result.Args
	switch orderedSet := call.Func.DirectArgs >= 0; {
	case call.Func.Aggregate == nil && call.Func.Window == nil:
		failAt(n.Location, pgerror.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name)
	case orderedSet && !n.AggWithinGroup:
		failAt(n.Location, pgerror.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	case !orderedSet && n.AggWithinGroup:
		failAt(n.Location, pgerror.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	case orderedSet && !hypothetical && call.Func.DirectArgs != len(n.Args):
		fail(noSuchFunction(name, typesOf(args), names, nil).At(n.Location))
	case call.Func.Aggregate != nil && len(args) == 0 && !n.AggStar:
		failAt(n.Location, pgerror.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", name)
	case orderedSet:
		for i := range call.Order {
			call.Order[i].Expr = call.Args[len(n.Args)+i]
		}
	}
	if n.AggDistinct {
		for _, arg := range call.Args {
			requireOrder(arg.Type, "an equality operator", arg.Offset)
		}
		for _, key := range call.Order {
			if !slices.ContainsFunc(written, func(arg *plan.Expr) bool { return plan.Equal(b.resolveUnknown(arg), key.Expr) }) {
				failAt(key.Expr.Offset, pgerror.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
			}
		}
	}
	if n.AggFilter != nil {
		call.Filter = b.condition(clause{"FILTER", b.scope.level.clause.allows & (subqueries | aggregates)}, n.AggFilter)
	}
	return call, result
}

// prepareHypothetical gives each value of a hypothetical row, the first arguments, the type of the column that it
// would stand in.
func (b *binder) prepareHypothetical(name catalog.Name, args []*plan.Expr, names []string, values int, at int32) {
	if columns := len(args) - values; columns != values {
		fail(noSuchFunction(name, typesOf(args), names, nil).At(at).WithHint(
			"To use the hypothetical-set aggregate %s, the number of hypothetical direct arguments (here %d) must match the number of ordering columns (here %d).",
			name, values, columns))
	}
	for i := range values {
		pair := []*plan.Expr{args[values+i], args[i]}
		b.unify(pair, "WITHIN GROUP")
		args[values+i], args[i] = pair[0], pair[1]
	}
}

// prepareExtreme gives the argument of min or max the type that PostgreSQL's overloads would.
func (b *binder) prepareExtreme(name catalog.Name, args []*plan.Expr, names []string, at int32) {
	for i, arg := range args {
		switch arg = b.underlying(b.resolveUnknown(arg)); {
		case arg.Type == types.Varchar || arg.Type == types.Name || arg.Type == types.Char:
			arg = b.coerce(arg, types.Text)
		case arg.Type.IsObjectName():
			arg = b.coerce(arg, types.Oid)
		case arg.Type == types.Cidr:
			arg = b.coerce(arg, types.Inet)
		case arg.Type.Unordered || arg.Type == types.Bool || arg.Type == types.JSONB || arg.Type.Category == types.RangeCategory:
			fail(noSuchFunction(name, typesOf(args), names, nil).At(at))
		}
		args[i] = arg
	}
}

// sortKey gives an expression the direction that ORDER BY asks for.
func (b *binder) sortKey(e *plan.Expr, by *pg.SortBy) plan.SortKey {
	key := plan.SortKey{Expr: b.resolveUnknown(e)}
	requireOrder(e.Type, "an ordering operator", e.Offset)
	key.Descending = by.SortbyDir == pg.SortByDir_SORTBY_DESC
	if by.SortbyDir == pg.SortByDir_SORTBY_USING {
		symbol := b.operatorName(by.UseOp, by.Location)
		if b.resolveOperator(symbol, by.Location, key.Expr.Type, key.Expr.Type); !slices.Contains([]string{"<", ">", "~<~", "~>~"}, symbol) {
			failAt(by.Location, pgerror.WrongObjectType, "operator %s is not a valid ordering operator", symbol)
		}
		key.Descending = symbol == ">" || symbol == "~>~"
	}
	key.NullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
		by.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST && key.Descending
	return key
}
