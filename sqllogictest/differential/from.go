package differential

import (
	"fmt"
	"slices"
)

// A relation is something that FROM can name: a table, a view or a CTE.
type relation struct {
	name    string
	columns []column
	rows    int  // At most this many.
	hasID   bool // Its column id tells its rows apart.
}

// A fromItem is a part of a FROM clause.
type fromItem struct {
	sql      string
	columns  []column
	identity []string // As in scope.
	rows     int
}

func (r relation) as(alias string) fromItem {
	item := fromItem{sql: r.name + " " + alias, rows: r.rows}
	item.columns = each(r.columns, func(c column) column { return column{sql: alias + "." + c.sql, typ: c.typ} })
	if r.hasID {
		item.identity = []string{alias + ".id"}
	}
	return item
}

// numbered makes columns named c1, c2 and so on.
func numbered(types []*sqlType) []column {
	columns := make([]column, len(types))
	for i, t := range types {
		columns[i] = column{sql: fmt.Sprint("c", i+1), typ: t}
	}
	return columns
}

// renamed makes an item of a subquery or a function call, and numbers its columns.
func (g *generator) renamed(sql string, types []*sqlType, rows int) fromItem {
	columns := numbered(types)
	item := relation{sql, columns, rows, false}.as(g.name("d"))
	item.sql += " (" + list(each(columns, sqlOf)) + ")"
	return item
}

func (g *generator) derived(q query) fromItem { return g.renamed("("+q.sql+")", q.types, q.rows) }

// from makes a FROM clause, without the keyword, and returns the scope of its rows.
func (g *generator) from(outer scope) (string, scope) {
	item := g.joins(outer, pick(g, 0, 0, 0, 1, 1, 2, 3))
	return item.sql, outer.over(item)
}

// over is the scope of an item's rows, in a query that begins in s.
func (s scope) over(item fromItem) scope {
	s.columns, s.identity, s.rows = item.columns, item.identity, s.rows*item.rows
	return s
}

func (g *generator) joins(s scope, count int) fromItem {
	item := g.item(s)
	for ; count > 0 && s.rows*item.rows*smallTableRows <= maxWork; count-- {
		item = g.join(s, item, count)
	}
	return item
}

func (g *generator) item(s scope) fromItem {
	affordable := where(g.relations, func(r relation) bool { return s.rows*r.rows <= maxWork })
	switch {
	case len(affordable) == 0 || g.chance(5):
		types, rows := g.someTypes(3), g.between(1, 3)
		row := func() string { return "(" + list(each(types, func(t *sqlType) string { return g.leaf(s, t) })) + ")" }
		return g.renamed("(VALUES "+list(times(rows, row))+")", types, rows)
	case s.depth > 0 && g.chance(25):
		s.depth--
		return g.derived(g.query(s, append(g.someTypes(3), int4Type)))
	}
	return pick(g, affordable...).as(g.name("r"))
}

func (g *generator) lateralItem(s scope) fromItem {
	var item fromItem
	switch {
	case s.depth >= 0 && g.chance(70):
		item = g.derived(g.query(s, g.someTypes(3)))
	case g.chance(50):
		item = g.renamed(g.fill("generate_series($int4 % 3, $int4 % 4)", s, nil, 0), []*sqlType{int4Type}, 6)
	default:
		item = g.renamed(g.fill("unnest(($ints)[:4]) WITH ORDINALITY", s, nil, 0), []*sqlType{int4Type, int8Type}, 8)
	}
	item.sql = "LATERAL " + item.sql
	return item
}

// join joins one more item, or a parenthesized pair of them, to left.
func (g *generator) join(s scope, left fromItem, remaining int) fromItem {
	kind := pick(g, "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	beside := s
	beside.rows *= left.rows
	var right fromItem
	switch {
	case g.chance(15):
		kind, right = pick(g, "JOIN", "LEFT JOIN"), g.lateralItem(s.over(left).nested())
	case remaining > 1 && g.chance(30):
		right = g.join(beside, g.item(beside), 0)
		right.sql = "(" + right.sql + ")"
	default:
		right = g.item(beside)
	}

	joined := fromItem{columns: slices.Concat(left.columns, right.columns), rows: left.rows*right.rows + 1}
	if left.identity != nil && right.identity != nil {
		joined.identity = slices.Concat(left.identity, right.identity)
	}
	twoTables := len(joined.identity) == 2
	equality, linked := g.link(left.columns, right.columns, "=")
	condition := ""
	switch n := g.rand.IntN(100); {
	case n < 5:
		kind = "CROSS JOIN"
	case n < 10 && twoTables:
		kind = "NATURAL " + kind
	case n < 25 && twoTables:
		alias := g.name("u")
		condition = " USING (id) AS " + alias
		joined.columns = append(joined.columns, column{sql: alias + ".id", typ: int4Type})
	case n < 65 && linked:
		condition = " ON " + equality
	case (n < 85 || kind == "FULL JOIN") && linked: // PostgreSQL has no FULL JOIN without an equality.
		condition = " ON " + equality + " AND " + g.predicate(s.over(joined), 1)
	case kind == "FULL JOIN":
		condition = " ON true"
	default:
		condition = " ON " + g.predicate(s.over(joined), 1)
	}
	joined.sql = left.sql + " " + kind + " " + right.sql + condition
	return joined
}
