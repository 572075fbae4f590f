package optimize

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/compare"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// Folding drops the parts of an expression that a constant makes needless, as in x/y = NULL, and with them the errors
// that PostgreSQL would not raise either. It does not replace constants by their values: the executor computes those
// once per run, so that a plan serves other literals too.

func (o *optimizer) foldAll(n plan.Node) {
	switch n := n.(type) {
	case *plan.Values:
	case *plan.Filter:
		o.foldConditions(n.Conditions)
	case *plan.Join:
		o.foldConditions(n.On)
	default:
		n.Exprs(func(e **plan.Expr) { *e, _ = o.fold(*e, false) })
	}
	beneath(n, func(place *plan.Node) { o.foldAll(*place) })
}

func (o *optimizer) foldConditions(conditions []*plan.Expr) {
	for i, c := range conditions {
		conditions[i], _ = o.fold(c, true)
	}
}

// fold also reports whether the result is a constant. In a condition, NULL is as good as false.
func (o *optimizer) fold(e *plan.Expr, condition bool) (_ *plan.Expr, constant bool) {
	if e.Op == plan.OpNot {
		e = negation(e.Args[0])
	} else if e.Func != nil && e.Func.Rounding != nil && e.Args[e.Func.Rounding.Operand].Refs().Empty() {
		r, args := e.Func.Rounding, slices.Clone(e.Args)
		args[r.Operand] = plan.Call(r.Round, r.Round.Result, args[r.Operand])
		e = plan.Call(compare.Func(r.Comparison), types.Bool, args...)
	}
	if e.Leaf() {
		return e, e.Op == plan.OpConst
	}
	constants := make([]bool, 0, len(e.Args))
	e = e.MapArgs(func(arg *plan.Expr) *plan.Expr {
		decides := e.Op == plan.OpAnd || e.Op == plan.OpOr || e.Op == plan.OpLet && len(constants) == 1
		arg, constant := o.fold(arg, condition && decides)
		constants = append(constants, constant)
		return arg
	})
	switch {
	case e.Subquery != nil || e.Func != nil && e.Func.Scalar == nil:
		return e, false
	case e.Op == plan.OpLet && constants[1]:
		return e.Args[1], true
	case e.Op == plan.OpLet && constants[0] && !large(e.Args[0]):
		return o.fold(definitions{e.Column: e.Args[0]}.expand(e.Args[1]), condition)
	case e.Op == plan.OpAny:
		return e, constants[0] && constants[1] && e.Args[2].Comparison() != 0
	case !slices.Contains(constants, false):
		return e, e.Func == nil || e.Func.Volatility == builtin.Immutable
	case e.Op == plan.OpAnd || e.Op == plan.OpOr:
		return o.foldJunction(e, constants, condition)
	case e.Op == plan.OpCase:
		return o.foldCase(e, constants)
	}
	for i, arg := range e.Args {
		if !constants[i] || !mayBeNull(arg) && e.Op != plan.OpCoalesce {
			continue
		}
		switch value, ok := o.decide(arg); {
		case ok && value.Null && e.Func != nil && e.Func.Strict:
			return plan.Const(e.Type, vector.Null).With(func(c *plan.Expr) { c.Typmod = e.Typmod }), true
		case ok && !value.Null && e.Op == plan.OpCoalesce && !slices.Contains(constants[:i], false):
			return e.With(func(c *plan.Expr) { c.Args = e.Args[:i+1] }), true
		}
	}
	return e, false
}

// decide returns the value of a constant on which the plan's form is to depend.
func (o *optimizer) decide(constant *plan.Expr) (vector.Datum, bool) {
	constant.Pin()
	return o.stats.Value(constant)
}

// mayBeNull spares most constants from being pinned.
func mayBeNull(constant *plan.Expr) bool {
	return constant.Contains(func(x *plan.Expr) bool { return x.Op == plan.OpConst && x.Value.Null })
}

func (o *optimizer) foldJunction(e *plan.Expr, constants []bool, condition bool) (_ *plan.Expr, constant bool) {
	decisive := e.Op == plan.OpOr
	var kept []*plan.Expr
	for i, arg := range e.Args {
		if constants[i] {
			if value, ok := o.decide(arg); ok && (condition || !value.Null) {
				if holds := !value.Null && value.Int != 0; holds == decisive {
					return plan.Bool(decisive), true
				}
				continue
			}
		}
		kept = append(kept, arg)
	}
	if len(kept) == 1 {
		return kept[0], false
	}
	return plan.New(e.Op, types.Bool, kept...), false
}

// foldCase follows the leading conditions for as long as they are constants.
func (o *optimizer) foldCase(e *plan.Expr, constants []bool) (_ *plan.Expr, constant bool) {
	at := 0
	for ; at < len(e.Args)-1; at += 2 {
		if !constants[at] {
			return e, false
		}
		value, ok := o.decide(e.Args[at])
		if !ok {
			return e, false
		} else if !value.Null && value.Int != 0 {
			at++
			break
		}
	}
	return plan.Call(nil, e.Type, e.Args[at]), constants[at]
}
