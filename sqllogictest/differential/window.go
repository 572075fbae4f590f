package differential

import (
	"fmt"
	"slices"
)

// maxWindowRows is lower than maxWork, since a frame may be summed afresh for each row.
const maxWindowRows = 2000

// window makes a call of a window function whose value does not depend on the order of ties.
func (g *generator) window(s scope, t *sqlType) column {
	s = s.flat()
	key := func() string { return pick(g, s.columns...).sql }
	partition := g.maybe(60, "PARTITION BY "+list(times(g.between(1, 2), key))+" ")
	order := times(g.between(1, 2), func() string { return key() + g.direction() })
	call := func(template, frame string) string {
		return fmt.Sprintf("%s OVER (%sORDER BY %s%s)", g.fill(template, s, t, pick(g, 0, 0, 1)), partition, list(order), frame)
	}

	modes, choices := []string{"RANGE", "GROUPS"}, orderFreeAggregates(t)
	switch ranks := rankings.of(t); {
	case len(ranks) > 0 && g.chance(30):
		return column{call(pick(g, ranks...), ""), t, true}
	case s.identity != nil && g.chance(60):
		order, modes = slices.Concat(order, s.identity), append(modes, "ROWS", "ROWS")
		if len(choices) == 0 || g.chance(50) {
			return column{call(pick(g, positionals.of(t)...), g.frame("ROWS", true)), t, true}
		}
	case len(choices) == 0:
		return g.window(s, int8Type)
	}
	mode := pick(g, modes...)
	offsets := mode != "RANGE"
	if numbers := ofType(s.columns, int4Type); !offsets && len(numbers) > 0 && g.chance(60) {
		order, offsets = []string{pick(g, numbers...).sql + g.direction()}, true
	}
	template := pick(g, choices...)
	return column{settleAggregate(template, call(template, g.frame(mode, offsets)), t), t, true}
}

func (g *generator) frame(mode string, offsets bool) string {
	if g.chance(25) {
		return ""
	}
	bounds := []string{"UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"}
	if offsets {
		bounds = []string{bounds[0], "%d PRECEDING", bounds[1], "%d FOLLOWING", bounds[2]}
	}
	bound := func(i int) string {
		if bounds[i][0] == '%' {
			return fmt.Sprintf(bounds[i], g.between(0, 3))
		}
		return bounds[i]
	}
	start := g.between(0, len(bounds)-2)
	end := g.between(max(start, 1), len(bounds)-1)
	exclusion := g.maybe(25, " EXCLUDE "+pick(g, "CURRENT ROW", "GROUP", "TIES"))
	return fmt.Sprintf(" %s BETWEEN %s AND %s%s", mode, bound(start), bound(end), exclusion)
}
