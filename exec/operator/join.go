package operator

import (
	"slices"
	"sync"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// none ends a chain of rows, and stands for the missing side of an outer join's row.
const none = -1

// A joinTable is rows found by key. Once built it is only read, so workers share it.
type joinTable struct {
	*Program
	input Operator
	keys  expr.Keys
	// lasting means that its rows are the same each time that the join is opened.
	lasting, built bool

	rows  *vector.Batch
	index hashtable.Table
	// first has the first row of each key, and next the following one of each row.
	first, next []int32
}

func (b builder) joinTable(n plan.Node, keys []*plan.Expr) *joinTable {
	t := &joinTable{
		Program: b.Program, input: b.build(n), keys: b.over(n).Keys(keys), rows: b.newBatch(n.Output()),
		lasting: plan.Outer(n).Empty() && plan.And(keys...).Refs().Within(plan.SetOf(n.Output()...)),
	}
	b.closers = append(b.closers, t)
	return t
}

func (t *joinTable) close() {
	t.rows.Clear()
	t.index, t.first, t.next, t.built = hashtable.Table{}, nil, nil, false
}

// build reports whether it had anything to do.
func (t *joinTable) build() (fresh bool, err error) {
	if t.built {
		return false, nil
	}
	t.close()
	var mu sync.Mutex
	add := func(batch *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		keys, err := t.keys.Comparable(batch, nil)
		if err != nil {
			return err
		}
		t.next = append(t.next, t.index.Insert(keys, batch.Rows)...)
		for _, key := range keys {
			for i, null := range key.Nulls {
				if null {
					t.next[t.rows.Rows+i] = none // NULL equals nothing.
				}
			}
		}
		t.rows.Append(batch)
		return nil
	}
	if err := t.drainInParallel(t.input, func() func(*vector.Batch) error { return add }); err != nil {
		return false, err
	}
	t.first = slices.Repeat([]int32{none}, t.index.Len())
	for row, id := range slices.Backward(t.next) {
		if id != none {
			t.next[row], t.first[id] = t.first[id], int32(row)
		}
	}
	t.built = true
	return true, nil
}

// heads replaces the ids of keys by their first rows.
func (t *joinTable) heads(ids []int32) []int32 {
	for i, id := range ids {
		if id != hashtable.Absent {
			ids[i] = t.first[id]
		}
	}
	return ids
}

// A pairing builds batches from pairs of a left and a right row.
type pairing struct {
	// from has, for each column, its position in the left batch, or the complement of that in the right.
	from    []int
	out     *vector.Batch
	present []int32
}

func (b builder) pairing(cols []plan.ColumnID, n *plan.Join) pairing {
	p := pairing{out: b.newBatch(cols)}
	left, right := n.Left.Output(), n.Right.Output()
	for _, id := range cols {
		at := slices.Index(left, id)
		if at < 0 {
			at = ^slices.Index(right, id)
		}
		p.from = append(p.from, at)
	}
	return p
}

// gather takes a nil batch for a side that is missing from all pairs. With outer set, a right row may be none.
func (p *pairing) gather(left, right *vector.Batch, leftRows, rightRows []int32, outer bool) *vector.Batch {
	p.out.Rows = max(len(leftRows), len(rightRows))
	missing, rows := outer && slices.Contains(rightRows, none), rightRows
	if missing {
		p.present = append(p.present[:0], rightRows...)
		for i, row := range p.present {
			p.present[i] = max(row, 0)
		}
		rows = p.present
	}
	for i, at := range p.from {
		switch col := p.out.Cols[i]; {
		case at >= 0 && left != nil:
			col.Gather(left.Cols[at], leftRows)
		case at >= 0 || right.Rows == 0:
			col.Fill(vector.Null, p.out.Rows)
		default:
			if col.Gather(right.Cols[^at], rows); missing {
				nulls := col.NullFlags()
				for i, row := range rightRows {
					nulls[i] = nulls[i] || row == none
				}
				col.Const = false
			}
		}
	}
	return p.out
}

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

	// For a right or full join: the right rows that have matched, and how far the others have been returned.
	used     []bool
	leftDone bool
	swept    int
}

func (b builder) hashJoin(n *plan.Join, left Operator, table *joinTable) *hashJoin {
	refs := plan.And(n.On...).Refs()
	tested := slices.DeleteFunc(slices.Concat(n.Left.Output(), n.Right.Output()), func(id plan.ColumnID) bool { return !refs.Has(id) })
	return &hashJoin{
		builder: b, node: n, left: left, table: table, keys: b.over(n.Left).Keys(n.LeftKeys),
		condition: b.compiler.Over(tested).Predicate(n.On), tested: b.pairing(tested, n), result: b.pairing(n.Output(), n),
	}
}

func (j *hashJoin) keepsRight() bool { return j.node.Kind == plan.Right || j.node.Kind == plan.Full }

func (j *hashJoin) Open() error {
	j.table.built = j.table.built && j.table.lasting
	if fresh, err := j.table.build(); err != nil {
		return err
	} else if fresh {
		j.prober.Forget()
	}
	if j.batch, j.swept = nil, 0; j.keepsRight() {
		j.used = vector.Resize(j.used, j.table.rows.Rows)
		clear(j.used)
	}
	kind := j.node.Kind
	if j.leftDone = j.table.rows.Rows == 0 && (kind == plan.Inner || kind == plan.Semi || kind == plan.Right); j.leftDone {
		return nil
	}
	return j.left.Open()
}

func (j *hashJoin) ways() (int, error) {
	if j.leftDone || j.keepsRight() || !parallelSafe(j.node) {
		return 1, nil
	}
	return waysOf(j.left)
}

func (j *hashJoin) split() Operator { return j.hashJoin(j.node, splitOf(j.left), j.table) }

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
	for ; j.keepsRight() && j.swept < len(j.used) && len(j.rightRows) < want; j.swept++ {
		if !j.used[j.swept] {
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

// match finds the next pairs that satisfy the join.
func (j *hashJoin) match(limit int) error {
	left, right, next := j.leftRows[:0], j.rightRows[:0], j.table.next
	existence := j.node.Kind >= plan.Semi
	for ; j.row < len(j.heads); j.row++ {
		candidate := j.heads[j.row]
		if existence && (j.matched[j.row] || j.condition.Empty()) {
			j.matched[j.row] = j.matched[j.row] || candidate != none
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
	if j.keepsRight() {
		for _, row := range j.rightRows {
			j.used[row] = true
		}
	}
	if kind == plan.Inner || kind == plan.Right {
		return
	}
	for _, row := range j.leftRows {
		j.matched[row] = true
	}
	if kind >= plan.Semi {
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

// probe looks up one key in a table each time that it is opened.
type probe struct {
	table  *joinTable
	values expr.Keys
	prober hashtable.Prober
	next   int32
	rows   []int32
	out    *vector.Batch
}

func (b builder) probe(n *plan.Probe) Operator {
	return &probe{table: b.joinTable(n.Input, n.Keys), values: b.compiler.Over(nil).Keys(n.Values), out: b.newBatch(n.Output())}
}

func (p *probe) Open() error {
	if fresh, err := p.table.build(); err != nil {
		return err
	} else if fresh {
		p.prober.Forget()
	}
	key, err := p.values.Comparable(oneRow, nil)
	if err == nil {
		p.next = p.table.heads(p.prober.Find(&p.table.index, key, 1))[0]
	}
	return err
}

func (p *probe) Next(want int) (*vector.Batch, error) {
	if p.next == none {
		return nil, nil
	}
	for p.rows = p.rows[:0]; p.next != none && len(p.rows) < want; p.next = p.table.next[p.next] {
		p.rows = append(p.rows, p.next)
	}
	p.out.Gather(p.table.rows, p.rows)
	return p.out, p.table.Interrupted()
}
