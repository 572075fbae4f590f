package deparse

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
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
	case *pg.Node_JsonTable:
		return p.jsonTable(n.JsonTable)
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
	if v.Alias == nil {
		return name + only(r.Name != v.Relname, " "+quote.Ident(v.Relname))
	}
	// The names of an alias go by place, so those of dropped columns must go too.
	var columns []*pg.Node
	for i, column := range v.Alias.Colnames {
		if known := p.stored.Columns[r.OID]; i >= len(known) || r.ColumnWithID(known[i].ID) >= 0 {
			columns = append(columns, column)
		}
	}
	return name + " " + quote.Ident(v.Alias.Aliasname) + columnList(columns)
}

func (p *printer) join(n *pg.JoinExpr) string {
	word, condition := only(n.Jointype != pg.JoinType_JOIN_INNER, words(n.Jointype, "JOIN_")+" ")+"JOIN ", ""
	using := p.Using[n]
	if p.columnsChanged(n.Alias.GetColnames() != nil, using) {
		return p.refuse("a join by the names or the places of columns that have changed")
	}
	switch {
	case len(using) > 0:
		condition = " USING (" + idents(using) + ")" + only(n.JoinUsingAlias != nil, " AS"+alias(n.JoinUsingAlias))
	case n.Quals == nil && n.Jointype == pg.JoinType_JOIN_INNER:
		word = "CROSS " + word
	case n.Quals == nil:
		condition = " ON TRUE"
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

// columnsChanged reports whether a table of the query has renamed any of some columns, or with all set has gained,
// lost or renamed any column.
func (p *printer) columnsChanged(all bool, names []string) bool {
	for _, r := range p.Relations {
		known, recorded := p.stored.Columns[r.OID]
		if all && recorded && len(known) != len(r.Columns) {
			return true
		}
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
		call := p.unconverted(items[0])
		if cast := items[0].GetTypeCast(); cast != nil {
			to := p.Types[cast.TypeName]
			call.text = "CAST(" + call.text + " AS " + p.FormatType(to.Type, to.Typmod) + ")"
		}
		return call.text + only(columns != nil, " AS "+p.columnDefs(columns))
	})
	if n.IsRowsfrom {
		text = "ROWS FROM(" + text + ")"
	}
	text = only(n.Lateral, "LATERAL ") + text + only(n.Ordinality, " WITH ORDINALITY")
	columns := p.Functions[n]
	if len(columns) == 0 {
		return text + alias(n.Alias)
	}
	text += " " + quote.Ident(cmp.Or(n.Alias.GetAliasname(), columns[0].Source))
	if n.Coldeflist != nil {
		return text + p.columnDefs(n.Coldeflist)
	}
	names := each(columns, func(c bind.NamedColumn) string { return c.Name })
	copy(names, parse.Strings(n.Alias.GetColnames()))
	return text + "(" + idents(names) + ")"
}

func (p *printer) columnDefs(nodes []*pg.Node) string {
	return "(" + commas(nodes, func(node *pg.Node) string {
		t := p.Types[node.GetColumnDef().TypeName]
		return quote.Ident(node.GetColumnDef().Colname) + " " + p.FormatType(t.Type, t.Typmod)
	}) + ")"
}
