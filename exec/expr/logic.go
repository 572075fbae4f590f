package expr

import "github.com/tarn/tarn/kv/vector"

type not struct {
	arg Evaluator
	out vector.Vector
}

func (e *not) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.arg.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Reset(v.Len())
	e.out.AddNulls(v)
	for i, x := range v.Ints {
		e.out.Ints[i] = x ^ 1
	}
	return &e.out, nil
}

type isNull struct {
	arg Evaluator
	out vector.Vector
}

func (e *isNull) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.arg.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Reset(v.Len())
	clear(e.out.Ints)
	for i, null := range v.Nulls {
		e.out.Ints[i] = vector.BoolInt(null)
	}
	return &e.out, nil
}

// A subset is some of the rows being evaluated: their places in the result, and their rows in the batch.
type subset struct {
	places, rows []int32
	whole        bool // All of the batch.
}

func (s *subset) start(b *vector.Batch, rows []int32) {
	s.places, s.whole = vector.Sequence(s.places, 0, Count(b, rows)), rows == nil
	if s.whole {
		rows = s.places
	}
	s.rows = append(s.rows[:0], rows...)
}

func (s *subset) eval(e Evaluator, b *vector.Batch) (*vector.Vector, error) {
	if s.whole {
		return e.Eval(b, nil)
	}
	return e.Eval(b, s.rows)
}

// keep moves member i to position n, and returns the next n: the same again unless kept is 1.
func (s *subset) keep(from *subset, i, n int, kept int64) int {
	s.places[n], s.rows[n] = from.places[i], from.rows[i]
	return n + int(kept)
}

// keepUndecided copies the members' values to their places in out, and keeps those whose value is not the decisive one.
func (s *subset) keepUndecided(values []int64, decisive int64, out []int64) int {
	places, rows, values, n := s.places, s.rows[:len(s.places)], values[:len(s.places)], int64(0)
	for i, place := range places {
		out[place], places[n], rows[n] = values[i], place, rows[i]
		n += values[i] ^ decisive
	}
	return int(n)
}

func (s *subset) truncate(n int) {
	s.whole = s.whole && n == len(s.places)
	s.places, s.rows = s.places[:n], s.rows[:n]
}

// A junction is AND or OR. Each argument sees only the rows that those before it left undecided.
type junction struct {
	args     []Evaluator
	decisive int64
	open     subset
	out      vector.Vector
}

func (e *junction) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	open := &e.open
	open.start(b, rows)
	e.out.Reset(len(open.places))
	for a := 0; a < len(e.args) && len(open.places) > 0; a++ {
		v, err := open.eval(e.args[a], b)
		if err != nil {
			return nil, err
		}
		n := 0
		if !v.HasNulls() && !e.out.HasNulls() {
			open.truncate(open.keepUndecided(v.Ints, e.decisive, e.out.Ints))
			continue
		}
		for i, place := range open.places {
			value := v.Ints[i]
			if v.IsNull(i) {
				value = e.decisive ^ 1
				e.out.SetNull(int(place))
			} else if e.out.HasNulls() && value == e.decisive {
				e.out.Nulls[place] = false
			}
			e.out.Ints[place] = value
			n = open.keep(open, i, n, value^e.decisive)
		}
		open.truncate(n)
	}
	return &e.out, nil
}

// A choice is CASE.
type choice struct {
	args        []Evaluator
	open, taken subset
	out         vector.Vector
}

func (e *choice) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	open, taken := &e.open, &e.taken
	open.start(b, rows)
	e.out.Reset(len(open.places))
	for a := 0; len(open.places) > 0; a += 2 {
		result, chosen := e.args[a], open
		if a+1 < len(e.args) {
			if err := e.split(e.args[a], b); err != nil {
				return nil, err
			}
			if result, chosen = e.args[a+1], taken; len(taken.places) == 0 {
				continue
			}
		}
		v, err := chosen.eval(result, b)
		if err != nil || len(chosen.places) == e.out.Len() {
			return v, err
		}
		if e.out.Scatter(v, chosen.places); chosen == open {
			break
		}
	}
	if e.out.Kind == vector.Decimal {
		e.out.TryScale()
	}
	return &e.out, nil
}

// split moves the open rows for which a condition is true to e.taken.
func (e *choice) split(condition Evaluator, b *vector.Batch) error {
	open, taken := &e.open, &e.taken
	v, err := open.eval(condition, b)
	if err != nil {
		return err
	}
	total := len(open.places)
	taken.places, taken.rows, taken.whole = vector.Resize(taken.places, total), vector.Resize(taken.rows, total), open.whole
	left, moved := 0, 0
	for i := range total {
		holds := v.Ints[i] & vector.BoolInt(!v.IsNull(i))
		moved = taken.keep(open, i, moved, holds)
		left = open.keep(open, i, left, holds^1)
	}
	taken.truncate(moved)
	open.truncate(left)
	return nil
}

type coalesce struct {
	args []Evaluator
	open subset
	out  vector.Vector
}

func (e *coalesce) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	open := &e.open
	open.start(b, rows)
	e.out.Reset(len(open.places))
	for a := 0; a < len(e.args) && len(open.places) > 0; a++ {
		v, err := open.eval(e.args[a], b)
		if err != nil || a == 0 && !v.HasNulls() {
			return v, err
		}
		e.out.Scatter(v, open.places)
		n := 0
		for i, null := range v.Nulls {
			n = open.keep(open, i, n, vector.BoolInt(null))
		}
		open.truncate(n)
	}
	return &e.out, nil
}
