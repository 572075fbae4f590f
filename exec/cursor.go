package exec

import (
	"math"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// A cursor is a source with a position: before the first row at 0, on a row, or after the last.
type cursor struct {
	input                          source // Nil once it has ended.
	declared, scroll, hold, binary bool
	// tentative means that it was not asked to scroll, and does so only while that takes little memory.
	tentative bool
	// table is set if the rows are those of one table. Their ids then follow the columns of the result.
	table *catalog.Relation
	// failure is the error that has cut the input short.
	failure              error
	batchRows, bytesRead int

	// kept holds the rows after the first dropped: all that have been read if it scrolls, and else just the latest.
	kept     *vector.Batch
	memory   operator.Lease // Counts them while they are being read.
	dropped  int64
	position int64
	rows     []int32
	out      *vector.Batch
}

const maxTentativeBytes = 4 << 20

func (c *cursor) known() int64 {
	if c.kept == nil {
		return c.dropped
	}
	return c.dropped + int64(c.kept.Rows)
}

// reach reads on until it has a row, or knows that there is none. It reads no further, since rows may have effects.
// Unless keep is set, it may drop the rows that it had.
func (c *cursor) reach(row int64, keep bool) error {
	for c.input != nil && c.known() < row {
		batch, err := c.input.next(int(min(row-c.known(), int64(c.batchRows))))
		if batch != nil && err == nil && (keep || c.scroll) {
			err = c.memory.Hold(batch, 0)
		}
		if batch == nil || err != nil {
			c.stop()
			c.failure = err
			return err
		}
		if c.tentative && c.scroll {
			c.bytesRead += batch.Size()
			c.scroll = keep || c.bytesRead <= maxTentativeBytes
		}
		if !keep && !c.scroll && c.kept != nil {
			c.dropped = c.known()
			c.kept.Reset(0)
		}
		c.kept = appendRows(c.kept, batch)
	}
	return nil
}

// moveTo goes to a row, or as near as there is one.
func (c *cursor) moveTo(row int64) error {
	err := c.reach(row, false)
	c.position = min(max(row, 0), c.known()+1)
	return err
}

func (c *cursor) onRow() bool { return c.position > 0 && c.position <= c.known() }

// step returns the next rows in one direction.
func (c *cursor) step(want int, by int64) (*vector.Batch, error) {
	if by > 0 && c.position >= c.known() {
		if err := c.reach(c.position+int64(min(want, 1)), false); err != nil {
			return nil, err
		}
		if err := c.reach(c.position+int64(want), true); err != nil {
			return nil, err
		}
	}
	for c.rows = c.rows[:0]; len(c.rows) < want; {
		next := c.position + by
		if (next < 1 || next > c.known()) && len(c.rows) > 0 {
			break
		}
		if c.position = min(max(next, 0), c.known()+1); !c.onRow() {
			return nil, nil
		}
		c.rows = append(c.rows, int32(c.position-c.dropped-1))
	}
	result := *c.kept
	if c.table != nil {
		result.Cols = result.Cols[:len(result.Cols)-1]
	}
	if c.out == nil {
		c.out = vector.NewBatch(result.Kinds())
	}
	c.out.Gather(&result, c.rows)
	return c.out, nil
}

func (c *cursor) next(want int) (*vector.Batch, error) { return c.step(want, 1) }

func (c *cursor) stop() {
	if c.input != nil {
		c.input.stop()
		c.memory.Release()
		c.input = nil
	}
}

// A fetch is so many rows of a cursor, in one direction.
type fetch struct {
	cursor   *cursor
	left, by int64
}

func (f *fetch) next(want int) (*vector.Batch, error) {
	if f.left == 0 {
		return nil, nil
	}
	batch, err := f.cursor.step(int(min(f.left, int64(want))), f.by)
	if batch != nil {
		f.left -= int64(batch.Rows)
	}
	return batch, err
}

func (f *fetch) stop() {}

var errForwardOnly = pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

// plan positions the cursor for a FETCH, and returns its rows.
func (c *cursor) plan(direction parse.FetchDirection, count int64) (*fetch, error) {
	if c.failure != nil {
		return nil, errPortalFailed
	}
	if direction == parse.Backward {
		direction, count = parse.Forward, -count
	}
	target := c.position + min(count, math.MaxInt64-c.position-1)
	if direction == parse.Absolute {
		target = count
	}
	switch {
	case !c.scroll && (target < c.position || target == c.position && c.onRow()):
		return nil, errForwardOnly
	case direction == parse.Forward && count != 0:
		return &fetch{c, max(count, -count), max(min(count, 1), -1)}, nil
	case direction == parse.Absolute && count < 0:
		if err := c.reach(math.MaxInt64, true); err != nil {
			return nil, err
		}
		target = c.known() + 1 + count
	}
	if err := c.moveTo(target); err != nil || !c.onRow() {
		return &fetch{}, err
	}
	c.position--
	return &fetch{c, 1, 1}, nil
}

func errDuplicateCursor(name string) error {
	return pgerror.New(pgerror.DuplicateCursor, `cursor "%s" already exists`, name)
}

func errNoCursor(name string) error {
	return pgerror.New(pgerror.InvalidCursorName, `cursor "%s" does not exist`, name)
}

func (s *Session) declare(c parse.Declare, query *Statement, params []vector.Datum) error {
	switch {
	case c.Scroll && c.NoScroll:
		return pgerror.New(pgerror.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case !c.Hold && !s.inBlock():
		return errNoBlock("DECLARE CURSOR")
	case s.portals[c.Name] != nil:
		return errDuplicateCursor(c.Name)
	case query.command != parse.Rows{}:
		return pgerror.New(pgerror.SyntaxError, "SELECT ... INTO is not allowed here")
	}
	plan, err := s.ready(query)
	if err != nil {
		return err
	}
	locks := plan.query.LocksRows
	switch {
	case plan.query.Writes > 0:
		return pgerror.New(pgerror.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case locks && c.Hold:
		return pgerror.New(pgerror.FeatureNotSupported, "DECLARE CURSOR WITH HOLD ... FOR UPDATE is not supported")
	case locks && c.Scroll:
		return pgerror.New(pgerror.FeatureNotSupported, "DECLARE SCROLL CURSOR ... FOR UPDATE is not supported")
	case locks && c.Insensitive:
		return pgerror.New(pgerror.InvalidCursorDefinition, "DECLARE INSENSITIVE CURSOR ... FOR UPDATE is not valid")
	}
	if plan.basis == nil && plan.tracked == nil {
		plan.tracked = bind.TrackRows(plan.query)
	}
	portal := &Portal{Statement: query, params: append([]vector.Datum{}, params...), depth: len(s.savepoints), made: s.env.StatementStart, started: true}
	portal.locksLazily = s.txn.Isolation != kv.ReadCommitted
	if s.portals[c.Name] = portal; c.Binary {
		portal.Formats = []int16{1}
	}
	if err := s.startQuery(portal, query, portal.params); err != nil {
		return err
	}
	cursor := s.cursorOf(portal)
	cursor.declared, cursor.table = true, query.plan.tracked
	cursor.scroll, cursor.tentative, cursor.hold, cursor.binary = !c.NoScroll && !locks, !c.Scroll, c.Hold, c.Binary
	return nil
}

// cursorOf gives a started portal a position, if it has none.
func (s *Session) cursorOf(portal *Portal) *cursor {
	if portal.cursor == nil {
		portal.cursor = &cursor{input: portal.source, batchRows: s.config.BatchRows, memory: operator.Lease{Budget: s.config.Budget}}
		portal.source = portal.cursor
		portal.pin(s.txn)
	}
	return portal.cursor
}

func (s *Session) fetch(portal *Portal, c parse.Fetch) (err error) {
	from := s.portals[c.Name]
	if from == nil {
		return errNoCursor(c.Name)
	}
	if err := s.resume(from); err != nil {
		return err
	}
	rows, err := s.cursorOf(from).plan(c.Direction, c.Count)
	if err != nil {
		return err
	}
	if c.Move {
		portal.tag = Tag{Command: "MOVE", Counts: true}
		return each(rows, s.config.BatchRows, func(batch *vector.Batch) error {
			portal.tag.Rows += int64(batch.Rows)
			return nil
		})
	}
	if portal.Columns, portal.tag, portal.source = from.Columns, (Tag{Command: "FETCH", Counts: true}), rows; portal.announce {
		portal.Formats = from.Formats
	}
	return nil
}

// finishPortals closes the portals before a commit, but reads the cursors WITH HOLD into memory.
func (s *Session) finishPortals() (err error) {
	s.closePortals(func(p *Portal) bool {
		if p.cursor == nil || !p.cursor.hold || p.cursor.failure != nil || err != nil {
			return p.depth != outlivesTransaction
		}
		err = p.cursor.reach(math.MaxInt64, true)
		p.unpin()
		return false
	})
	return err
}
