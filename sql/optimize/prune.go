package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/plan"
)

// A pruner drops the columns that nothing reads.
type pruner struct {
	columns *plan.Columns
	// final means that no node will move again, so joins may list their columns.
	final bool
}

// exactly returns a node with just these of n's columns, in this order.
func (p pruner) exactly(n plan.Node, cols []plan.ColumnID) plan.Node {
	if n = p.prune(n, plan.SetOf(cols...)); slices.Equal(n.Output(), cols) {
		return n
	}
	return &plan.Project{Unary: plan.Over(n), Cols: cols, Values: p.columns.Refs(cols)}
}

// prune returns a node with at least the needed columns of n.
func (p pruner) prune(n plan.Node, needed plan.Set) plan.Node {
	p.narrow(n, needed)
	subqueries(n, func(q *plan.Subquery) {
		used := plan.SetOf(q.Result)
		if q.Test != nil {
			q.Test.AddRefs(&used)
		}
		q.Query = p.prune(q.Query, used)
	})
	var below plan.Set
	switch n.(type) {
	case *plan.Project, *plan.Aggregate, *plan.Modify:
	default:
		below = slices.Clone(needed)
	}
	n.Exprs(func(e **plan.Expr) { (*e).AddRefs(&below) })

	switch n := n.(type) {
	case *plan.Project:
		n.Input = p.prune(n.Input, below)
		mergeProjects(n)
	case *plan.Join:
		n.Right = p.prune(n.Right, below)
		if n.Left, n.Cols = p.prune(n.Left, below.Union(plan.Outer(n.Right))), nil; p.final {
			n.Cols = append([]plan.ColumnID{}, pick(n.Output(), positions(n.Output(), needed))...)
		}
	case *plan.Modify:
		n.Pass = pick(n.Pass, positions(n.Pass, needed))
		below.Add(n.Pass...)
		n.Input = p.prune(n.Input, below)
	case *plan.SetOp:
		p.pruneBranches(n, needed)
	case *plan.With:
		n.CTE.Query, n.Input = p.exactly(n.CTE.Query, n.CTE.Query.Output()), p.prune(n.Input, below)
	case *plan.Recursive:
		n.Start, n.Step = p.exactly(n.Start, n.Start.Output()), p.exactly(n.Step, n.Step.Output())
	default:
		for _, input := range n.Inputs() {
			*input = p.prune(*input, below)
		}
	}
	return n
}

// narrow drops the columns that a node makes itself.
func (p pruner) narrow(n plan.Node, needed plan.Set) {
	switch n := n.(type) {
	case *plan.Scan:
		all, tested := slices.Concat(n.Cols, n.Tested), plan.And(n.Tests...).Refs()
		tested.Remove(slices.Collect(needed.All())...)
		kept, hidden := positions(all, needed), positions(all, tested)
		n.Cols, n.Tested, n.Stored = pick(all, kept), pick(all, hidden), pick(n.Stored, append(kept, hidden...))
	case *plan.Project:
		var kept []int
		for i, id := range n.Cols {
			if needed.Has(id) || n.Values[i].Volatile() {
				kept = append(kept, i)
			}
		}
		n.Cols, n.Values = pick(n.Cols, kept), pick(n.Values, kept)
	case *plan.Aggregate:
		n.Calls, _ = split(n.Calls, func(call *plan.AggregateCall) bool {
			keep := needed.Has(call.Col)
			call.Exprs(func(e **plan.Expr) { keep = keep || (*e).Volatile() })
			return keep
		})
	}
}

func (p pruner) pruneBranches(n *plan.SetOp, needed plan.Set) {
	if n.Kind != plan.UnionAll {
		needed = plan.SetOf(n.Cols...)
	}
	kept := positions(n.Cols, needed)
	for i, branch := range n.Branches {
		n.Branches[i] = p.exactly(branch, pick(branch.Output(), kept))
	}
	n.Cols = pick(n.Cols, kept)
}

// mergeProjects folds a projection's input into it, if that is another and nothing would be computed twice.
func mergeProjects(n *plan.Project) {
	lower, ok := n.Input.(*plan.Project)
	if !ok || slices.ContainsFunc(n.Values, (*plan.Expr).HasSubquery) {
		return
	}
	d := define(lower.Cols, lower.Values)
	var seen plan.Set
	repeats := slices.ContainsFunc(n.Values, func(e *plan.Expr) bool {
		return e.Contains(func(x *plan.Expr) bool {
			value := d[x.Column]
			if x.Op != plan.OpColumn || value == nil || trivial(value) {
				return false
			}
			again := seen.Has(x.Column) || x != e
			seen.Add(x.Column)
			return again
		})
	})
	if repeats || slices.ContainsFunc(lower.Values, (*plan.Expr).Volatile) {
		return
	}
	for i, e := range n.Values {
		n.Values[i] = d.expand(e)
	}
	n.Input = lower.Input
}

func positions(cols []plan.ColumnID, needed plan.Set) (kept []int) {
	for i, id := range cols {
		if needed.Has(id) {
			kept = append(kept, i)
		}
	}
	return kept
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}
