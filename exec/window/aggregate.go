package window

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// An aggregator computes an aggregate over many frames, each as one group of an ordinary accumulator.
type aggregator struct {
	body   *builtin.Func
	call   *builtin.Call
	values *vector.Batch

	// rows and groups are the additions that wait to make up a batch.
	rows, groups []int32
	picked       *vector.Batch
}

func newAggregator(body *builtin.Func, call *builtin.Call, values *vector.Batch) *aggregator {
	return &aggregator{body: body, call: call, values: values, picked: vector.NewBatch(values.Kinds())}
}

// aggregate makes out the value of each frame. It overwrites the frames.
func (a *aggregator) aggregate(frames builtin.Frames, out *vector.Vector) (err error) {
	frameOf := dropRepeats(frames)
	results := vector.New(out.Kind)
	accumulator := a.body.Aggregate(a.call)
	if merger, ok := accumulator.(builtin.Merger); ok {
		err = a.together(merger, frames, results)
	} else {
		err = a.oneByOne(accumulator, frames, results)
	}
	if err == nil {
		out.Gather(results, frameOf)
	}
	return err
}

// dropRepeats keeps one of each run of equal frames, as peers often have, and returns where each row's frame now is.
func dropRepeats(frames builtin.Frames) (frameOf []int32) {
	frameOf = make([]int32, len(frames[0]))
	last := int32(0)
	for row := range frameOf {
		if slices.ContainsFunc(frames, func(piece []span) bool { return piece[row] != piece[last] }) {
			last++
			for _, piece := range frames {
				piece[last] = piece[row]
			}
		}
		frameOf[row] = last
	}
	for i := range frames {
		frames[i] = frames[i][:last+1]
	}
	return frameOf
}

// oneByOne is for aggregates such as array_agg, whose state cannot be copied. A frame that only extends the one before
// it goes on from that one's state.
func (a *aggregator) oneByOne(accumulator builtin.Accumulator, frames builtin.Frames, out *vector.Vector) error {
	result := vector.New(out.Kind)
	for i, frame := range frames[0] {
		if i > 0 && len(frames) == 1 && frames[0][i-1].From == frame.From && frames[0][i-1].To <= frame.To {
			frame.From = frames[0][i-1].To
		} else {
			accumulator.Resize(0)
			accumulator.Resize(1)
		}
		err := a.add(accumulator, len(frames), func(piece int) (int32, span) {
			if piece == 0 {
				return 0, frame
			}
			return 0, frames[piece][i]
		})
		if err == nil {
			err = accumulator.Result(0, 1, result)
		}
		if err != nil {
			return err
		}
		out.AppendRange(result, 0, 1)
	}
	return nil
}

func (a *aggregator) together(merger builtin.Merger, frames builtin.Frames, out *vector.Vector) error {
	merger.Resize(len(frames[0]))
	for i, piece := range frames {
		add := a.addSharing
		if i > 0 && a.body.Inexact {
			add = a.addEach
		}
		if err := add(merger, piece); err != nil {
			return err
		}
	}
	return merger.Result(0, len(frames[0]), out)
}

// worthSharing is the mean number of rows in common from which merging a state beats adding its rows again.
const worthSharing = 4

// addSharing adds the rows of spans[i] to group i. The rows that a pair of neighbours have in common are added up once,
// by the same method, and merged into both. So n frames of w rows take n·log(w) additions, all in batches, and an
// aggregate needs no inverse.
func (a *aggregator) addSharing(merger builtin.Merger, spans []span) error {
	shared, sharedRows := make([]span, len(spans)/2), 0
	for pair := range shared {
		// An inexact state can be copied into an empty one, but not joined to the rows before it.
		if left, right := spans[2*pair], spans[2*pair+1]; left.From == right.From || !a.body.Inexact {
			shared[pair] = left.Intersect(right)
			sharedRows += int(shared[pair].Len())
		}
	}
	if sharedRows <= worthSharing*len(shared) {
		return a.addEach(merger, spans)
	}
	pairs := a.body.Aggregate(a.call).(builtin.Merger)
	pairs.Resize(len(shared))
	if err := a.addSharing(pairs, shared); err != nil {
		return err
	}
	common := func(i int) span {
		if i/2 < len(shared) && shared[i/2].Len() > 0 {
			return shared[i/2]
		}
		return span{From: spans[i].From, To: spans[i].From}
	}
	// Rows go in in order, as it decides between equal values such as 1.0 and 1.00.
	err := a.add(merger, len(spans), func(i int) (int32, span) { return int32(i), span{From: spans[i].From, To: common(i).From} })
	groups := make([]int32, len(shared))
	for side := 0; side < 2 && err == nil; side++ {
		for pair := range groups {
			groups[pair] = int32(2*pair + side)
		}
		err = merger.Merge(groups, pairs)
	}
	if err != nil {
		return err
	}
	return a.add(merger, len(spans), func(i int) (int32, span) { return int32(i), span{From: common(i).To, To: spans[i].To} })
}

func (a *aggregator) addEach(merger builtin.Merger, spans []span) error {
	return a.add(merger, len(spans), func(i int) (int32, span) { return int32(i), spans[i] })
}

// add adds n spans of rows, each to a group.
func (a *aggregator) add(to builtin.Accumulator, n int, addition func(i int) (group int32, rows span)) error {
	for i := range n {
		group, rows := addition(i)
		for row := rows.From; row < rows.To; row++ {
			if a.rows, a.groups = append(a.rows, row), append(a.groups, group); len(a.rows) < vector.BatchRows {
				continue
			}
			if err := a.flush(to); err != nil {
				return err
			}
		}
	}
	return a.flush(to)
}

func (a *aggregator) flush(to builtin.Accumulator) error {
	if len(a.rows) > 0 {
		a.picked.Gather(a.values, a.rows)
		if err := to.Add(a.groups, a.picked.Cols); err != nil {
			return err
		}
		a.rows, a.groups = a.rows[:0], a.groups[:0]
	}
	return a.call.Interrupted()
}
