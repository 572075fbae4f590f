package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/quote"
)

// An output is one column of a select list.
type output struct {
	text, name string
	// natural is the name that the column needs no AS for.
	natural string
	// byPosition is set if its text, as a key of ORDER BY, could mean another output.
	byPosition bool
}

// query prints a query, with a blank before it. Names, if set, are for its columns.
func (p *printer) query(n *pg.SelectStmt, names []string) string {
	outer := p.qualify
	p.qualify = p.depth > 0 || len(n.FromClause) != 1 || n.FromClause[0].GetJoinExpr() != nil
	p.depth++
	defer func() { p.qualify, p.depth = outer, p.depth-1 }()

	text := p.with(n.WithClause)
	outputs := p.outputs(n, names)
	switch {
	case n.Larg != nil:
		text += p.setOperand(n, n.Larg, names) + newline + words(n.Op, "SETOP_") + only(n.All, " ALL") + newline + p.setOperand(n, n.Rarg, names)
	case n.ValuesLists != nil:
		text += p.values(n.ValuesLists, names)
	default:
		text += p.selection(n, outputs, names)
	}
	if n.SortClause != nil {
		text += newline + "  ORDER BY " + indent(p.sortKeys(n.SortClause, p.key(outputs)))
	}
	if n.LimitOffset != nil {
		text += newline + " OFFSET " + p.unconverted(n.LimitOffset).text
	}
	if n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		text += newline + " FETCH FIRST (" + p.unconverted(n.LimitCount).text + ") ROWS WITH TIES"
	} else if n.LimitCount != nil {
		text += newline + " LIMIT " + p.unconverted(n.LimitCount).text
	}
	for _, node := range n.LockingClause {
		text += newline + locking(node.GetLockingClause())
	}
	return text
}

func (p *printer) with(n *pg.WithClause) string {
	if n == nil {
		return ""
	}
	return " WITH " + only(n.Recursive, "RECURSIVE ") + commas(n.Ctes, func(node *pg.Node) string {
		c := node.GetCommonTableExpr()
		p.ctes = append(p.ctes, c.Ctename)
		return quote.Ident(c.Ctename) + columnList(c.Aliascolnames) + " AS " +
			only(c.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever, "NOT ") +
			only(c.Ctematerialized > pg.CTEMaterialize_CTEMaterializeDefault, "MATERIALIZED ") +
			"(" + indent(newline+p.query(c.Ctequery.GetSelectStmt(), nil)+newline) + ")" + p.traversal(c)
	}) + newline
}

// traversal prints SEARCH and CYCLE.
func (p *printer) traversal(c *pg.CommonTableExpr) (text string) {
	if s := c.SearchClause; s != nil {
		text += " SEARCH " + only(s.SearchBreadthFirst, "BREADTH") + only(!s.SearchBreadthFirst, "DEPTH") + " FIRST BY " +
			idents(parse.Strings(s.SearchColList)) + " SET " + quote.Ident(s.SearchSeqColumn)
	}
	if s := c.CycleClause; s != nil {
		marks := " TO " + p.text(s.CycleMarkValue) + " DEFAULT " + p.text(s.CycleMarkDefault)
		text += " CYCLE " + idents(parse.Strings(s.CycleColList)) + " SET " + quote.Ident(s.CycleMarkColumn) +
			only(marks != " TO true DEFAULT false", marks) + " USING " + quote.Ident(s.CyclePathColumn)
	}
	return text
}

func columnList(names []*pg.Node) string {
	return only(names != nil, "("+idents(parse.Strings(names))+")")
}

func (p *printer) setOperand(parent, n *pg.SelectStmt, names []string) string {
	text := p.query(n, names)
	if n.WithClause != nil || n.SortClause != nil || n.LimitCount != nil || n.LimitOffset != nil ||
		n.Larg != nil && (n == parent.Rarg || n.Op != parent.Op || n.All != parent.All) {
		return "(" + text + ")"
	}
	return text
}

func (p *printer) values(rows []*pg.Node, names []string) string {
	text := " VALUES " + commas(rows, func(row *pg.Node) string {
		return "(" + strings.Join(each(row.GetList().Items, p.text), ",") + ")"
	})
	for i, name := range names {
		if name != "column"+strconv.Itoa(i+1) {
			return " SELECT *" + newline + "   FROM (" + text + ") v(" + idents(names) + ")"
		}
	}
	return text
}

// outputs lists a query's columns under the names that its own clauses know them by.
func (p *printer) outputs(n *pg.SelectStmt, names []string) (list []output) {
	combined := n.Larg != nil
	for n.Larg != nil {
		n = n.Larg
	}
	for _, node := range n.TargetList {
		target := node.GetResTarget()
		ref := target.Val.GetColumnRef()
		for _, c := range p.Columns[ref] {
			name := cmp.Or(target.Name, c.Written)
			list = append(list, output{text: p.column(c), name: name, natural: c.Name})
		}
		switch steps := target.Val.GetAIndirection().GetIndirection(); {
		case p.Columns[ref] != nil && !isStar(ref):
			list[len(list)-1].text = p.columnRef(ref)
		case isStar(ref):
		case steps != nil && steps[len(steps)-1].GetAStar() != nil:
			list = append(list, p.fields(target.Val.GetAIndirection())...)
		default:
			text := p.unconverted(target.Val).text
			if strings.HasSuffix(text, ".*") { // Without its cast, a whole row would be read back as its columns.
				text += "::" + p.TypeName(p.Exprs[target.Val].Type)
			}
			list = append(list, output{
				text: text, name: cmp.Or(target.Name, bind.ColumnName(target.Val), "?column?"),
				byPosition: target.Val.GetAConst() != nil || target.Val.GetTypeCast().GetArg().GetAConst() != nil,
			})
		}
	}
	for i := range list {
		o := &list[i]
		o.byPosition = o.byPosition || combined || o.natural != "" && o.natural != finalName(list, names, i) && !p.qualify
	}
	return list
}

// fields expands (row).* to the fields that the row has.
func (p *printer) fields(n *pg.A_Indirection) (list []output) {
	row := p.Exprs[n.Arg]
	if row == nil || len(n.Indirection) > 1 {
		p.refuse("the fields of a field")
		return nil
	}
	for _, f := range row.Type.Underlying().Fields {
		list = append(list, output{text: "(" + p.text(n.Arg) + ")." + quote.Ident(f.Name), name: f.Name})
	}
	return list
}

func finalName(outputs []output, names []string, i int) string {
	if i < len(names) {
		return names[i]
	}
	return outputs[i].name
}

// key returns the printer of a key that may be the name or the position of an output.
func (p *printer) key(outputs []output) func(*pg.Node) string {
	return func(node *pg.Node) string {
		fields := node.GetColumnRef().GetFields()
		at := int(node.GetAConst().GetIval().GetIval()) - 1
		if named := slices.IndexFunc(outputs, func(o output) bool { return o.name == lastName(fields) }); named >= 0 {
			if p.Exprs[node] == nil {
				at = named
			} else if text := p.text(node); text != outputs[named].text {
				outer := p.qualify
				p.qualify = true // Alone, the name would mean that output.
				defer func() { p.qualify = outer }()
			}
		}
		switch {
		case at < 0 || at >= len(outputs):
			return p.text(node)
		case outputs[at].byPosition:
			return strconv.Itoa(at + 1)
		}
		return outputs[at].text
	}
}

func (p *printer) selection(n *pg.SelectStmt, outputs []output, names []string) string {
	text := " SELECT" + only(n.DistinctClause != nil, " DISTINCT")
	if n.DistinctClause != nil && n.DistinctClause[0].GetNode() != nil {
		text += " ON (" + commas(n.DistinctClause, p.key(outputs)) + ")"
	}
	for i, o := range outputs {
		text += only(i > 0, ",")
		if !strings.HasPrefix(o.text, newline) {
			text += only(i > 0, newline+"   ") + " "
		}
		name := finalName(outputs, names, i)
		text += indent(o.text) + only(name != o.natural, " AS "+quote.Ident(name))
	}
	if n.FromClause != nil {
		text += newline + "   FROM " + strings.Join(each(n.FromClause, p.fromItem), ","+newline+"    ")
	}
	text += p.optional(newline+"  WHERE ", n.WhereClause)
	if n.GroupClause != nil {
		text += newline + "  GROUP BY " + only(n.GroupDistinct, "DISTINCT ") + indent(p.groups(n.GroupClause, p.key(outputs)))
	}
	text += p.optional(newline+" HAVING ", n.HavingClause)
	return text + only(n.WindowClause != nil, newline+"  WINDOW ") + commas(n.WindowClause, func(node *pg.Node) string {
		return quote.Ident(node.GetWindowDef().Name) + " AS " + p.window(node.GetWindowDef())
	})
}

func (p *printer) groups(nodes []*pg.Node, key func(*pg.Node) string) string {
	return commas(nodes, func(node *pg.Node) string {
		if set := node.GetGroupingSet(); set != nil {
			return map[pg.GroupingSetKind]string{
				pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP", pg.GroupingSetKind_GROUPING_SET_CUBE: "CUBE",
				pg.GroupingSetKind_GROUPING_SET_SETS: "GROUPING SETS ",
			}[set.Kind] + "(" + p.groups(set.Content, key) + ")"
		}
		if row := node.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
			return "(" + p.groups(row.Args, key) + ")"
		}
		return key(node)
	})
}

func locking(n *pg.LockingClause) string {
	return " FOR " + map[pg.LockClauseStrength]string{
		pg.LockClauseStrength_LCS_FORKEYSHARE: "KEY SHARE", pg.LockClauseStrength_LCS_FORSHARE: "SHARE",
		pg.LockClauseStrength_LCS_FORNOKEYUPDATE: "NO KEY UPDATE", pg.LockClauseStrength_LCS_FORUPDATE: "UPDATE",
	}[n.Strength] + only(n.LockedRels != nil, " OF ") +
		commas(n.LockedRels, func(node *pg.Node) string { return quote.Ident(node.GetRangeVar().Relname) }) +
		only(n.WaitPolicy == pg.LockWaitPolicy_LockWaitSkip, " SKIP LOCKED") + only(n.WaitPolicy == pg.LockWaitPolicy_LockWaitError, " NOWAIT")
}
