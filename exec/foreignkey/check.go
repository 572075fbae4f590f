package foreignkey

import (
	"slices"

	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
)

// matches has, for each key of a list, the key of a row that has it, or "".
type matches struct {
	rows []string
	// visit is made once, so that a search allocates nothing.
	visit func(*vector.Batch) error
}

func (m *matches) note(found *vector.Batch) error {
	for i, row := range found.Cols[1].Strings()[:found.Rows] {
		m.rows[found.Cols[0].Ints[i]] = row
	}
	return nil
}

// find returns a list that lasts until its next call.
func (m *matches) find(query Query, keys *vector.Batch, newest bool) ([]string, error) {
	if m.visit == nil {
		m.visit = m.note
	}
	if cap(m.rows) > vector.BatchRows {
		m.rows = nil
	}
	m.rows = vector.Resize(m.rows, keys.Rows)
	clear(m.rows)
	return m.rows, query.Search(keys, newest, m.visit)
}

// search finds rows in the newest commit. The result is the caller's own.
func (f *Enforcer) search(e event, task bind.KeyTask) ([]string, error) {
	query, err := f.prepare(e, task)
	if err != nil {
		return nil, err
	}
	return new(matches).find(query, e.keys, true)
}

func isMatch(row string) bool { return row != "" }

// findLocked searches the newest commit, and locks FOR KEY SHARE the rows that choose returns. It searches again until
// no commit can have come between the search and the locks.
func (f *Enforcer) findLocked(query Query, keys *vector.Batch, choose func(rows []string) ([]string, error)) ([]string, error) {
	for table := query.Table().Storage; ; {
		commit := f.Txn.NewestCommit()
		rows, err := f.matches.find(query, keys, true)
		chosen := rows
		if err == nil && choose != nil {
			chosen, err = choose(rows)
		}
		held := f.Txn.Locks.Mark()
		for i := 0; i < len(chosen) && err == nil; i++ {
			if isMatch(chosen[i]) {
				err = lockRow(f.Host.Context(), f.Txn, table, chosen[i], lock.ForKeyShare)
			}
		}
		if err != nil || held == f.Txn.Locks.Mark() || !f.Txn.ChangedAfter(table, commit) {
			return rows, err
		}
	}
}

func (f *Enforcer) check(e event) error {
	switch e.change {
	case referenced:
		return f.requireParents(e)
	case claimed:
		return f.requireUnique(e)
	default:
		return f.requireNoChildren(e)
	}
}

// requireParents fails if a child has one of the keys and no parent does.
func (f *Enforcer) requireParents(e event) error {
	if e.keys.Rows > 1 {
		e.keys = f.distinctKeys(e)
	}
	query, err := f.prepare(e, bind.FindParents)
	if err != nil {
		return err
	}
	parents, err := f.findLocked(query, e.keys, nil)
	if err != nil || !slices.Contains(parents, "") {
		return err
	}
	var missing []int32
	for i, parent := range parents {
		if !isMatch(parent) {
			missing = append(missing, int32(i))
		}
	}
	e.keys = pick(e.keys, missing)
	at, err := f.firstStillHeld(e)
	if at < 0 || err != nil {
		return err
	}
	// The error must not contradict a snapshot that has the parent and cannot move.
	if e.keys = pick(e.keys, []int32{int32(at)}); !f.Txn.Current(query.Table().Storage) && !f.Txn.Advance() {
		if query, err = f.prepare(e, bind.FindParents); err == nil {
			parents, err = f.matches.find(query, e.keys, false)
		}
		if err != nil {
			return err
		} else if isMatch(parents[0]) {
			return f.stale()
		}
	}
	return f.violation(e, 0)
}

// stale makes the statement run again, or fail as one that conflicts.
func (f *Enforcer) stale() error {
	if err := f.Txn.NoteStale(); err != nil {
		return err
	}
	return kv.ErrStale
}

// firstStillHeld returns the position of the first key that a child has not since given up, or -1.
func (f *Enforcer) firstStillHeld(e event) (int, error) {
	children, err := f.search(e, bind.FindChildren)
	if err != nil {
		return -1, err
	}
	searched := false
	for i, child := range children {
		held := isMatch(child)
		if !searched && countNulls(e.keys.Cols, i) > 0 {
			searched = true
			held, err = f.anyPartlyNull(e)
		}
		if held || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func (f *Enforcer) anyPartlyNull(e event) (found bool, err error) {
	query, err := f.prepare(e, bind.FindPartlyNull)
	if err == nil {
		err = query.Search(e.keys, true, func(*vector.Batch) error {
			found = true
			return nil
		})
	}
	return found, err
}

// requireNoChildren fails if a child has one of the keys. Unless the action is RESTRICT, another parent may have taken it.
func (f *Enforcer) requireNoChildren(e event) error {
	query, err := f.prepare(e, bind.FindChildren)
	if err != nil {
		return err
	}
	var successors []string
	var first int
	// One child is enough to fail on. Locking it waits out a transaction that is deleting it.
	_, err = f.findLocked(query, e.keys, func(children []string) (_ []string, err error) {
		if successors == nil && e.action() != catalog.Restrict && slices.ContainsFunc(children, isMatch) {
			successors, err = f.search(e, bind.FindParents)
		}
		for first = range children {
			if isMatch(children[first]) && (successors == nil || !isMatch(successors[first])) {
				return children[first : first+1], err
			}
		}
		first = -1
		return nil, err
	})
	if err != nil || first < 0 {
		return err
	}
	return f.violation(e, first)
}

func pick(keys *vector.Batch, rows []int32) *vector.Batch {
	picked := vector.NewBatch(keys.Kinds())
	picked.Gather(keys, rows)
	return picked
}

// distinctKeys returns the first of each of the keys that children have come to have.
func (f *Enforcer) distinctKeys(e event) *vector.Batch {
	var seen hashtable.Table
	return pick(e.keys, hashtable.FirstRows(seen.Insert(f.comparable(e), e.keys.Rows), 0, nil))
}

// comparable returns the keys that children have come to have, in a form in which equal ones are the same.
func (f *Enforcer) comparable(e event) []*vector.Vector {
	keyTypes := bind.KeyTypes(f.Host.BindEnv(), e.Reference, bind.Child)
	normal := make([]*vector.Vector, len(keyTypes))
	for i, t := range keyTypes {
		normal[i] = t.ComparableVector(e.keys.Cols[i], new(vector.Vector))
	}
	return normal
}

// violation is the error for one of an event's keys.
func (f *Enforcer) violation(e event, row int) error {
	var key []vector.Datum
	for _, column := range e.keys.Cols {
		key = append(key, column.Get(row))
	}
	switch env := f.Host.BindEnv(); e.change {
	case referenced:
		return bind.MissingParent(env, e.Reference, key)
	case claimed:
		return bind.DuplicateKey(env, e.Reference, key, false)
	default:
		return bind.RemainingChild(env, e.Reference, e.action(), key)
	}
}
