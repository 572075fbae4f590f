package deparse

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/quote"
)

func (p *printer) fromItem(node *pg.Node) string {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		return p.relation(n.RangeVar)
	case *pg.Node_JoinExpr:
		return p.join(n.JoinExpr)
	case *pg.Node_RangeSubselect:
		s := n.RangeSubselect
		return only(s.Lateral, "LATERAL ") + "(" + indent(p.query(s.Subquery.GetSelectStmt(), nil)) + ")" + alias(s.Alias)
	case *pg.Node_RangeFunction:
		return p.functions(n.RangeFunction)
	}
	return p.refuse(parse.Describe(node))
}

func alias(a *pg.Alias) string {
	if a == nil {
		return ""
	}
	return " " + quote.Ident(a.Aliasname) + columnList(a.Colnames)
}

// relation keeps a renamed table's old name as its alias, by which the rest of the query goes on knowing it.
func (p *printer) relation(v *pg.RangeVar) string {
	r := p.Relations[v]
	if r == nil {
		return quote.Ident(v.Relname) + alias(v.Alias)
	}
	name, _ := p.RelationName(r.OID)
	if slices.Contains(p.ctes, r.Name) {
		name = p.Qualified(r.Parent, r.Name)
	}
	return name + alias(v.Alias) + only(v.Alias == nil && r.Name != v.Relname, " "+quote.Ident(v.Relname))
}

func (p *printer) join(n *pg.JoinExpr) string {
	word, condition := only(n.Jointype != pg.JoinType_JOIN_INNER, words(n.Jointype, "JOIN_")+" ")+"JOIN ", ""
	if (n.IsNatural || n.UsingClause != nil) && p.columnsChanged(n.IsNatural, parse.Strings(n.UsingClause)) {
		return p.refuse("a join by the names of columns that have changed")
	}
	switch {
	case n.IsNatural:
		word = "NATURAL " + word
	case n.UsingClause != nil:
		condition = " USING " + columnList(n.UsingClause) + only(n.JoinUsingAlias != nil, " AS"+alias(n.JoinUsingAlias))
	case n.Quals == nil:
		word = "CROSS " + word
	default:
		condition = " ON " + only(!p.Pretty, "(") + indent(p.text(n.Quals)) + only(!p.Pretty, ")")
	}
	right := p.fromItem(n.Rarg)
	if nested := n.Rarg.GetJoinExpr(); p.Pretty && nested != nil && nested.Alias == nil {
		right = "(" + right + ")"
	}
	text := p.fromItem(n.Larg) + newline + "     " + word + right + condition
	if p.Pretty && n.Alias == nil {
		return text
	}
	return "(" + text + ")" + alias(n.Alias)
}

// columnsChanged reports whether a table of the query has renamed any of some columns, or with all set has gained or
// renamed any column.
func (p *printer) columnsChanged(all bool, names []string) bool {
	for _, r := range p.Relations {
		known, recorded := p.stored.Columns[r.OID]
		for _, now := range r.Columns {
			i := slices.IndexFunc(known, func(c catalog.SourceColumn) bool { return c.ID == now.ID })
			if i < 0 && recorded && all || i >= 0 && known[i].Name != now.Name && (all || slices.Contains(names, known[i].Name)) {
				return true
			}
		}
	}
	return false
}

func (p *printer) functions(n *pg.RangeFunction) string {
	text := commas(n.Functions, func(node *pg.Node) string {
		items := node.GetList().Items
		columns := items[1].GetList().GetItems()
		return p.text(items[0]) + only(columns != nil, " AS "+p.columnDefs(columns))
	})
	if n.IsRowsfrom {
		text = "ROWS FROM(" + text + ")"
	}
	text = only(n.Lateral, "LATERAL ") + text + only(n.Ordinality, " WITH ORDINALITY") + alias(n.Alias)
	return text + only(n.Coldeflist != nil, only(n.Alias == nil, " AS ")+p.columnDefs(n.Coldeflist))
}

func (p *printer) columnDefs(nodes []*pg.Node) string {
	return "(" + commas(nodes, func(node *pg.Node) string {
		t := p.Types[node.GetColumnDef().TypeName]
		return quote.Ident(node.GetColumnDef().Colname) + " " + p.FormatType(t.Type, t.Typmod)
	}) + ")"
}
