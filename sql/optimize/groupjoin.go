package optimize

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// joinSubqueries computes the correlated subqueries of a node for all keys at once, and joins them to its input. It does
// so for those that would look up most of a hashed table's keys anyway, one row at a time.
func (o *optimizer) joinSubqueries(n plan.Node, input *plan.Node) {
	n.Exprs(func(e **plan.Expr) {
		if !(*e).HasSubquery() {
			return
		}
		*e = (*e).Rewrite(func(x *plan.Expr) *plan.Expr {
			if x.Subquery == nil || x.Subquery.Kind == plan.Any {
				return nil
			}
			return o.joinSubquery(x, input)
		})
	})
}

// joinSubquery returns what stands for the subquery over the new input, or nil if it leaves that alone.
func (o *optimizer) joinSubquery(e *plan.Expr, input *plan.Node) *plan.Expr {
	const keysPerRow = 4
	n, result := e.Subquery.Query, plan.Bool(true)
	if e.Subquery.Kind == plan.Scalar {
		result = o.columns.Ref(e.Subquery.Result)
	}
	if project, ok := n.(*plan.Project); ok && copyable(plan.And(project.Values...)) {
		n, result = project.Input, define(project.Cols, project.Values).expand(result)
	}
	groups := new(plan.Aggregate)
	if total, ok := n.(*plan.Aggregate); ok && e.Subquery.Kind == plan.Scalar && total.Keys == nil && total.Sets == nil {
		n, groups.Calls = total.Input, total.Calls
	} else if e.Subquery.Kind == plan.Scalar {
		return nil
	}
	probe, ok := n.(*plan.Probe)
	if !ok || !all(probe.Values, trivial) || !all(probe.Keys, copyable) || !all(groups.Calls, harmless(outputOf(probe))) ||
		!plan.And(probe.Values...).Refs().Within(outputOf(*input)) ||
		o.rows(*input) <= smallRows || keysPerRow*o.rows(*input) < o.groups(probe.Input, probe.Keys) {
		return nil
	}
	groups.Input, groups.Keys = probe.Input, probe.Keys
	for _, key := range groups.Keys {
		groups.KeyCols = append(groups.KeyCols, o.columns.For("", key))
	}
	o.planGrouping(groups)
	join := &plan.Join{Kind: plan.Left, Left: *input, Right: groups, LeftKeys: probe.Values, RightKeys: o.columns.Refs(groups.KeyCols), Ordered: true}
	o.estimates[join], *input = o.rows(*input), join
	if e.Subquery.Kind == plan.Exists {
		return plan.Not(plan.IsNull(join.RightKeys[0]))
	}
	counts := definitions{}
	for _, call := range groups.Calls {
		if call.Func.Name == "count" {
			counts[call.Col] = plan.New(plan.OpCoalesce, types.Int8, o.columns.Ref(call.Col), plan.Const(types.Int8, vector.IntDatum(0)))
		}
	}
	return counts.expand(result)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// harmless returns the test whether a call may be computed for groups that nobody asks about. It must read nothing but
// their rows, and raise no error.
func harmless(own plan.Set) func(*plan.AggregateCall) bool {
	risky := func(e *plan.Expr) bool {
		exact := e.Func != nil && e.Type.Kind() == vector.Decimal && (e.Func.Cast == builtin.Implicit || slices.Contains([]string{"+", "-", "*"}, e.Func.Symbol))
		return !trivial(e) && !exact
	}
	return func(call *plan.AggregateCall) bool {
		args := plan.And(call.Args...)
		name := call.Func.Name
		adds := (name == "sum" || name == "avg") && (call.Args[0].Type.Kind() == vector.Int || call.Args[0].Type.Kind() == vector.Decimal)
		return (adds || name == "count" || name == "min" || name == "max") && call.Filter == nil && call.Order == nil && !call.Distinct &&
			args.Refs().Within(own) && all(call.Args, func(arg *plan.Expr) bool { return !arg.Contains(risky) })
	}
}
