package operator

import (
	"encoding/binary"
	"math"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// memoBytes bounds a memo. Values that repeat are likely to be among the first.
const memoBytes = 16 << 20

// A memo holds the results of a correlated subquery, so that it runs once for each value of the outer columns and not
// once for each row. The nil memo holds nothing.
type memo struct {
	kinds   []vector.Kind
	results map[string]vector.Datum
	key     []byte
	bytes   int
}

// memo returns nil unless the query's result depends on the outer columns alone.
func (b builder) memo(query plan.Node, outer plan.Set) *memo {
	if outer.Empty() || plan.Volatile(query) {
		return nil
	}
	m := new(memo)
	for id := range outer.All() {
		t := b.query.Columns.Get(id).Type
		if t == nil {
			return nil // It reads a work table.
		}
		m.kinds = append(m.kinds, t.Kind())
	}
	b.closers = append(b.closers, m)
	return m
}

func (m *memo) close() { m.results, m.bytes = nil, 0 }

// find tells apart values that are merely equal, such as 1.0 and 1.00.
func (m *memo) find(values []*vector.Datum) (result vector.Datum, found bool) {
	if m == nil {
		return result, false
	}
	m.key = m.key[:0]
	for i, d := range values {
		switch m.key = append(m.key, byte(vector.BoolInt(d.Null))); {
		case d.Null:
		case m.kinds[i] == vector.Float:
			m.key = binary.BigEndian.AppendUint64(m.key, math.Float64bits(d.Float))
		case m.kinds[i] == vector.Decimal:
			m.key = append(d.Dec.Append(m.key), 0)
		default:
			m.key = codec.AppendKey(m.key, m.kinds[i], *d)
		}
	}
	result, found = m.results[string(m.key)]
	return result, found
}

// add stores the result for the values last asked for.
func (m *memo) add(result vector.Datum) {
	const entryBytes = 100
	if m == nil || m.bytes > memoBytes {
		return
	}
	if m.results == nil {
		m.results = map[string]vector.Datum{}
	}
	m.results[string(m.key)] = result
	m.bytes += entryBytes + len(m.key) + len(result.Str)
}
