package operator

import (
	"slices"
	"sync"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// hashJoin streams the left side past a table of the right. With no keys, that is a nested loop.
type hashJoin struct {
	builder
	node      *plan.Join
	left      Operator
	table     *joinTable
	keys      expr.Keys
	prober    hashtable.Prober
	condition expr.Predicate
	tested    pairing
	result    pairing

	batch *vector.Batch
	// heads has the next right row to try for each row of batch, and row is the first left row that is not finished.
	heads               []int32
	row                 int
	matched             []bool
	leftRows, rightRows []int32
	merged              [2][]int32

	// For a join that sweeps the right side: the rows that have matched, and how far the sweep has come.
	used     []bool
	sweep    *sweep
	leftDone bool
	swept    int
}

// A sweep lets the last of a join's workers return the right rows, with what all of them have found.
type sweep struct {
	sync.Mutex
	working int
	used    []bool
}

// leave returns the rows that any worker has matched, to the last that calls it.
func (s *sweep) leave(used []bool) []bool {
	s.Lock()
	defer s.Unlock()
	for row, matched := range s.used {
		used[row] = used[row] || matched
	}
	if s.used, s.working = used, s.working-1; s.working > 0 {
		return nil
	}
	return used
}

func (b builder) hashJoin(n *plan.Join, left Operator, table *joinTable) *hashJoin {
	refs := plan.And(n.On...).Refs()
	tested := slices.DeleteFunc(slices.Concat(n.Left.Output(), n.Right.Output()), func(id plan.ColumnID) bool { return !refs.Has(id) })
	return &hashJoin{
		builder: b, node: n, left: left, table: table, keys: b.over(n.Left).Keys(n.LeftKeys),
		condition: b.compiler.Over(tested).Predicate(n.On), tested: b.pairing(tested, n), result: b.pairing(n.Output(), n),
	}
}

func (j *hashJoin) Open() error {
	if err := j.buildTable(); err != nil {
		return err
	}
	return j.start()
}

func (j *hashJoin) buildTable() error {
	j.table.built = j.table.built && j.table.lasting
	fresh, err := j.table.build()
	if fresh {
		j.prober.Forget()
	}
	return err
}

func (j *hashJoin) start() error {
	j.batch, j.swept, j.used = nil, 0, nil
	kind := j.node.Kind
	if j.leftDone = j.table.rows.Rows == 0 && kind != plan.Left && kind != plan.Full && kind != plan.Anti; j.leftDone {
		return nil
	}
	if kind.SweepsRight() {
		j.used, j.sweep = make([]bool, j.table.rows.Rows), &sweep{working: 1}
	}
	return j.left.Open()
}

func (j *hashJoin) ways() (int, error) {
	if j.leftDone || !splittable(j.node) {
		return 1, nil
	}
	ways, err := waysOf(j.left)
	// So many left rows are likely to meet each right row often. As codes, its strings are then hashed or tested once.
	for _, col := range j.table.rows.Cols {
		if ways > 1 && col.Kind == vector.Bytes && col.Coded() == nil && j.table.rows.Rows <= mostCodedRows {
			col.Code()
		}
	}
	return ways, err
}

const mostCodedRows = 1 << 18

func (j *hashJoin) split() Operator {
	other := j.hashJoin(j.node, splitOf(j.left), j.table)
	if j.sweep != nil {
		other.used, other.sweep = make([]bool, len(j.used)), j.sweep
		j.sweep.working++
	}
	return other
}

func (j *hashJoin) Next(want int) (*vector.Batch, error) {
	for ; !j.leftDone; want = min(2*want, j.BatchRows) {
		if j.batch == nil || j.row == j.batch.Rows {
			if err := j.loadLeft(want); err != nil {
				return nil, err
			}
			continue
		}
		from := j.row
		if err := j.match(want); err != nil {
			return nil, err
		}
		if j.finishRows(from); len(j.leftRows) > 0 {
			return j.result.gather(j.batch, j.table.rows, j.leftRows, j.rightRows, j.node.Kind != plan.Inner), nil
		}
	}
	j.rightRows = j.rightRows[:0]
	for ; j.swept < len(j.used) && len(j.rightRows) < want; j.swept++ {
		if j.used[j.swept] == (j.node.Kind == plan.RightSemi) {
			j.rightRows = append(j.rightRows, int32(j.swept))
		}
	}
	if len(j.rightRows) == 0 {
		return nil, nil
	}
	return j.result.gather(nil, j.table.rows, nil, j.rightRows, false), nil
}

func (j *hashJoin) loadLeft(want int) (err error) {
	j.batch, err = j.left.Next(want)
	if j.leftDone = j.batch == nil; j.leftDone || err != nil {
		if j.sweep != nil {
			j.used = j.sweep.leave(j.used)
		}
		return err
	}
	keys, err := j.keys.Comparable(j.batch, nil)
	if err != nil {
		return err
	}
	j.heads, j.row = j.table.heads(j.prober.Find(&j.table.index, keys, j.batch.Rows)), 0
	j.matched = vector.Resize(j.matched, j.batch.Rows)
	clear(j.matched)
	return nil
}

// candidates pairs the next left rows with the right rows of their keys.
func (j *hashJoin) candidates(limit int) (left, right []int32) {
	kind, next := j.node.Kind, j.table.next
	existence := kind == plan.Semi || kind == plan.Anti
	if heads := j.heads; j.table.unique && !existence && len(heads) <= limit {
		left, right = vector.Resize(j.leftRows, len(heads)), vector.Resize(j.rightRows, len(heads))
		n := 0
		for row := j.row; row < len(heads); row++ {
			left[n], right[n] = int32(row), heads[row]
			n += int(vector.BoolInt(heads[row] != none))
		}
		j.row = len(heads)
		return left[:n], right[:n]
	}
	left, right = j.leftRows[:0], j.rightRows[:0]
	for ; j.row < len(j.heads); j.row++ {
		candidate := j.heads[j.row]
		if existence && (j.matched[j.row] || j.condition.Empty()) {
			j.matched[j.row] = j.matched[j.row] || candidate != none
			continue
		}
		if kind.TestsRight() && j.condition.Empty() {
			for ; candidate != none && !j.used[candidate]; candidate = next[candidate] {
				j.used[candidate] = true
			}
			continue
		}
		for ; candidate != none && len(left) < limit; candidate = next[candidate] {
			left, right = append(left, int32(j.row)), append(right, candidate)
		}
		if candidate != none {
			j.heads[j.row] = candidate
			break
		}
	}
	return left, right
}

// match finds the next pairs that satisfy the join.
func (j *hashJoin) match(limit int) error {
	left, right := j.candidates(limit)
	if len(left) > 0 && !j.condition.Empty() {
		passed, err := j.condition.Select(j.tested.gather(j.batch, j.table.rows, left, right, false))
		if err != nil {
			return err
		}
		for i, pair := range passed {
			left[i], right[i] = left[pair], right[pair]
		}
		left, right = left[:len(passed)], right[:len(passed)]
	}
	j.leftRows, j.rightRows = left, right
	return j.Interrupted()
}

// finishRows turns the matches into the pairs to return, now that the left rows from from to j.row have had all theirs.
func (j *hashJoin) finishRows(from int) {
	kind := j.node.Kind
	if kind.SweepsRight() {
		for _, row := range j.rightRows {
			j.used[row] = true
		}
	}
	if kind.TestsRight() {
		j.leftRows = j.leftRows[:0]
	}
	if kind == plan.Inner || kind == plan.Right || kind.TestsRight() {
		return
	}
	for _, row := range j.leftRows {
		j.matched[row] = true
	}
	if !kind.Pairs() {
		j.leftRows, j.rightRows = j.leftRows[:0], j.rightRows[:0]
	}
	left, right, pair := j.merged[0][:0], j.merged[1][:0], 0
	for row := from; row < j.row; row++ {
		for ; pair < len(j.leftRows) && int(j.leftRows[pair]) == row; pair++ {
			left, right = append(left, int32(row)), append(right, j.rightRows[pair])
		}
		if j.matched[row] == (kind == plan.Semi) {
			left, right = append(left, int32(row)), append(right, none)
		}
	}
	left, right = append(left, j.leftRows[pair:]...), append(right, j.rightRows[pair:]...)
	j.merged, j.leftRows, j.rightRows = [2][]int32{j.leftRows, j.rightRows}, left, right
}
