package operator

import (
	"sync"
	"sync/atomic"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A splitter is an operator in a pipeline over a scan, whose morsels several copies of the pipeline can share.
type splitter interface {
	// ways readies what the copies will share, once the operator is open, and returns how many are worth having.
	ways() (int, error)
	// split returns an open copy. It is called only if ways returned more than 1.
	split() Operator
}

func waysOf(op Operator) (int, error) {
	if s, ok := op.(splitter); ok {
		return s.ways()
	}
	return 1, nil
}

func splitOf(op Operator) Operator { return op.(splitter).split() }

// parallelSafe reports whether expressions may be evaluated by workers.
func parallelSafe(exprs ...*plan.Expr) bool {
	return !plan.And(exprs...).Contains(func(x *plan.Expr) bool {
		return x.Subquery != nil || x.Func != nil && (x.Func.UsesSession || x.Func.Volatility == builtin.Volatile)
	})
}

// splittable is parallelSafe for all of a node's.
func splittable(n plan.Node) bool {
	safe := true
	n.Exprs(func(e **plan.Expr) { safe = safe && parallelSafe(*e) })
	return safe
}

// gather is drain for a consumer that takes one batch at a time, and in any order.
func (p *Program) gather(input Operator, consume func(*vector.Batch) error) error {
	var mu sync.Mutex
	return p.drainInParallel(input, func() func(*vector.Batch) error {
		return func(batch *vector.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			return consume(batch)
		}
	})
}

// drainInParallel is drain on as many goroutines as the input allows. Each gets its own consumer from newConsumer,
// which is called on this goroutine, first for this goroutine itself.
func (p *Program) drainInParallel(input Operator, newConsumer func() func(*vector.Batch) error) error {
	if err := input.Open(); err != nil {
		return err
	}
	ways, err := waysOf(input)
	if err != nil {
		return err
	}
	if ways = min(ways, p.Workers); ways <= 1 {
		return p.consume(input, newConsumer())
	}
	inputs, consumers := []Operator{input}, []func(*vector.Batch) error{newConsumer()}
	for len(inputs) < ways {
		inputs, consumers = append(inputs, splitOf(input)), append(consumers, newConsumer())
	}
	var failure atomic.Pointer[error]
	work := func(i int) {
		var err error
		defer func() {
			if err = pgerror.Recovered(recover(), err); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}()
		err = p.consume(inputs[i], func(batch *vector.Batch) error {
			if first := failure.Load(); first != nil {
				return *first
			}
			return consumers[i](batch)
		})
	}
	var workers sync.WaitGroup
	for i := 1; i < ways; i++ {
		workers.Go(func() { work(i) })
	}
	work(0)
	workers.Wait()
	if first := failure.Load(); first != nil {
		return *first
	}
	return nil
}
