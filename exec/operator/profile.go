package operator

import (
	"sync/atomic"
	"time"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A Profile holds what each node did, for EXPLAIN ANALYZE.
type Profile map[plan.Node]*Work

// Work is summed over all loops and workers.
type Work struct {
	Rows, Loops, Nanoseconds atomic.Int64
	// ExtraWorkers is how many goroutines helped the session's own.
	ExtraWorkers atomic.Int64
}

func (p Profile) watch(n plan.Node, op Operator) Operator {
	if p == nil {
		return op
	}
	p[n] = new(Work)
	return &watcher{op, p[n]}
}

type watcher struct {
	inner Operator
	work  *Work
}

func (w *watcher) spent(since time.Time) { w.work.Nanoseconds.Add(int64(time.Since(since))) }

func (w *watcher) Open() error {
	defer w.spent(time.Now())
	w.work.Loops.Add(1)
	return w.inner.Open()
}

func (w *watcher) Next(want int) (*vector.Batch, error) {
	defer w.spent(time.Now())
	batch, err := w.inner.Next(want)
	if batch != nil {
		w.work.Rows.Add(int64(batch.Rows))
	}
	return batch, err
}

func (w *watcher) ways() (int, error) {
	defer w.spent(time.Now())
	return waysOf(w.inner)
}

func (w *watcher) split() Operator {
	w.work.ExtraWorkers.Add(1)
	return &watcher{splitOf(w.inner), w.work}
}
