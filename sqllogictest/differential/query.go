package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A query is a SELECT whose rows, taken as a multiset, are fully determined.
type query struct {
	sql      string
	types    []*sqlType
	rows     int  // At most this many.
	sortable bool // An ORDER BY can be appended to it.
}

// query makes a query that has columns of the given types. Of s, which has no columns yet, it may use the outer ones.
func (g *generator) query(s scope, types []*sqlType) query {
	switch n := g.rand.IntN(100); {
	case n < 10:
		return g.setOperation(s, types)
	case n < 18 && s.depth > 0:
		return g.with(s, types)
	case n < 24:
		return g.sorted(g.selectFrom(s, types), g.limit())
	}
	return g.selectFrom(s, types)
}

func (g *generator) selectFrom(outer scope, types []*sqlType) query {
	clauses, s := g.source(outer)
	if g.chance(30) {
		var grouping string
		grouping, s = g.group(s, types)
		clauses += grouping
	}
	var featured []column // Made for this select list, and so worth showing.
	if s.rows <= maxWindowRows && g.chance(18) {
		featured = each(some(g, 2, types), func(t *sqlType) column { return g.window(s, t) })
	}
	items := each(types, func(t *sqlType) string {
		if windows := ofType(featured, t); len(windows) > 0 && g.chance(85) {
			return pick(g, windows...).sql
		}
		return g.expr(s, t, pick(g, 0, 0, 1, 1, 2, 3))
	})
	q := query{types: types, rows: max(s.rows/outer.rows, 1), sortable: true}

	switch n := g.rand.IntN(100); {
	case n < 10:
		q.sql = "SELECT DISTINCT " + list(items) + clauses
		return g.settled(q)
	case n < 15:
		// The first row of each group is certain once the sort covers every column.
		order := g.rand.Perm(len(types))
		q.sql = fmt.Sprintf("SELECT DISTINCT ON (%d) %s%s%s", order[0]+1, list(canonicalized(items, types)), clauses, g.orderBy(order))
		q.sortable = false
		return q
	case n < 18 && types[0] == int4Type && s.rows*3 <= maxWork:
		items[0], q.rows = "generate_series(1, "+g.leaf(s, int4Type)+" % 4)", q.rows*3
	}
	q.sql = "SELECT " + list(items) + clauses
	return q
}

// source makes FROM and WHERE, and returns the scope of the rows that they yield.
func (g *generator) source(outer scope) (string, scope) {
	from, s := g.from(outer)
	return " FROM " + from + g.whereClause(s), s
}

func (g *generator) whereClause(s scope) string {
	correlation, correlated := g.link(s.columns, s.outer, g.comparison())
	switch {
	case correlated && g.chance(50):
		return " WHERE " + correlation
	case correlated && g.chance(50):
		return " WHERE " + correlation + pick(g, " AND ", " AND ", " OR ") + g.predicate(s, 1)
	case g.chance(60):
		return " WHERE " + g.predicate(s, pick(g, 0, 1, 2))
	}
	return ""
}

// group makes GROUP BY and HAVING, and returns the scope of the groups, which has aggregates of the wanted types.
func (g *generator) group(s scope, wanted []*sqlType) (string, scope) {
	grouped := scope{outer: s.outer, rows: s.rows, depth: s.depth}
	clause := ""
	if g.chance(75) {
		keys, sets := some(g, 3, s.columns), g.chance(25) && s.rows*8 <= maxWork
		if t := pick(g, wanted...); g.chance(40) && !sets {
			computed := g.apply(scope{columns: s.columns}, t, 1)
			// A constant in GROUP BY might be read as a position.
			if slices.ContainsFunc(s.columns, func(c column) bool { return strings.Contains(computed, c.sql) }) {
				keys[0] = column{computed, t, true}
			}
		}
		names := each(keys, sqlOf)
		for _, key := range keys {
			grouped.columns = append(grouped.columns, column{key.typ.canonicalize(key.sql), key.typ, key.local})
		}
		if sets {
			clause, grouped.rows = " GROUP BY "+g.groupingSets(names), s.rows*8
			grouped.columns = append(grouped.columns, column{"grouping(" + list(names) + ")", int4Type, true})
		} else {
			clause, grouped.identity = " GROUP BY "+list(names), names
		}
	}
	for _, t := range append(slices.Clone(wanted), int8Type) {
		grouped.columns = append(grouped.columns, g.aggregate(s, t))
	}
	if g.chance(25) {
		clause += " HAVING " + g.predicate(grouped, 1)
	}
	return clause, grouped
}

// groupingSets uses every key at least once, in at most eight sets.
func (g *generator) groupingSets(keys []string) string {
	switch g.rand.IntN(4) {
	case 0:
		return "ROLLUP (" + list(keys) + ")"
	case 1:
		return "CUBE (" + list(keys) + ")"
	case 2:
		return g.maybe(50, "DISTINCT ") + keys[0] + ", ROLLUP (" + list(keys) + ")"
	}
	sets := times(g.between(1, 3), func() string { return "(" + g.maybe(80, list(some(g, 2, keys))) + ")" })
	return "GROUPING SETS ((" + list(keys) + "), " + list(sets) + ")"
}

func (g *generator) setOperation(s scope, types []*sqlType) query {
	left, right := g.query(s, types), g.selectFrom(s, types)
	operator := pick(g, "UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
	q := query{fmt.Sprintf("(%s) %s (%s)", left.sql, operator, right.sql), types, left.rows + right.rows, true}
	if operator == "UNION ALL" {
		return q
	}
	return g.settled(q)
}

func (g *generator) with(s scope, types []*sqlType) query {
	s.depth--
	name := g.name("w")
	body, recursive := g.query(s, g.someTypes(3)), g.chance(30)
	if recursive {
		body = g.recursion(s, name, body)
	}
	cte := relation{name, numbered(body.types), body.rows, false}

	// Listed several times, to make it likely that the query uses it.
	defer func(before []relation) { g.relations = before }(g.relations)
	g.relations = slices.Concat(g.relations, slices.Repeat([]relation{cte}, len(g.relations)))
	q := g.selectFrom(s, types)
	materialization := pick(g, "", "", "MATERIALIZED ", "NOT MATERIALIZED ")
	if recursive {
		name = "RECURSIVE " + name
	}
	q.sql = fmt.Sprintf("WITH %s (%s) AS %s(%s) %s", name, list(each(cte.columns, sqlOf)), materialization, body.sql, q.sql)
	return q
}

// recursion makes the body of a recursive CTE that starts from seed. An added last column counts its steps.
func (g *generator) recursion(s scope, name string, seed query) query {
	const steps = 2
	first := g.derived(seed)
	self := relation{name, numbered(append(slices.Clone(seed.types), int4Type)), 0, false}.as(name)
	step := self.columns[len(seed.types)].sql
	s = scope{columns: self.columns, outer: s.outer}

	start := each(first.columns, func(c column) string { return c.typ.cast(c.typ.canonicalize(c.sql)) })
	next := each(seed.types, func(t *sqlType) string { return t.cast(t.canonicalize(g.expr(s, t, 1))) })
	sql := fmt.Sprintf("SELECT %s, 0 FROM %s UNION %sSELECT %s, %s + 1 FROM %s WHERE %s < %d",
		list(start), first.sql, g.maybe(50, "ALL "), list(next), step, name, step, steps)
	return query{sql, append(slices.Clone(seed.types), int4Type), seed.rows * (steps + 1), false}
}

// settled canonicalizes the columns of a query that chooses among equal values.
func (g *generator) settled(q query) query {
	if slices.ContainsFunc(q.types, func(t *sqlType) bool { return t.canonical != "" }) {
		return g.wrapped(q)
	}
	return q
}

func (g *generator) wrapped(q query) query {
	item := g.derived(q)
	q.sql, q.sortable = "SELECT "+list(canonicalized(each(item.columns, sqlOf), q.types))+" FROM "+item.sql, true
	return q
}

func canonicalized(items []string, types []*sqlType) []string {
	results := make([]string, len(items))
	for i, t := range types {
		results[i] = t.canonicalize(items[i])
	}
	return results
}

// extremes finds the aggregates that PostgreSQL may read from an index.
var extremes = regexp.MustCompile(`(min|max|bool_and|bool_or|every)\(`)

// sorted orders a query by all of its columns, so that only identical rows tie, and appends limit.
func (g *generator) sorted(q query, limit string) query {
	if q = g.settled(q); !q.sortable || strings.HasSuffix(limit, "TIES") && extremes.MatchString(q.sql) {
		q = g.wrapped(q)
	}
	q.sql, q.sortable = q.sql+g.orderBy(g.rand.Perm(len(q.types)))+limit, false
	return q
}

func (g *generator) orderBy(columns []int) string {
	return " ORDER BY " + list(each(columns, func(i int) string { return strconv.Itoa(i+1) + g.direction() }))
}

func (g *generator) direction() string {
	return g.maybe(40, " DESC") + g.maybe(25, pick(g, " NULLS FIRST", " NULLS LAST"))
}

func (g *generator) limit() string {
	offset := g.maybe(25, fmt.Sprint(" OFFSET ", g.between(0, 3)))
	return offset + g.maybe(70, fmt.Sprintf(pick(g, " LIMIT %d", " LIMIT %d", " FETCH FIRST %d ROWS WITH TIES"), g.between(1, 8)))
}

// keyedQuery reads one table in the ways that its indexes can serve.
func (g *generator) keyedQuery() statement {
	t := pick(g, g.tables...)
	keys := t.columns
	if len(t.indexes) > 0 {
		keys = pick(g, t.indexes...)
	}
	sql := "SELECT * FROM " + t.name + " WHERE " + g.restriction(keys[0])
	for range g.between(0, 2) {
		sql += pick(g, " AND ", " AND ", " OR ") + g.restriction(pick(g, keys...))
	}
	if g.chance(40) {
		return statement{sql: sql}
	}
	order := each(keys[:g.between(1, len(keys))], func(c column) string { return c.sql + g.direction() })
	return statement{sql: sql + " ORDER BY " + list(order) + ", id" + g.direction() + g.limit(), ordered: true}
}
