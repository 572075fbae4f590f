package operator

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A pairing builds batches from pairs of a left and a right row.
type pairing struct {
	// from has, for each column, its position in the left batch, or the complement of that in the right.
	from    []int
	own     []*vector.Vector // The columns of out, where those are not the left batch's.
	out     *vector.Batch
	present []int32
}

func (b builder) pairing(cols []plan.ColumnID, n *plan.Join) pairing {
	p := pairing{out: b.newBatch(cols)}
	p.own = slices.Clone(p.out.Cols)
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
	whole := left != nil && isSequence(leftRows, left.Rows)
	copy(p.out.Cols, p.own)
	for i, at := range p.from {
		switch col := p.out.Cols[i]; {
		case at >= 0 && whole:
			p.out.Cols[i] = left.Cols[at]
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

// isSequence reports whether rows is each of the first n, once.
func isSequence(rows []int32, n int) bool {
	if len(rows) != n {
		return false
	}
	var strays int32
	for i, row := range rows {
		strays |= row ^ int32(i)
	}
	return strays == 0
}
