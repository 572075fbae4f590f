package operator

import (
	"math"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// aggregate groups its whole input by hashing. Each worker groups the rows that it reads, and their groups are merged.
//
// A table stops growing when it has outgrown the processor's cache, or the memory. The rows of further groups are then
// divided by their keys, and grouped a part at a time: in small tables, of which no two hold the same group.
type aggregate struct {
	builder
	node   *plan.Aggregate
	input  Operator
	main   *grouper
	memory *Lease
	// mergeable means that one group's rows may be added up in several places.
	mergeable, parallel bool
	// mostGroups is how many a worker's table takes while there is memory, or -1 if its rows cannot be divided.
	mostGroups int

	rest  groupParts
	first *partReader
}

// How many groups a worker keeps: by default, and if many are expected. The commonest are likely to be among the first.
const cachedGroups, commonGroups = 1 << 17, 1 << 10

func (b builder) aggregate(n *plan.Aggregate) Operator {
	a := &aggregate{builder: b, node: n, input: b.build(n.Input), memory: b.lease()}
	a.main, a.first = b.grouper(n, a.memory), a.newReader()
	a.mergeable = !slices.ContainsFunc(a.main.sets[0].states, func(s *aggregateState) bool { return !s.mergeable() })
	a.parallel = splittable(n) && (a.mergeable || n.Partitioned)
	switch {
	case n.Keys == nil || plan.And(n.Keys...).Volatile() || hasVolatileSubquery(n):
		a.mostGroups = -1
	case !a.parallel || n.Sets != nil:
		a.mostGroups = math.MaxInt
	case !n.Partitioned:
		a.mostGroups = cachedGroups
	case a.mergeable:
		a.mostGroups = commonGroups
	}
	return a
}

// hasVolatileSubquery reports whether a second grouper, which runs subqueries of its own, might get other values from them.
func hasVolatileSubquery(n plan.Node) (found bool) {
	n.Exprs(func(e **plan.Expr) {
		found = found || (*e).Contains(func(x *plan.Expr) bool { return x.Subquery != nil && plan.Volatile(x.Subquery.Query) })
	})
	return found
}

func (a *aggregate) close() {
	a.main.free()
	a.first.close()
	a.rest.close()
}

func (a *aggregate) Open() (err error) {
	a.close()
	for _, s := range a.main.sets {
		if len(s.keys) == 0 {
			s.number(oneRow) // It has its one group even if no row comes.
		}
	}
	if a.parallel {
		err = a.gatherInParallel()
	} else {
		err = a.drain(a.input, func(batch *vector.Batch) error { return a.add(a.main, batch) })
	}
	if err != nil {
		return err
	}
	a.rest.list(a)
	return a.main.finish()
}

func (a *aggregate) add(g *grouper, batch *vector.Batch) error {
	keys, err := g.keys.Eval(batch, nil)
	for i := 0; i < len(g.sets) && err == nil; i++ {
		s := g.sets[i]
		if s.overflow == nil && a.full(s) {
			s.overflow = a.rest.overflowOf(a, i)
		}
		err = g.addTo(s, batch, keys)
	}
	return err
}

// full reports whether a set should take no more groups. An array of close keys is quick at any size.
func (a *aggregate) full(s *groupSet) bool {
	groups := s.table.Len()
	return a.mostGroups >= 0 && len(s.keys) > 0 && (groups >= a.mostGroups && (a.node.Partitioned || !s.table.Direct()) || a.memory.Crowded())
}

func (a *aggregate) gatherInParallel() error {
	var groupers []*grouper
	err := a.drainInParallel(a.input, func() func(*vector.Batch) error {
		g := a.main
		if groupers != nil {
			g = a.grouper(a.node, a.memory)
		}
		groupers = append(groupers, g)
		return func(batch *vector.Batch) error { return a.add(g, batch) }
	})
	for i := 1; i < len(groupers) && a.mergeable; i++ {
		for j, theirs := range groupers[i].sets {
			if s := a.main.sets[j]; err == nil {
				err = s.merge(s.number(theirs.values), theirs)
			}
		}
	}
	return err
}

func (a *aggregate) Next(want int) (*vector.Batch, error) { return a.first.Next(want) }

func (a *aggregate) ways() (int, error) {
	if !splittable(a.node) {
		return 1, nil
	}
	return len(a.rest.parts), nil
}

func (a *aggregate) split() Operator {
	a.rest.readers = append(a.rest.readers, a.newReader())
	return a.rest.readers[len(a.rest.readers)-1]
}
