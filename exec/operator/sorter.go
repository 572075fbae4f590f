package operator

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A sorter orders any number of rows, and keeps ties in the order in which one feed got them.
//
// Rows that crowd the memory go to disk as a sorted run. Runs are merged by sorting again: their blocks are loaded in
// the order of their first rows, and all that comes before the first row of the last one loaded is in its place.
type sorter struct {
	*Program
	compiler expr.Compiler
	// A held row is what the caller gave, and then the keys that are not among that.
	kinds    []vector.Kind
	computed []*plan.Expr
	keys     []int
	orders   []codec.Order
	feeds    []*sortFeed

	// needed is how many of the first rows will be read, and cutoff, unless nil, is told the first key of the last.
	needed int
	cutoff *segment.Cutoff

	mu sync.Mutex
	// blocks are those of all runs, and firsts their first rows. A row on disk ends with its number, which breaks ties.
	blocks  []chunk
	firsts  *vector.Batch
	spilled int64

	held *vector.Batch
	// sorted lists the held rows that have not been taken, of which the first so many are in their final place.
	sorted []int32
	final  int
}

// sorter returns one for rows with columns of some kinds, of which the first are the given values.
func (b builder) sorter(c expr.Compiler, keys []plan.SortKey, values []*plan.Expr, kinds []vector.Kind) *sorter {
	s := &sorter{Program: b.Program, compiler: c, kinds: slices.Clone(kinds), needed: math.MaxInt32}
	for _, key := range keys {
		e := key.Expr
		at := slices.IndexFunc(values, func(v *plan.Expr) bool { return e.Op == plan.OpColumn && v.Op == plan.OpColumn && v.Column == e.Column })
		if at < 0 || e.Type.SortKey != nil {
			kind := e.Type.Kind()
			if e.Type.SortKey != nil {
				kind = vector.Bytes
			}
			at, s.kinds, s.computed = len(s.kinds), append(s.kinds, kind), append(s.computed, e)
		}
		s.keys, s.orders = append(s.keys, at), append(s.orders, key.Order)
	}
	s.newFeed()
	return s
}

func (s *sorter) close() {
	for _, f := range s.feeds {
		f.clear()
		f.last = f.last[:0]
	}
	clear(s.feeds[1:])
	s.feeds, s.blocks, s.firsts, s.spilled, s.held, s.sorted, s.final = s.feeds[:1], nil, nil, 0, nil, nil, 0
}

// fill passes all the rows of an input to the sorter, through as many feeds as it can keep busy, and sorts them.
func (s *sorter) fill(input Operator, parallel bool) (err error) {
	if first := s.feeds[0]; !parallel {
		err = s.drain(input, first.addAll)
	} else {
		err = s.drainInParallel(input, func() func(*vector.Batch) error {
			f := first
			if first = nil; f == nil {
				f = s.newFeed()
			}
			return f.addAll
		})
	}
	if err != nil {
		return err
	}
	return s.finish()
}

// finish ends the adding of rows.
func (s *sorter) finish() error {
	first := s.feeds[0]
	if s.blocks == nil {
		for _, f := range s.feeds[1:] {
			first.pile.Take(f.pile)
		}
		s.held = first.pile.Whole()
		s.sorted = first.sort(s.held)
		s.final = len(s.sorted)
		return s.Interrupted()
	}
	for _, f := range s.feeds {
		if err := f.spillRun(); err != nil {
			return err
		}
	}
	blocks := slices.Clone(s.blocks)
	for i, block := range first.sort(s.firsts) {
		s.blocks[i] = blocks[block]
	}
	s.held = vector.NewBatch(s.firsts.Kinds())
	return s.Interrupted()
}

// mergeMore sorts the rows that are left together with a few times as many more.
func (s *sorter) mergeMore() error {
	const leastBlocks = 32
	f, rows := s.feeds[0], vector.NewBatch(s.held.Kinds())
	pile := vector.NewPile(rows.Kinds())
	rows.Gather(s.held, s.sorted)
	f.memory.Release()
	var last int
	for carried, loaded := rows.Rows, 0; ; s.blocks, loaded = s.blocks[1:], loaded+1 {
		last = pile.Rows
		pile.Append(rows)
		if err := f.memory.Hold(rows, 1); err != nil {
			return err
		}
		if len(s.blocks) == 0 || pile.Rows >= 4*carried && loaded >= leastBlocks {
			break
		}
		if _, err := s.load(s.blocks[0], rows); err != nil {
			return err
		}
	}
	s.held = pile.Whole()
	s.sorted = f.sort(s.held)
	if s.final = len(s.sorted); len(s.blocks) > 0 {
		s.final = slices.Index(s.sorted, int32(last))
	}
	return s.Interrupted()
}

// next returns up to want more rows of a batch, or none at the end. They last until the next call.
func (s *sorter) next(want int) (*vector.Batch, []int32, error) {
	for s.final == 0 && len(s.blocks) > 0 {
		if err := s.mergeMore(); err != nil {
			return nil, nil, err
		}
	}
	return s.take(min(want, s.final))
}

// nextGroups is next, but goes on to the last row that ties on the first so many keys. Unless rows are on disk,
// goroutines may share it.
func (s *sorter) nextGroups(want, keys int) (*vector.Batch, []int32, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		n := min(want, s.final)
		if n > 0 {
			last := int(s.sorted[n-1])
			n += sort.Search(s.final-n, func(i int) bool {
				return slices.ContainsFunc(s.keys[:keys], func(at int) bool { return !s.held.Cols[at].Same(last, int(s.sorted[n+i])) })
			})
		}
		if n < s.final || len(s.blocks) == 0 {
			return s.take(n)
		}
		if err := s.mergeMore(); err != nil {
			return nil, nil, err
		}
	}
}

func (s *sorter) take(n int) (*vector.Batch, []int32, error) {
	if err := s.Interrupted(); err != nil {
		return nil, nil, err
	}
	rows := s.sorted[:n]
	s.sorted, s.final = s.sorted[n:], s.final-n
	return s.held, rows, nil
}
