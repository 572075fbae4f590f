package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A column is anything that an expression can take as given: a column of FROM, a grouping key, an aggregate.
type column struct {
	sql   string
	typ   *sqlType
	local bool // Subqueries may not refer to it.
}

func sqlOf(c column) string { return c.sql }

// A scope is the place in a query where an expression stands.
type scope struct {
	columns  []column
	outer    []column // Those of enclosing queries.
	identity []string // Expressions that together tell the rows apart, if any are known.
	rows     int      // At most how often the expression is evaluated.
	depth    int      // How many more levels of subqueries may open.
}

// nested is the scope in which a subquery or a lateral item begins.
func (s scope) nested() scope {
	visible := where(s.columns, func(c column) bool { return !c.local })
	return scope{outer: slices.Concat(s.outer, visible), rows: s.rows, depth: s.depth - 1}
}

// flat is the same scope without subqueries.
func (s scope) flat() scope {
	s.depth = 0
	return s
}

func ofType(columns []column, t *sqlType) []column {
	return where(columns, func(c column) bool { return c.typ == t })
}

// expr makes an expression of type t that is at most height templates tall, and needs no parentheses around it.
func (g *generator) expr(s scope, t *sqlType, height int) string {
	switch {
	case height > 0 && s.depth > 0 && g.chance(10):
		return g.scalarSubquery(s, t)
	case height == 0 || g.chance(25):
		return g.leaf(s, t)
	case g.chance(4):
		return t.canonicalize(g.fill(pick(g, "greatest($T, $T)", "least($T, $T, $T)"), s, t, height-1))
	}
	return g.apply(s, t, height)
}

// apply makes an expression that has a template at its top.
func (g *generator) apply(s scope, t *sqlType, height int) string {
	choices := scalars.of(t)
	if g.fallible && g.chance(30) {
		choices = fallibleScalars.of(t)
	}
	return "(" + g.fill(pick(g, choices...), s, t, height-1) + ")"
}

func (g *generator) leaf(s scope, t *sqlType) string {
	own, outer := ofType(s.columns, t), ofType(s.outer, t)
	switch {
	case len(outer) > 0 && g.chance(25):
		return pick(g, outer...).sql
	case len(own) > 0 && g.chance(80):
		return pick(g, own...).sql
	}
	return g.literal(t)
}

// likelyType favours the types of the columns in scope.
func (g *generator) likelyType(s scope) *sqlType {
	if len(s.columns) == 0 || g.chance(10) {
		return g.anyType()
	}
	return pick(g, s.columns...).typ
}

// fill fills a template's holes with expressions.
func (g *generator) fill(template string, s scope, t *sqlType, height int) string {
	return expand(template, t, g.likelyType(s), func(hole *sqlType) string { return g.expr(s, hole, height) })
}

var holePattern = regexp.MustCompile(`\$\w+`)

// expand fills a template's holes with what argument makes, reading $T as t and $A as a.
func expand(template string, t, a *sqlType, argument func(*sqlType) string) string {
	var filled []string
	return holePattern.ReplaceAllStringFunc(template, func(hole string) string {
		switch hole {
		case "$1":
			return filled[0]
		case "$TYPE":
			return t.spellings()[0]
		case "$T":
			filled = append(filled, argument(t))
		case "$A":
			filled = append(filled, argument(a))
		default:
			filled = append(filled, argument(typeNamed(hole[1:])))
		}
		return filled[len(filled)-1]
	})
}

// probe applies one template to constants, which may be extreme or of the wrong type. Nothing in it can be skipped, so
// its error is as certain as its value.
func (g *generator) probe() statement {
	g.fallible = true
	t := g.anyType()
	mistyped, folded := g.chance(30), g.chance(50)
	template := pick(g, pick(g, scalars, scalars, fallibleScalars).of(t)...)
	var constants []string
	sql := "SELECT " + expand(template, t, g.anyType(), func(hole *sqlType) string {
		if mistyped && g.chance(50) {
			hole = g.anyType()
		}
		if folded {
			return "(" + g.literal(hole) + ")"
		}
		constants = append(constants, g.literal(hole))
		return fmt.Sprint("column", len(constants))
	})
	if !folded {
		sql += fmt.Sprintf(" FROM (VALUES (%[1]s), (%[1]s)) v", list(constants))
	}
	return statement{sql: sql}
}

func (g *generator) comparison() string { return pick(g, "=", "=", "=", "<>", "<", "<=", ">", ">=") }

// predicate makes a condition, most often of the kinds that optimizers look for.
func (g *generator) predicate(s scope, height int) string {
	switch n := g.rand.IntN(100); {
	case n < 25 && height > 0:
		return "(" + g.predicate(s, height-1) + pick(g, " AND ", " OR ", " OR ", " AND NOT ") + g.predicate(s, height-1) + ")"
	case n < 50 && s.depth > 0:
		return g.subqueryPredicate(s)
	case n < 80 && len(s.columns) > 0:
		return g.restriction(pick(g, s.columns...))
	}
	return g.apply(s, boolType, 2)
}

// restriction compares a column with constants, as an index or a block's bounds can.
func (g *generator) restriction(c column) string {
	constant := func() string { return g.untypedLiteral(c.typ) }
	switch g.rand.IntN(8) {
	case 0:
		return fmt.Sprintf("(%s IS %sNULL)", c.sql, g.maybe(60, "NOT "))
	case 1:
		return fmt.Sprintf("(%s %sIN (%s))", c.sql, g.maybe(30, "NOT "), list(times(g.between(1, 4), constant)))
	case 2:
		return fmt.Sprintf("(%s BETWEEN %s AND %s)", c.sql, constant(), constant())
	}
	return fmt.Sprintf("(%s %s %s)", c.sql, pick(g, "=", "<>", "<", "<=", ">", ">="), constant())
}

// link relates a column of one side to a column of the other, if they have a type in common.
func (g *generator) link(left, right []column, operator string) (string, bool) {
	candidates := where(left, func(c column) bool { return len(ofType(right, c.typ)) > 0 })
	if len(candidates) == 0 {
		return "", false
	}
	c := pick(g, candidates...)
	return fmt.Sprintf("%s %s %s", c.sql, operator, pick(g, ofType(right, c.typ)...).sql), true
}

func (g *generator) subqueryPredicate(s scope) string {
	if g.chance(40) {
		return fmt.Sprintf("(%sEXISTS (%s))", g.maybe(40, "NOT "), g.query(s.nested(), g.someTypes(1)).sql)
	}
	types := times(pick(g, 1, 1, 1, 2), func() *sqlType { return g.likelyType(s) })
	left := list(each(types, func(t *sqlType) string { return g.expr(s.flat(), t, pick(g, 0, 0, 1)) }))
	operator := pick(g, "IN", "IN", "NOT IN", g.comparison()+" ANY", g.comparison()+" ALL")
	return fmt.Sprintf("((%s) %s (%s))", left, operator, g.query(s.nested(), types).sql)
}

func (g *generator) scalarSubquery(s scope, t *sqlType) string {
	switch {
	case t == boolType:
		return g.subqueryPredicate(s)
	case t.name == "ints":
		return "ARRAY(" + g.sorted(g.query(s.nested(), []*sqlType{int4Type}), " LIMIT 4").sql + ")"
	case g.fallible && g.chance(30):
		return "(" + g.query(s.nested(), []*sqlType{t}).sql + ")"
	case g.chance(60):
		from, inner := g.source(s.nested())
		return "(SELECT " + g.aggregate(inner, t).sql + from + ")"
	}
	return "(" + g.sorted(g.query(s.nested(), []*sqlType{t}), " LIMIT 1").sql + ")"
}

// aggregate makes an aggregate over the rows of s.
func (g *generator) aggregate(s scope, t *sqlType) column {
	var filter string
	if len(s.outer) > 0 && g.chance(25) {
		// An aggregate that mentions only outer columns would belong to the outer query.
		filter = " FILTER (WHERE " + g.restriction(pick(g, s.columns...)) + ")"
	} else {
		s.outer = nil
		filter = g.maybe(15, " FILTER (WHERE "+g.predicate(s.flat(), 0)+")")
	}
	choices := orderFreeAggregates(t)
	if len(choices) == 0 || g.chance(20) {
		choices = sortingAggregates.of(t)
	}
	template := pick(g, choices...)
	return column{settleAggregate(template, g.fill(template, s.flat(), t, pick(g, 0, 0, 1))+filter, t), t, true}
}

func orderFreeAggregates(t *sqlType) []string {
	if t.noMinMax {
		return aggregates.of(t)
	}
	return append(aggregates.of(t), "min($T)", "max($T)")
}

// settleAggregate canonicalizes the result of an aggregate that chooses among equal values.
func settleAggregate(template, call string, t *sqlType) string {
	if strings.Contains(template, "$T") || strings.Contains(template, "DISTINCT") {
		return t.canonicalize(call)
	}
	return call
}
