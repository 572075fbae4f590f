package deparse

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// operator prints IN, BETWEEN and LIKE as the operators that they stand for.
func (p *printer) operator(n *pg.A_Expr, bound *plan.Expr) phrase {
	symbol := lastName(n.Name)
	if n.Lexpr == nil {
		return p.compound(operation, symbol, p.expr(n.Rexpr).operand())
	}
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return p.compound(quantified, p.expr(n.Lexpr).operand(), symbol, words(n.Kind, "AEXPR_OP_"), "("+p.text(n.Rexpr)+")")
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return p.infix(p.expr(n.Lexpr), "IS DISTINCT FROM", p.expr(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return p.compound(negation, "NOT", p.infix(p.expr(n.Lexpr), "IS DISTINCT FROM", p.expr(n.Rexpr)).text)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return p.callOf("NULLIF", []*pg.Node{n.Lexpr, n.Rexpr})
	case pg.A_Expr_Kind_AEXPR_IN:
		return p.inList(n, symbol, bound)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM:
		return p.between(n, ">=", "<=", conjunction, disjunction)
	case pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return p.between(n, "<", ">", disjunction, conjunction)
	}
	return p.infix(p.expr(n.Lexpr), symbol, p.expr(n.Rexpr))
}

// subject prints what is compared with another operand and perhaps with more. It may be converted in another way for
// each, and only the last way is known, so that is shown only if it agrees with this operand.
func (p *printer) subject(node, other *pg.Node) phrase {
	if to := p.Converted[p.Exprs[node]]; to != nil && types.Same(to, p.finalType(p.Exprs[other])) {
		return p.expr(node)
	}
	return p.unconverted(node)
}

func (p *printer) between(n *pg.A_Expr, above, below string, ends, orders kind) phrase {
	within := func(lo, hi *pg.Node) phrase {
		return p.junction(ends, p.infix(p.subject(n.Lexpr, lo), above, p.expr(lo)), p.infix(p.subject(n.Lexpr, hi), below, p.expr(hi)))
	}
	items := n.Rexpr.GetList().Items
	if n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN {
		return within(items[0], items[1])
	}
	return p.junction(orders, within(items[0], items[1]), within(items[1], items[0]))
}

func (p *printer) inList(n *pg.A_Expr, symbol string, bound *plan.Expr) phrase {
	items, quantifier, joined := n.Rexpr.GetList().Items, "ANY", disjunction
	if symbol == "<>" {
		quantifier, joined, bound = "ALL", conjunction, bound.Args[0]
	}
	if bound.Op == plan.OpAny {
		array := phrase{text: "ARRAY[" + p.list(items) + "]"}
		if t := bound.Args[1].Type; !types.Same(t.Elem, p.finalType(p.Exprs[items[0]])) {
			array = p.cast(array, p.FormatType(t, types.NoTypmod))
		}
		return p.compound(quantified, p.expr(n.Lexpr).operand(), symbol, quantifier, "("+array.text+")")
	}
	tests := make([]phrase, len(items))
	for i, item := range items {
		tests[i] = p.infix(p.subject(n.Lexpr, item), symbol, p.expr(item))
	}
	return p.junction(joined, tests...)
}
