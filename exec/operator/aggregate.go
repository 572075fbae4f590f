package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// aggregate groups its whole input by hashing. Each worker groups the rows that it reads, and their groups are merged.
type aggregate struct {
	builder
	node     *plan.Aggregate
	input    Operator
	parallel bool
	main     *grouper
	memory   *Lease

	rows groupReader
}

// A grouper holds the groups of one worker.
type grouper struct {
	*Program
	keys expr.List
	sets []*groupSet
}

// A groupSet is the groups of one grouping set.
type groupSet struct {
	keys   []int // Positions among the node's.
	picked vector.Batch
	// compared lists the positions in picked of the keys that tell groups apart, and comparands holds those.
	compared   []int
	comparands []*vector.Vector
	normalizer expr.Normalizer
	table      hashtable.Table
	// values holds the keys of each group, as its first row had them.
	values, fresh *vector.Batch
	firstRows     []int32
	states        []*aggregateState
	memory        *Lease
}

func (b builder) aggregate(n *plan.Aggregate) Operator {
	if n.Partitioned && splittable(n) {
		return b.partitioned(n)
	}
	a := &aggregate{builder: b, node: n, input: b.build(n.Input), memory: b.lease(), rows: groupReader{out: b.newBatch(n.Output())}}
	a.main = b.grouper(n, a.memory)
	a.parallel = splittable(n) && !slices.ContainsFunc(a.main.sets[0].states, func(s *aggregateState) bool { return !s.mergeable() })
	return a
}

func (b builder) grouper(n *plan.Aggregate, memory *Lease) *grouper {
	c := b.over(n.Input)
	g := &grouper{Program: b.Program, keys: c.List(n.Keys)}
	sets := n.Sets
	if sets == nil {
		sets = [][]int{make([]int, len(n.Keys))}
		for i := range n.Keys {
			sets[0][i] = i
		}
	}
	for _, set := range sets {
		keys := make([]*plan.Expr, len(set))
		var compared []int
		var comparedKeys []*plan.Expr
		for i, at := range set {
			if keys[i] = n.Keys[at]; !n.Dependent.Has(n.KeyCols[at]) {
				compared, comparedKeys = append(compared, i), append(comparedKeys, keys[i])
			}
		}
		s := &groupSet{
			keys: set, picked: vector.Batch{Cols: make([]*vector.Vector, len(set))},
			compared: compared, comparands: make([]*vector.Vector, len(compared)), normalizer: expr.NewNormalizer(comparedKeys),
			values: vector.NewBatch(expr.Kinds(keys)), fresh: vector.NewBatch(expr.Kinds(keys)), memory: memory,
		}
		for _, call := range n.Calls {
			s.states = append(s.states, b.aggregateState(c, callInSet(n, call, set), memory))
		}
		g.sets = append(g.sets, s)
	}
	return g
}

// callInSet returns a call as one grouping set makes it. The direct arguments of an ordered-set aggregate belong to the
// group, so in them the keys that the set leaves out are NULL.
func callInSet(n *plan.Aggregate, call *plan.AggregateCall, set []int) *plan.AggregateCall {
	if call.Func.DirectArgs < 0 || n.Sets == nil {
		return call
	}
	own := *call
	own.Args = slices.Clone(call.Args)
	for i, arg := range own.DirectArgs() {
		own.Args[i] = arg.Rewrite(func(e *plan.Expr) *plan.Expr {
			switch key := slices.IndexFunc(n.Keys, func(key *plan.Expr) bool { return plan.Equal(key, e) }); {
			case key < 0:
				return nil
			case slices.Contains(set, key):
				return e
			}
			return plan.Const(e.Type, vector.Null)
		})
	}
	return &own
}

// number returns the group of each row of keys, adding those that are new.
func (s *groupSet) number(keys *vector.Batch) (_ []int32, err error) {
	before := s.table.Len()
	for i, at := range s.compared {
		s.comparands[i] = keys.Cols[at]
	}
	ids := s.table.Insert(s.normalizer.Normalize(s.comparands), keys.Rows)
	if s.table.Len() > before {
		s.firstRows = hashtable.FirstRows(ids, before, s.firstRows)
		s.fresh.Gather(keys, s.firstRows)
		s.values.Append(s.fresh)
		for _, state := range s.states {
			state.accumulator.Resize(s.table.Len())
		}
		err = s.memory.Hold(s.fresh, len(s.compared)+len(s.states))
	}
	return ids, err
}

func (g *grouper) add(batch *vector.Batch) error {
	keys, err := g.keys.Eval(batch, nil)
	if err != nil {
		return err
	}
	for _, s := range g.sets {
		if err := g.Interrupted(); err != nil {
			return err
		}
		for i, at := range s.keys {
			s.picked.Cols[i] = keys.Cols[at]
		}
		s.picked.Rows = batch.Rows
		ids, err := s.number(&s.picked)
		if err != nil {
			return err
		}
		for _, state := range s.states {
			if err := state.add(batch, ids); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *grouper) merge(other *grouper) error {
	for i, s := range g.sets {
		if err := g.Interrupted(); err != nil {
			return err
		}
		theirs := other.sets[i]
		ids, err := s.number(theirs.values)
		if err != nil {
			return err
		}
		for j, state := range s.states {
			if err := state.accumulator.(builtin.Merger).Merge(ids, theirs.states[j].accumulator); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *aggregate) close() {
	a.memory.Release()
	a.main.free()
}

// empty forgets the groups, and keeps their memory for the next.
func (g *grouper) empty() {
	for _, s := range g.sets {
		s.table.Empty()
		s.values.Reset(0)
		for _, state := range s.states {
			state.reset(false)
		}
	}
}

func (g *grouper) free() {
	for _, s := range g.sets {
		s.table = hashtable.Table{}
		for _, state := range s.states {
			state.reset(s.values.Rows > vector.BatchRows)
		}
		s.values.Clear()
	}
}

func (a *aggregate) Open() (err error) {
	a.close()
	a.rows.start(a.main)
	for _, s := range a.main.sets {
		if len(s.keys) == 0 {
			if _, err := s.number(oneRow); err != nil { // It has its one group even if no row comes.
				return err
			}
		}
	}
	if a.parallel {
		err = a.gatherInParallel()
	} else {
		err = a.drain(a.input, a.main.add)
	}
	if err != nil {
		return err
	}
	return a.main.finish()
}

func (g *grouper) finish() error {
	for _, s := range g.sets {
		for _, state := range s.states {
			if err := state.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *aggregate) gatherInParallel() error {
	var groupers []*grouper
	err := a.drainInParallel(a.input, func() func(*vector.Batch) error {
		g := a.main
		if groupers != nil {
			g = a.grouper(a.node, a.memory)
		}
		groupers = append(groupers, g)
		return g.add
	})
	for i := 1; i < len(groupers) && err == nil; i++ {
		err = a.main.merge(groupers[i])
	}
	return err
}

func (a *aggregate) Next(want int) (*vector.Batch, error) {
	if err := a.Interrupted(); err != nil {
		return nil, err
	}
	return a.rows.next(a.node, want)
}

// A groupReader returns the results of a finished grouper.
type groupReader struct {
	groups     *grouper
	set, group int
	out        *vector.Batch
}

func (r *groupReader) start(groups *grouper) { r.groups, r.set, r.group = groups, 0, 0 }

func (r *groupReader) next(n *plan.Aggregate, want int) (*vector.Batch, error) {
	for r.set < len(r.groups.sets) && r.group == r.groups.sets[r.set].values.Rows {
		r.set, r.group = r.set+1, 0
	}
	if r.set == len(r.groups.sets) {
		return nil, nil
	}
	s, from, keys := r.groups.sets[r.set], r.group, len(n.Keys)
	r.group = min(from+want, s.values.Rows)
	r.out.Rows = r.group - from
	for at, col := range r.out.Cols[:keys] {
		if i := slices.Index(s.keys, at); i >= 0 {
			col.CopyRange(s.values.Cols[i], from, r.group)
		} else {
			col.Fill(vector.Null, r.out.Rows)
		}
	}
	for i, state := range s.states {
		if err := state.accumulator.Result(from, r.group, r.out.Cols[keys+i]); err != nil {
			return nil, err
		}
	}
	if n.Sets != nil {
		r.out.Cols[len(r.out.Cols)-1].Fill(vector.IntDatum(int64(r.set)), r.out.Rows)
	}
	return r.out, nil
}
