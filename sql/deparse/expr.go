package deparse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// expr prints an expression with the implicit conversion that its place gives it.
func (p *printer) expr(node *pg.Node) phrase {
	f := p.unconverted(node)
	if to := p.Converted[p.Exprs[node]]; to != nil && to.Category != types.PseudoCategory && !types.Same(to, p.Exprs[node].Type) {
		return p.cast(f, p.FormatType(to, types.NoTypmod))
	}
	return f
}

func (p *printer) text(node *pg.Node) string { return p.expr(node).text }

func (p *printer) list(nodes []*pg.Node) string { return commas(nodes, p.text) }

func (p *printer) callOf(name string, args []*pg.Node) phrase {
	return phrase{name + "(" + p.list(args) + ")", functionCall}
}

// words returns the keywords that a constant of the grammar is named after.
func words(constant fmt.Stringer, prefix string) string {
	return strings.ReplaceAll(strings.TrimPrefix(constant.String(), prefix), "_", " ")
}

func (p *printer) unconverted(node *pg.Node) phrase {
	switch n := node.Node.(type) {
	case *pg.Node_ColumnRef:
		return phrase{text: p.columnRef(n.ColumnRef)}
	case *pg.Node_AConst:
		return p.literal(node)
	case *pg.Node_TypeCast:
		return p.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return p.operator(n.AExpr, p.Exprs[node])
	case *pg.Node_BoolExpr:
		return p.logical(n.BoolExpr)
	case *pg.Node_FuncCall:
		return p.funcCall(n.FuncCall)
	case *pg.Node_NamedArgExpr:
		return phrase{text: quote.Ident(n.NamedArgExpr.Name) + " => " + p.text(n.NamedArgExpr.Arg)}
	case *pg.Node_NullTest:
		return p.compound(operation, p.expr(n.NullTest.Arg).operand(), words(n.NullTest.Nulltesttype, ""))
	case *pg.Node_BooleanTest:
		return p.compound(operation, p.expr(n.BooleanTest.Arg).operand(), words(n.BooleanTest.Booltesttype, ""))
	case *pg.Node_JsonIsPredicate:
		test := n.JsonIsPredicate
		return p.compound(operation, p.expr(test.Expr).operand(), "IS JSON"+
			only(test.ItemType != pg.JsonValueType_JS_TYPE_ANY, words(test.ItemType, "JS_TYPE"))+only(test.UniqueKeys, " WITH UNIQUE KEYS"))
	case *pg.Node_CaseExpr:
		return phrase{text: p.caseExpr(n.CaseExpr)}
	case *pg.Node_CoalesceExpr:
		return p.callOf("COALESCE", n.CoalesceExpr.Args)
	case *pg.Node_MinMaxExpr:
		return p.callOf(words(n.MinMaxExpr.Op, "IS_"), n.MinMaxExpr.Args)
	case *pg.Node_GroupingFunc:
		return p.callOf("GROUPING", n.GroupingFunc.Args)
	case *pg.Node_RowExpr:
		return phrase{text: p.callOf("ROW", n.RowExpr.Args).text}
	case *pg.Node_AArrayExpr:
		return phrase{text: "ARRAY[" + p.list(n.AArrayExpr.Elements) + "]"}
	case *pg.Node_AIndirection:
		return phrase{text: p.indirection(n.AIndirection)}
	case *pg.Node_SubLink:
		return phrase{text: p.subLink(n.SubLink)}
	case *pg.Node_CollateClause:
		names := parse.Strings(n.CollateClause.Collname)
		return p.compound(operation, p.expr(n.CollateClause.Arg).operand(), "COLLATE", quote.Ident(names[len(names)-1]))
	case *pg.Node_SqlvalueFunction:
		name, precise := strings.CutSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")
		return phrase{name + only(precise, fmt.Sprintf("(%d)", n.SqlvalueFunction.Typmod)), functionCall}
	}
	return phrase{p.sqlJSON(node), functionCall}
}

func (p *printer) column(c bind.NamedColumn) string {
	if p.inDomain {
		return "VALUE"
	}
	return only(p.qualify && c.Source != "", quote.Ident(c.Source)+".") + quote.Ident(c.Name)
}

func isStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

func (p *printer) columnRef(ref *pg.ColumnRef) string {
	columns, parts := p.Columns[ref], parse.Strings(ref.Fields)
	last := len(parts) - 1
	switch {
	case columns != nil && (columns[0].Source != "" || last == 0):
		return commas(columns, p.column)
	case isStar(ref):
		return strings.Join(append(each(parts[:last], quote.Ident), "*"), ".")
	case columns != nil:
		parts[last] = columns[0].Name
	case last == 0 && parts[0] == "user":
		return "USER"
	}
	return strings.Join(each(parts, quote.Ident), ".")
}

func (p *printer) literal(node *pg.Node) phrase {
	e := p.Exprs[node]
	if e == nil {
		text, err := parse.ExprText(node)
		p.err = cmp.Or(p.err, err)
		return phrase{text: text}
	}
	return phrase{text: p.constant(cmp.Or(p.Typed[e], e), types.NoTypmod)}
}

// constant writes a value so that it reads back with its type.
func (p *printer) constant(e *plan.Expr, typmod int32) string {
	label := only(e.Type != types.Unknown, "::"+p.FormatType(e.Type, typmod))
	if e.Value.Null {
		return "NULL" + label
	}
	text := e.Type.Text(p.Values, e.Value)
	unsigned := text != "" && '0' <= text[0] && text[0] <= '9'
	switch {
	case e.Type == types.Bool:
		return fmt.Sprint(e.Value.Int != 0)
	case e.Type == types.Int4 && unsigned:
		return text
	case e.Type == types.Numeric && unsigned && strings.Contains(text, "."):
		return text + only(typmod >= 0, label)
	}
	return stringConstant(text) + label
}

func stringConstant(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (p *printer) typeCast(n *pg.TypeCast) phrase {
	to, from := p.Types[n.TypeName], p.Exprs[n.Arg]
	elements := n.Arg.GetAArrayExpr().GetElements()
	switch typed := p.Typed[from]; {
	case typed != nil && types.Same(typed.Type, to.Type):
		return phrase{text: p.constant(typed, to.Typmod)}
	case from != nil && types.Same(from.Type, to.Type) && from.Typmod == to.Typmod && n.Arg.GetSubLink() == nil: // ANY ((query)) reads rows.
		return p.unconverted(n.Arg)
	case n.Arg.GetAArrayExpr() == nil:
		return p.cast(p.unconverted(n.Arg), p.FormatType(to.Type, to.Typmod))
	case elements != nil && to.Type.Base == nil && to.Typmod < 0 &&
		!slices.ContainsFunc(elements, func(e *pg.Node) bool { return e.GetAConst().GetSval() == nil }):
		return p.unconverted(n.Arg) // Each element shows the type.
	}
	return phrase{text: p.unconverted(n.Arg).text + "::" + p.FormatType(to.Type, to.Typmod)}
}

func (p *printer) logical(n *pg.BoolExpr) phrase {
	args := make([]phrase, len(n.Args))
	for i, arg := range n.Args {
		args[i] = p.expr(arg)
	}
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return p.junction(conjunction, args...)
	case pg.BoolExprType_OR_EXPR:
		return p.junction(disjunction, args...)
	}
	return p.compound(negation, "NOT", args[0].within(operation))
}

func (p *printer) caseExpr(n *pg.CaseExpr) string {
	text := newline + "CASE"
	if n.Arg != nil {
		text += " " + p.unconverted(n.Arg).text
	}
	for _, node := range n.Args {
		text += newline + "    WHEN " + p.text(node.GetCaseWhen().Expr) + " THEN " + p.text(node.GetCaseWhen().Result)
	}
	if n.Defresult != nil {
		return text + newline + "    ELSE " + p.text(n.Defresult) + newline + "END"
	}
	last := p.Exprs[n.Args[len(n.Args)-1].GetCaseWhen().Result]
	return text + newline + "    ELSE NULL::" + p.FormatType(p.finalType(last), types.NoTypmod) + newline + "END"
}

// finalType is the type of an expression once its place has converted it.
func (p *printer) finalType(e *plan.Expr) *types.Type {
	return cmp.Or(p.Converted[e], cmp.Or(p.Typed[e], e).Type)
}

func (p *printer) indirection(n *pg.A_Indirection) string {
	text := p.unconverted(n.Arg).text
	if n.Arg.GetColumnRef() == nil || n.Indirection[0].GetAIndices() == nil {
		text = "(" + text + ")"
	}
	for _, step := range n.Indirection {
		switch at := step.GetAIndices(); {
		case at != nil:
			text += "[" + p.optional("", at.Lidx) + only(at.IsSlice, ":") + p.optional("", at.Uidx) + "]"
		case step.GetAStar() != nil:
			text += ".*"
		default:
			text += "." + quote.Ident(step.GetString_().Sval)
		}
	}
	return text
}

// optional prints an expression after some words, or nothing if it is absent.
func (p *printer) optional(before string, node *pg.Node) string {
	if node == nil {
		return ""
	}
	return before + indent(p.text(node))
}

func (p *printer) subLink(n *pg.SubLink) string {
	query := "(" + p.query(n.Subselect.GetSelectStmt(), nil) + ")"
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "(EXISTS " + query + ")"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "ARRAY" + query
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		test := cmp.Or(lastName(n.OperName), "=") + " " + strings.TrimSuffix(n.SubLinkType.String(), "_SUBLINK")
		if test == "= ANY" {
			test = "IN"
		}
		subject := p.expr(n.Testexpr).operand()
		if row := n.Testexpr.GetRowExpr(); len(row.GetArgs()) > 1 {
			subject = "(" + p.list(row.Args) + ")"
		}
		return "(" + subject + " " + test + " " + query + ")"
	}
	return query
}

func lastName(nodes []*pg.Node) string {
	if len(nodes) == 0 {
		return ""
	}
	return nodes[len(nodes)-1].GetString_().GetSval()
}
