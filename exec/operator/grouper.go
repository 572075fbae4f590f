package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// A grouper holds the groups of one worker.
type grouper struct {
	*Program
	keys   expr.List
	sets   []*groupSet
	memory *Lease
}

// A groupSet is the groups of one grouping set.
type groupSet struct {
	*Program
	keys   []int // Positions among the node's.
	picked vector.Batch
	// compared lists the positions in picked of the keys that tell groups apart, and comparands holds those.
	compared   []int
	comparands []*vector.Vector
	normalizer expr.Normalizer
	table      hashtable.Table
	// values holds the keys of each group, as its first row had them.
	values, fresh, kept *vector.Batch
	firstRows           []int32
	states              []*aggregateState
	// overflow, once set, takes the rows of any further groups.
	overflow *groupOverflow
}

func (b builder) grouper(n *plan.Aggregate, memory *Lease) *grouper {
	c := b.over(n.Input)
	g := &grouper{Program: b.Program, keys: c.List(n.Keys), memory: memory}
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
		kinds := expr.Kinds(keys)
		s := &groupSet{
			Program: b.Program, keys: set, picked: vector.Batch{Cols: make([]*vector.Vector, len(set))},
			compared: compared, comparands: make([]*vector.Vector, len(compared)), normalizer: expr.NewNormalizer(comparedKeys),
			values: vector.NewBatch(kinds), fresh: vector.NewBatch(kinds), kept: vector.NewBatch(kinds),
		}
		for _, call := range n.Calls {
			s.states = append(s.states, b.aggregateState(c, callInSet(n, call, set), len(set) > 0, memory))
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

// pick returns the set's own among the keys of some rows.
func (s *groupSet) pick(keys *vector.Batch) *vector.Batch {
	for i, at := range s.keys {
		s.picked.Cols[i] = keys.Cols[at]
	}
	s.picked.Rows = keys.Rows
	return &s.picked
}

// comparable returns what tells groups apart, given the set's keys.
func (s *groupSet) comparable(keys *vector.Batch) []*vector.Vector {
	for i, at := range s.compared {
		s.comparands[i] = keys.Cols[at]
	}
	return s.normalizer.Normalize(s.comparands)
}

// number returns the group of each row of the set's keys. It adds those that are new, and leaves them in s.fresh.
func (s *groupSet) number(keys *vector.Batch) []int32 {
	before := s.table.Len()
	ids := s.table.Insert(s.comparable(keys), keys.Rows)
	if s.fresh.Rows = 0; s.table.Len() > before {
		s.firstRows = hashtable.FirstRows(ids, before, s.firstRows)
		s.fresh.Gather(keys, s.firstRows)
		s.values.Append(s.toKeep(s.fresh, s.kept))
		for _, state := range s.states {
			state.accumulator.Resize(s.table.Len())
		}
	}
	return ids
}

// accumulate adds each row to its group.
func (s *groupSet) accumulate(batch *vector.Batch, ids []int32) error {
	for _, state := range s.states {
		if err := state.add(batch, ids); err != nil {
			return err
		}
	}
	return s.Interrupted()
}

// addTo groups rows in one set, given all their keys.
func (g *grouper) addTo(s *groupSet, batch, keys *vector.Batch) error {
	if s.overflow != nil {
		return s.overflow.add(s, batch, s.comparable(s.pick(keys)))
	}
	ids := s.number(s.pick(keys))
	if s.fresh.Rows > 0 {
		if err := g.memory.Hold(s.fresh, len(s.compared)+len(s.states)); err != nil {
			return err
		}
	}
	return s.accumulate(batch, ids)
}

// merge folds the first groups of another set into the given ones.
func (s *groupSet) merge(ids []int32, other *groupSet) error {
	for i, state := range s.states {
		if err := state.accumulator.(builtin.Merger).Merge(ids, other.states[i].accumulator); err != nil {
			return err
		}
	}
	return s.Interrupted()
}

// empty forgets the groups, and keeps their memory for the next.
func (g *grouper) empty() {
	g.memory.Release()
	for _, s := range g.sets {
		s.table.Empty()
		s.values.Reset(0)
		for _, state := range s.states {
			state.reset(false)
		}
	}
}

func (g *grouper) free() {
	g.memory.Release()
	for _, s := range g.sets {
		s.table, s.overflow = hashtable.Table{}, nil
		for _, state := range s.states {
			state.reset(s.values.Rows > vector.BatchRows)
		}
		s.values.Clear()
		s.fresh.Clear()
		s.kept.Clear()
	}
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
