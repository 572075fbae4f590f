package bind

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
)

// This file holds both ends of WHERE CURRENT OF. They meet in the row's id, which stays with it through any update.

// CursorRowFunc names the function of a cursor and a table's OID that returns the id of the row which the cursor is on.
const CursorRowFunc = "tarn_cursor_row_id"

// currentOf returns the condition that a WHERE CURRENT OF stands for.
func currentOf(n *pg.CurrentOfExpr, d *destination, src *source) *pg.Node {
	if d.views != nil {
		unsupported(-1, "WHERE CURRENT OF on a view")
	}
	column := pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(src.name), pg.MakeStrNode("_row_id")}, -1)
	current := pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode(catalog.SystemSchemaName), pg.MakeStrNode(CursorRowFunc)},
		[]*pg.Node{pg.MakeAConstStrNode(n.CursorName, -1), pg.MakeAConstStrNode(strconv.Itoa(int(d.Table.OID)), -1)}, -1)
	return pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, []*pg.Node{pg.MakeStrNode("=")}, column, current, -1)
}

// TrackRows makes a query whose rows are those of one table return their ids, after the columns of its result. It returns
// that table, or nil for any other query, which it leaves alone. The query must not have been optimized.
func TrackRows(query *plan.Query) *catalog.Relation {
	var projects []*plan.Project
	for node := query.Root; ; node = *node.Inputs()[0] {
		switch n := node.(type) {
		case *plan.Filter, *plan.Sort, *plan.Limit, *plan.LockRows:
		case *plan.Project:
			projects = append(projects, n)
		case *plan.Scan:
			at := slices.IndexFunc(n.Stored, func(c schema.Column) bool { return c.ID == schema.RowID })
			if at < 0 || len(projects) == 0 {
				return nil
			}
			id := n.Cols[at]
			for _, p := range projects[1:] {
				if !slices.Contains(p.Cols, id) {
					p.Add(id, query.Columns.Ref(id))
				}
			}
			projects[0].Add(query.Columns.For("", query.Columns.Ref(id)), query.Columns.Ref(id))
			return n.Table
		default:
			return nil
		}
	}
}
