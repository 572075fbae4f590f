package expr

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// A lockstep evaluates some items of a list one row at a time, because they can see each other's effects on the
// session: currval() must give what nextval() gave in the same row, not in the last row of the batch.
type lockstep struct {
	items []Evaluator
	out   []*vector.Vector
	row   [1]int32
}

// inLockstep takes such items from a list, if there are any, and leaves slots in their places.
func inLockstep(exprs []*plan.Expr, items []Evaluator) *lockstep {
	var places []int
	calls := 0
	for i, e := range exprs {
		before := calls
		e.Contains(func(x *plan.Expr) bool {
			if x.Func != nil && x.Func.UsesSession && x.Func.Volatility == builtin.Volatile {
				calls++
			}
			return false
		})
		if calls > before {
			places = append(places, i)
		}
	}
	if calls < 2 {
		return nil
	}
	l := new(lockstep)
	for _, i := range places {
		out := vector.New(exprs[i].Type.Kind())
		l.items, l.out, items[i] = append(l.items, items[i]), append(l.out, out), slot{out}
	}
	return l
}

func (l *lockstep) run(b *vector.Batch, rows []int32) error {
	for _, out := range l.out {
		out.Reset(0)
	}
	for at := range Count(b, rows) {
		if l.row[0] = int32(at); rows != nil {
			l.row[0] = rows[at]
		}
		for i, item := range l.items {
			value, err := item.Eval(b, l.row[:])
			if err != nil {
				return err
			}
			l.out[i].Append(value.Get(0))
		}
	}
	return nil
}

// A slot is where a lockstep will put a result, once the list's other items have not failed.
type slot struct{ out *vector.Vector }

func (s slot) Eval(*vector.Batch, []int32) (*vector.Vector, error) { return s.out, nil }
