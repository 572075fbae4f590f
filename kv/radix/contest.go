package radix

import (
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A Contest finds the rows that come before a given one. The zero value is ready to use.
type Contest struct{ tied, before []int32 }

// Before looks at each column only for the rows that tie on all before it. The list lasts until the next call.
func (c *Contest) Before(columns []*vector.Vector, orders []codec.Order, limit []vector.Datum) []int32 {
	rows := columns[0].Len()
	c.tied, c.before = vector.Sequence(c.tied, 0, rows), vector.Resize(c.before, rows)[:0]
	for i := 0; i < len(columns) && len(c.tied) > 0; i++ {
		v, bound := columns[i], limit[i]
		exact := v.Kind == vector.Int
		if scale, scaled := v.Scaled(); scaled {
			bound.Int, exact = bound.Dec.SmallAt(scale)
		}
		if exact && !bound.Null && !v.HasNulls() {
			c.compareInts(v.Ints, bound.Int, -vector.BoolInt(orders[i].Descending))
		} else {
			c.compare(v, bound, orders[i])
		}
	}
	slices.Sort(c.before)
	return c.before
}

// compareInts reverses the order by flipping all bits, or none.
func (c *Contest) compareInts(values []int64, bound, flip int64) {
	tied := int64(0)
	for _, row := range c.tied {
		if values[row]^flip < bound^flip {
			c.before = append(c.before, row)
		}
		c.tied[tied] = row
		tied += vector.BoolInt(values[row] == bound)
	}
	c.tied = c.tied[:tied]
}

func (c *Contest) compare(v *vector.Vector, bound vector.Datum, order codec.Order) {
	tied := c.tied[:0]
	for _, row := range c.tied {
		var outcome int
		reversed := order.Descending
		switch null := v.IsNull(int(row)); {
		case null || bound.Null:
			outcome, reversed = int(vector.BoolInt(null)-vector.BoolInt(bound.Null)), order.NullsFirst
		case v.Kind == vector.Float:
			outcome = vector.CompareFloats(v.Floats[row], bound.Float)
		case v.Kind == vector.Bytes:
			outcome = strings.Compare(v.Strings()[row], bound.Str)
		default:
			outcome = vector.Compare(v.Kind, v.Get(int(row)), bound)
		}
		if outcome == 0 {
			tied = append(tied, row)
		} else if outcome < 0 != reversed {
			c.before = append(c.before, row)
		}
	}
	c.tied = tied
}
