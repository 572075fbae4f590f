package differential

import "fmt"

// write makes an INSERT, UPDATE or DELETE whose effect does not depend on the order in which it visits rows.
func (g *generator) write() statement {
	t := pick(g, g.tables...)
	target := t.as("target")
	s := scope{rows: 1, depth: pick(g, 0, 1)}.over(target)
	st := statement{writes: true, table: t.name, fallible: true} // Assignment can overflow a column.

	switch n := g.rand.IntN(100); {
	case n < 25:
		st.sql, st.fallible = g.insertValues(t, g.between(1, 2))+g.maybe(30, " RETURNING *"), false
		return st
	case n < 30 && t.keyed:
		st.sql = fmt.Sprintf("INSERT INTO %s SELECT * FROM %s WHERE %s", t.name, target.sql, g.predicate(s, 1))
		return st
	case n < 40:
		t.lastID++
		q := g.query(scope{rows: 1}, each(t.columns[1:], func(c column) *sqlType { return c.typ }))
		st.sql = fmt.Sprintf("INSERT INTO %s SELECT %d, * FROM %s", t.name, t.lastID, g.derived(g.sorted(q, " LIMIT 1")).sql)
		return st
	case n < 47:
		st.sql = fmt.Sprintf("UPDATE %s SET id = -id WHERE %s", target.sql, g.predicate(s, 1))
	case n < 85:
		st.sql = g.update(t, target, s)
	default:
		// The test on id keeps the table from emptying.
		using, condition := g.joinedTo(target, s, " USING ")
		st.sql = fmt.Sprintf("DELETE FROM %s%s WHERE target.id %% 4 = %d AND %s", target.sql, using, g.between(0, 3), condition)
	}
	st.sql += g.maybe(40, " RETURNING target.*, "+g.expr(s.flat(), g.likelyType(s), 1))
	return st
}

func (g *generator) update(t *table, target fromItem, s scope) string {
	from, condition := g.joinedTo(target, s, " FROM ")
	oneRow := g.chance(30)
	assignments := each(some(g, 2, t.columns[1:]), func(c column) string {
		// Whether rows collide on their way to distinct values depends on their order.
		oneRow = oneRow || t.unique[c.sql]
		value := g.expr(s, c.typ, pick(g, 0, 1, 2))
		if c.typ == int4Type {
			value += " % 1000" // Or repeated updates would outgrow what the templates can take.
		}
		return c.sql + " = " + value
	})
	if oneRow {
		from, condition = "", fmt.Sprint("target.id = ", g.between(1, t.lastID+1))
	}
	return fmt.Sprintf("UPDATE %s SET %s%s WHERE %s", target.sql, list(assignments), from, condition)
}

// joinedTo makes the condition of an UPDATE or DELETE, sometimes with a second relation. That only selects rows: which
// of several matches would supply a value is open.
func (g *generator) joinedTo(target fromItem, s scope, keyword string) (clause, condition string) {
	other := g.item(scope{rows: s.rows})
	if equality, ok := g.link(target.columns, other.columns, "="); ok && g.chance(25) {
		return keyword + other.sql, equality + " AND " + g.restriction(pick(g, other.columns...))
	}
	return "", g.predicate(s, 1)
}
