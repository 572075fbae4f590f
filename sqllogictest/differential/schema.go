package differential

import (
	"fmt"
	"slices"
	"strconv"
)

const (
	smallTableRows = 24
	largeTableRows = 2500 // More than one batch of a vectorized executor.
)

// A table's first column is id, and no two of its rows have the same abs(id), whether or not a key says so.
type table struct {
	relation
	lastID  int
	keyed   bool            // It has a primary key.
	notNull map[string]bool // By column name.
	unique  map[string]bool // The columns of unique indexes.
	indexes [][]column      // The primary key too.
}

// setup makes the statements that create and fill the round's schema.
func (g *generator) setup() []statement {
	sql := []string{"SET TimeZone = " + quote(pick(g, "UTC", "America/New_York", "Asia/Kolkata"))}
	// Tables draw on one pool of columns, so that they have types to join on and names for NATURAL.
	pool := []column{{sql: "n", typ: int4Type}}
	for i := range 9 {
		t := g.anyType()
		pool = append(pool, column{sql: fmt.Sprint(t.name, "_", i), typ: t})
	}
	for i := range g.between(3, 4) {
		sql = append(sql, g.createTable(fmt.Sprint("t", i), pool, i == 0 && g.chance(25))...)
	}
	body := g.query(scope{rows: maxWork / 500, depth: 1}, append(g.someTypes(3), int4Type))
	view := relation{"v", numbered(body.types), body.rows, false}
	g.relations = append(g.relations, view)
	sql = append(sql, fmt.Sprintf("CREATE VIEW v (%s) AS %s", list(each(view.columns, sqlOf)), body.sql))
	if g.chance(50) {
		sql = append(sql, "ANALYZE")
	}
	return each(sql, func(sql string) statement { return statement{sql: sql, writes: true} })
}

func (g *generator) createTable(name string, pool []column, large bool) []string {
	id := column{sql: "id", typ: int4Type}
	columns := slices.Concat([]column{id}, some(g, 4, pool[:5]), some(g, 3, pool[5:]))
	t := &table{relation: relation{name, columns, smallTableRows, true}, notNull: map[string]bool{"id": true}, unique: map[string]bool{}}

	// Keys and indexes come before or after the rows.
	var before, after []string
	add := func(sql string) {
		stage := pick(g, &before, &after)
		*stage = append(*stage, sql)
	}
	if t.keyed = g.chance(75); t.keyed {
		key := pick(g, []column{id}, []column{id}, []column{columns[1], id})
		t.notNull[key[0].sql], t.indexes = true, append(t.indexes, key)
		add(fmt.Sprintf("ALTER TABLE %s ADD PRIMARY KEY (%s)", name, list(each(key, sqlOf))))
	}
	for range g.between(0, 3) {
		key, unique := some(g, 3, columns), g.maybe(15, "UNIQUE ")
		t.indexes = append(t.indexes, key)
		for _, c := range key {
			t.unique[c.sql] = t.unique[c.sql] || unique != ""
		}
		sql := fmt.Sprintf("CREATE %sINDEX ON %s (%s)", unique, name, list(each(key, func(c column) string { return c.sql + g.direction() })))
		if unique != "" {
			after = append(after, sql) // So that duplicates cost the index, and not the rows.
		} else {
			add(sql)
		}
	}
	definitions := each(columns[1:], func(c column) string {
		definition := c.sql + " " + pick(g, c.typ.spellings()...) + g.maybe(20, " DEFAULT "+g.untypedLiteral(c.typ))
		if g.chance(15) {
			t.notNull[c.sql] = true
			definition += " NOT NULL"
		}
		return definition
	})

	sql := append([]string{fmt.Sprintf("CREATE TABLE %s (id int4, %s)", name, list(definitions))}, before...)
	if g.chance(95) {
		sql = append(sql, g.insertValues(t, g.between(1, 8)), g.insertValues(t, g.between(1, 8)))
	}
	if large {
		t.rows = largeTableRows
		sql = append(sql, g.insertSeries(t, largeTableRows-smallTableRows))
	}
	g.tables, g.relations = append(g.tables, t), append(g.relations, t.relation, t.relation)
	return append(sql, after...)
}

func (g *generator) insertValues(t *table, rows int) string {
	return fmt.Sprintf("INSERT INTO %s VALUES %s", t.name, list(times(rows, func() string {
		t.lastID++
		return "(" + strconv.Itoa(t.lastID) + ", " + list(each(t.columns[1:], func(c column) string {
			if !t.notNull[c.sql] && g.chance(20) {
				return pick(g, "NULL", "NULL", "DEFAULT")
			}
			return g.untypedLiteral(c.typ)
		})) + ")"
	})))
}

// insertSeries fills each column with runs of a few values.
func (g *generator) insertSeries(t *table, rows int) string {
	items := each(t.columns[1:], func(c column) string {
		arms, count := "", g.between(2, 7)
		for i := range count {
			arms += fmt.Sprintf(" WHEN %d THEN %s", i, c.typ.cast(quote(pick(g, c.typ.values...))))
		}
		if !t.notNull[c.sql] {
			count++
		}
		return fmt.Sprintf("CASE g / %d %% %d%s END", pick(g, 1, 3, 700), count, arms)
	})
	t.lastID += rows
	return fmt.Sprintf("INSERT INTO %s SELECT g, %s FROM generate_series(%d, %d) g", t.name, list(items), t.lastID-rows+1, t.lastID)
}
