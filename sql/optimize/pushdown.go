package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/plan"
)

// push returns the rows of n that pass some conditions, none of them volatile, with those and n's own as far down as
// they can go.
func (o *optimizer) push(n plan.Node, conditions []*plan.Expr) plan.Node {
	if filter, ok := n.(*plan.Filter); ok {
		fixed, movable := split(conjuncts(filter.Conditions), volatile)
		return where(o.push(filter.Input, append(movable, conditions...)), fixed)
	}
	if conditions == nil {
		return o.pushInto(n, nil)
	}
	gates, conditions := split(conditions, avoids(outputOf(n)))
	if probe := o.probe(n, conditions); probe != nil {
		return where(probe, gates)
	}
	return where(o.pushInto(n, conditions), gates)
}

func (o *optimizer) pushInto(n plan.Node, conditions []*plan.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Join:
		return o.pushIntoJoin(n, conditions)
	case *plan.SetOp:
		return o.pushIntoBranches(n, conditions)
	case *plan.Project:
		return o.pushThrough(n, &n.Input, conditions, nil, define(n.Cols, n.Values))
	case *plan.Aggregate:
		if n.Keys != nil && n.Sets == nil {
			return o.pushThrough(n, &n.Input, conditions, allBut(n, n.KeyCols), define(n.KeyCols, n.Keys))
		}
	case *plan.Sort:
		return o.pushThrough(n, &n.Input, conditions, nil, nil)
	case *plan.LockRows:
		return o.pushThrough(n, &n.Input, conditions, nil, nil)
	case *plan.With:
		n.CTE.Query = o.push(n.CTE.Query, nil)
		return o.pushThrough(n, &n.Input, conditions, nil, nil)
	case *plan.Expand:
		return o.pushThrough(n, &n.Input, conditions, allBut(n, n.Input.Output()), nil)
	case *plan.Distinct:
		return o.pushThrough(n, &n.Input, conditions, allBut(n, columnsAmong(n.Keys)), nil)
	case *plan.Window:
		return o.pushThrough(n, &n.Input, conditions, allBut(n, columnsAmong(n.Partition)), nil)
	}
	for _, input := range n.Inputs() {
		*input = o.push(*input, nil)
	}
	return o.filter(n, conditions)
}

func allBut(n plan.Node, cols []plan.ColumnID) plan.Set {
	rest := outputOf(n)
	rest.Remove(cols...)
	return rest
}

func columnsAmong(exprs []*plan.Expr) (cols []plan.ColumnID) {
	for _, e := range exprs {
		if id := columnOf(e); id != 0 {
			cols = append(cols, id)
		}
	}
	return cols
}

// pushThrough passes to a node's input the conditions that read no barred column, in terms of the node's definitions.
func (o *optimizer) pushThrough(n plan.Node, input *plan.Node, conditions []*plan.Expr, barred plan.Set, d definitions) plan.Node {
	passing, staying := split(conditions, func(c *plan.Expr) bool { return avoids(barred)(c) && d.expandable(c) })
	for i, c := range passing {
		passing[i] = d.expand(c)
	}
	*input = o.push(*input, conjuncts(passing))
	return o.filter(n, staying)
}

func (o *optimizer) pushIntoBranches(n *plan.SetOp, conditions []*plan.Expr) plan.Node {
	passing, staying := split(conditions, copyable)
	for i, branch := range n.Branches {
		if i > 0 && (n.Kind == plan.Except || n.Kind == plan.ExceptAll) {
			passing = nil // A row that fails may still equal one that passes, as 1.00 does 1.0.
		}
		d, own := define(n.Cols, o.columns.Refs(branch.Output())), slices.Clone(passing)
		for j, c := range own {
			own[j] = d.expand(c)
		}
		n.Branches[i] = o.push(branch, own)
	}
	return o.filter(n, staying)
}

// filter applies conditions that can go no lower, the cheapest first. Those with subqueries become joins if they can.
func (o *optimizer) filter(n plan.Node, conditions []*plan.Expr) plan.Node {
	costly, cheap := split(conditions, (*plan.Expr).HasSubquery)
	slices.SortStableFunc(cheap, func(a, b *plan.Expr) int { return calls(a) - calls(b) })
	n, cheap = where(n, cheap), nil
	for _, c := range costly {
		if join := o.joinFor(n, c); join != nil {
			n = join
		} else {
			cheap = append(cheap, c)
		}
	}
	return where(n, cheap)
}

// where adds conditions after any that n ends with.
func where(n plan.Node, conditions []*plan.Expr) plan.Node {
	if filter, ok := n.(*plan.Filter); ok && len(conditions) > 0 {
		return plan.Where(filter.Input, slices.Concat(filter.Conditions, conditions)...)
	}
	return plan.Where(n, conditions...)
}

// pushIntoJoin plans a join whose sides have not been planned.
func (o *optimizer) pushIntoJoin(n *plan.Join, conditions []*plan.Expr) plan.Node {
	n.On = conjuncts(n.On)
	reduceOuterJoin(n, conditions)
	switch {
	case n.Lateral():
		return o.pushIntoLateral(n, conditions)
	case n.Kind == plan.Inner:
		if on := n.On; slices.ContainsFunc(on, volatile) {
			n.On = nil
			return o.push(plan.Where(n, on...), conditions)
		}
		return o.innerJoins(n, conditions)
	case n.Kind == plan.Full:
		n.Left, n.Right = o.push(n.Left, nil), o.push(n.Right, nil)
		return o.filter(o.chooseMethod(n), conditions)
	}
	left, staying := split(conditions, avoids(outputOf(n.Right)))
	n.Left = o.push(n.Left, left)
	return o.filter(o.joinRight(n), staying)
}

// joinRight plans the right side of a left, semi or anti join, and then the join.
func (o *optimizer) joinRight(n *plan.Join) plan.Node {
	var right []*plan.Expr
	onlyRight := avoids(outputOf(n.Left))
	right, n.On = split(n.On, func(c *plan.Expr) bool { return onlyRight(c) && !volatile(c) })
	n.Right = o.push(n.Right, right)
	return o.chooseMethod(n)
}

// pushIntoLateral leaves the join no conditions of its own: its right side runs for each left row, and can test them.
func (o *optimizer) pushIntoLateral(n *plan.Join, conditions []*plan.Expr) plan.Node {
	left, staying := split(conditions, avoids(outputOf(n.Right)))
	if n.Kind == plan.Inner {
		n.On, staying = append(n.On, staying...), nil
	}
	n.Left, n.Right, n.On = o.push(n.Left, left), o.push(plan.Where(n.Right, n.On...), nil), nil
	return o.filter(n, staying)
}

// reduceOuterJoin stops a join from padding a side with NULLs that the conditions above it would refuse. It leaves no
// right join.
func reduceOuterJoin(n *plan.Join, above []*plan.Expr) {
	padded := func(side plan.Node) bool { return !rejectsNulls(plan.And(above...), outputOf(side)) }
	padsLeft := n.Kind.PadsLeft() && padded(n.Left)
	padsRight := n.Kind.PadsRight() && padded(n.Right)
	switch {
	case padsLeft && padsRight, !n.Kind.Pairs():
	case padsLeft:
		n.Kind, n.Left, n.Right = plan.Left, n.Right, n.Left
	case padsRight:
		n.Kind = plan.Left
	default:
		n.Kind = plan.Inner
	}
}
