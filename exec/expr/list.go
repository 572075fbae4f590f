package expr

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A List evaluates several expressions into a batch.
type List struct {
	items    []Evaluator
	out      vector.Batch
	lockstep *lockstep
}

func listOf(items []Evaluator) List {
	return List{items: items, out: vector.Batch{Cols: make([]*vector.Vector, len(items))}}
}

// List compiles several expressions.
func (c Compiler) List(exprs []*plan.Expr) List {
	items := make([]Evaluator, len(exprs))
	for i, e := range exprs {
		items[i] = c.Compile(e)
	}
	list := listOf(items)
	list.lockstep = inLockstep(exprs, items)
	return list
}

// Eval is as Evaluator.Eval.
func (l *List) Eval(b *vector.Batch, rows []int32) (_ *vector.Batch, err error) {
	for i, item := range l.items {
		if l.out.Cols[i], err = item.Eval(b, rows); err != nil {
			return nil, err
		}
	}
	if l.lockstep != nil {
		if err := l.lockstep.run(b, rows); err != nil {
			return nil, err
		}
	}
	l.out.Rows = Count(b, rows)
	return &l.out, nil
}

// Kinds lists the kind of each expression.
func Kinds(exprs []*plan.Expr) []vector.Kind {
	kinds := make([]vector.Kind, len(exprs))
	for i, e := range exprs {
		kinds[i] = e.Type.Kind()
	}
	return kinds
}

// A Normalizer turns values into those by which they compare, for hashing and sorting.
type Normalizer struct {
	types   []*types.Type
	scratch []vector.Vector
	out     []*vector.Vector
}

// NewNormalizer returns a normalizer for the values of some expressions.
func NewNormalizer(exprs []*plan.Expr) Normalizer {
	n := Normalizer{scratch: make([]vector.Vector, len(exprs)), out: make([]*vector.Vector, len(exprs))}
	for _, e := range exprs {
		n.types = append(n.types, e.Type)
	}
	return n
}

// Normalize returns vectors that last until the next call.
func (n *Normalizer) Normalize(values []*vector.Vector) []*vector.Vector {
	for i, t := range n.types {
		n.out[i] = t.ComparableVector(values[i], &n.scratch[i])
	}
	return n.out
}

// Keys evaluates expressions by which rows are matched or ordered.
type Keys struct {
	List
	Normalizer
}

// Keys compiles key expressions.
func (c Compiler) Keys(exprs []*plan.Expr) Keys { return Keys{c.List(exprs), NewNormalizer(exprs)} }

// Comparable evaluates and normalizes the keys.
func (k *Keys) Comparable(b *vector.Batch, rows []int32) ([]*vector.Vector, error) {
	values, err := k.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	return k.Normalize(values.Cols), nil
}

// A Predicate finds the rows for which all of some conditions are true.
type Predicate struct {
	conditions []Evaluator
	rows       []int32
}

// Predicate compiles conditions, which are tested in order.
func (c Compiler) Predicate(conditions []*plan.Expr) Predicate {
	return Predicate{conditions: c.List(conditions).items}
}

// Empty reports whether there is nothing to test.
func (p *Predicate) Empty() bool { return len(p.conditions) == 0 }

// Select returns the rows of b that pass, in order. The result is never nil, and lasts until the next call.
func (p *Predicate) Select(b *vector.Batch) ([]int32, error) {
	p.rows = vector.Resize(p.rows, max(b.Rows, 1))
	rows := p.rows[:b.Rows]
	if len(p.conditions) == 0 {
		return vector.Sequence(rows, 0, b.Rows), nil
	}
	for i := 0; i < len(p.conditions) && len(rows) > 0; i++ {
		asked := rows
		if len(rows) == b.Rows {
			asked = nil
		}
		v, err := p.conditions[i].Eval(b, asked)
		if err != nil {
			return nil, err
		}
		n := int64(0)
		switch {
		case v.HasNulls():
			if asked == nil {
				vector.Sequence(rows, 0, b.Rows)
			}
			for i, holds := range v.Ints[:len(rows)] {
				rows[n] = rows[i]
				n += holds & vector.BoolInt(!v.Nulls[i])
			}
		case asked == nil:
			for i, holds := range v.Ints[:len(rows)] {
				rows[n] = int32(i)
				n += holds
			}
		default:
			for i, holds := range v.Ints[:len(rows)] {
				rows[n] = rows[i]
				n += holds
			}
		}
		rows = rows[:n]
	}
	return rows, nil
}
