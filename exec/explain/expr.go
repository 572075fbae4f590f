package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// longestDefinition bounds the text that stands for a column. Without it, a chain of projections that each use a
// column twice would print at exponential length.
const longestDefinition = 1000

func (d *describer) define(id plan.ColumnID, text string) {
	if len(text) <= longestDefinition {
		d.defined[id] = text
	}
}

func (d *describer) defineAll(ids []plan.ColumnID, values []*plan.Expr) {
	for i, id := range ids {
		d.define(id, d.expr(values[i]))
	}
}

func (d *describer) column(id plan.ColumnID) string {
	if text, ok := d.defined[id]; ok {
		return text
	}
	column := d.query.Columns.Get(id)
	name := quote.Ident(cmp.Or(column.Name, "?column?"))
	if d.qualify && column.Table != "" {
		return quote.Ident(column.Table) + "." + name
	}
	return name
}

// expr returns an expression as SQL, with each operator in its own parentheses.
func (d *describer) expr(e *plan.Expr) string {
	args := each(e.Args[:shownFirst(e)], d.expr)
	switch e.Op {
	case plan.OpColumn:
		return d.column(e.Column)
	case plan.OpConst:
		return d.constant(e)
	case plan.OpParam:
		return fmt.Sprintf("$%d", e.Param+1)
	case plan.OpAnd:
		return conjunction(args)
	case plan.OpOr:
		return "(" + strings.Join(args, " OR ") + ")"
	case plan.OpNot:
		if operand, ok := strings.CutSuffix(args[0], " IS NULL)"); ok && e.Args[0].Op == plan.OpIsNull {
			return operand + " IS NOT NULL)"
		}
		return "(NOT " + args[0] + ")"
	case plan.OpIsNull:
		return "(" + args[0] + " IS NULL)"
	case plan.OpCase:
		text := "CASE"
		for ; len(args) > 1; args = args[2:] {
			text += " WHEN " + args[0] + " THEN " + args[1]
		}
		return text + " ELSE " + args[0] + " END"
	case plan.OpCoalesce:
		return "COALESCE(" + commas(args) + ")"
	case plan.OpAny:
		d.defined[e.Column], d.defined[e.Column+1] = args[0], "ANY ("+args[1]+")"
		return d.expr(e.Args[2])
	case plan.OpLet:
		d.define(e.Column, args[0])
		return d.expr(e.Args[1])
	case plan.OpMap:
		return cast(args[0], e)
	case plan.OpSubquery:
		return d.subquery(e.Subquery, args)
	}
	return call(e, args)
}

// shownFirst returns how many arguments of e can be printed before it has defined its local columns.
func shownFirst(e *plan.Expr) int {
	if e.Op == plan.OpAny || e.Op == plan.OpLet || e.Op == plan.OpMap {
		return len(e.Args) - 1
	}
	return len(e.Args)
}

func call(e *plan.Expr, args []string) string {
	switch f := e.Func; {
	case f == nil || f.Cast != 0 || f == syntax.ThroughText:
		return cast(args[0], e)
	case f == syntax.Array || f == syntax.NestedArray:
		return "ARRAY[" + commas(args) + "]"
	case f == syntax.RowIsNull || f == syntax.RowIsNotNull:
		return "(" + args[0] + " " + f.Name + ")"
	case strings.HasPrefix(f.Name, syntax.FitPrefix):
		return cast(strings.TrimSuffix(args[0], "::"+e.Type.String()), e)
	case strings.HasPrefix(f.Name, syntax.FieldPrefix):
		return "(" + args[0] + ").f" + strings.TrimPrefix(f.Name, syntax.FieldPrefix)
	case f.Name != "" && strings.Trim(f.Name, "[]") == "":
		return "(" + args[0] + ")[" + strings.Join(args[1:], "][") + "]"
	case f.Symbol != "" && len(args) == 1:
		return "(" + f.Symbol + " " + args[0] + ")"
	case f.Symbol != "" && len(args) == 2:
		return infix(args[0], f.Symbol, args[1])
	}
	return e.Func.Name + "(" + commas(args) + ")"
}

func cast(operand string, e *plan.Expr) string {
	return "(" + operand + ")::" + e.Type.NameWith(e.Typmod)
}

func (d *describer) constant(e *plan.Expr) string {
	if e.Value.Null {
		return "NULL::" + e.Type.NameWith(e.Typmod)
	}
	text := e.Type.Text(d.env, e.Value)
	switch {
	case e.Type == types.Bool:
		return fmt.Sprint(e.Value.Int != 0)
	case (e.Type == types.Int4 || e.Type == types.Numeric && strings.Contains(text, ".")) && text[0] != '-':
		return text
	}
	return quote.Literal(text) + "::" + e.Type.NameWith(e.Typmod)
}

// subquery returns how an expression refers to a subquery, and describes it the first time.
func (d *describer) subquery(q *plan.Subquery, operands []string) string {
	name, described := d.subplans[q]
	if !described {
		role := "SubPlan"
		if q.Kind != plan.Any && plan.Outer(q.Query).Empty() {
			role = "InitPlan"
		}
		s := d.describe(q.Query)
		name = fmt.Sprintf("%s %d", role, len(d.subplans)+1)
		s.role, s.name = role, name
		d.subplans[q], d.pending = name, append(d.pending, s)
	}
	switch q.Kind {
	case plan.Exists:
		return "EXISTS(" + name + ")"
	case plan.Any:
		for i, id := range q.Operands {
			d.define(id, operands[i])
		}
		return "(ANY " + d.expr(q.Test) + " FROM " + name + ")"
	}
	return "(" + name + ")"
}

func (d *describer) sortKey(key plan.SortKey) string {
	text := d.expr(key.Expr)
	switch {
	case key.Descending && key.NullsFirst:
		return text + " DESC"
	case key.Descending:
		return text + " DESC NULLS LAST"
	case key.NullsFirst:
		return text + " NULLS FIRST"
	}
	return text
}

func (d *describer) aggregateCall(c *plan.AggregateCall) string {
	args, order := each(c.Args, d.expr), "ORDER BY "+commas(each(c.Order, d.sortKey))
	text := commas(args)
	switch {
	case len(args) == 0 && c.Func.Aggregate != nil:
		text = "*"
	case c.Func.DirectArgs >= 0:
		text = commas(args[:len(c.DirectArgs())]) + ") WITHIN GROUP (" + order
	case len(c.Order) > 0:
		text += " " + order
	}
	if c.Distinct {
		text = "DISTINCT " + text
	}
	if c.Filter != nil {
		text += ") FILTER (WHERE " + d.expr(c.Filter)
	}
	return c.Func.Name + "(" + text + ")"
}

func (d *describer) conditions(list []*plan.Expr) string { return conjunction(each(list, d.expr)) }

func (d *describer) equalities(left, right []*plan.Expr) string {
	terms := make([]string, len(left))
	for i := range terms {
		terms[i] = infix(d.expr(left[i]), "=", d.expr(right[i]))
	}
	return conjunction(terms)
}

func conjunction(terms []string) string {
	if len(terms) > 1 {
		return "(" + strings.Join(terms, " AND ") + ")"
	}
	return strings.Join(terms, "")
}

func infix(left, symbol, right string) string { return "(" + left + " " + symbol + " " + right + ")" }

func commas(list []string) string { return strings.Join(list, ", ") }

func each[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}
