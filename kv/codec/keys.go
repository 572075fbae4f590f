package codec

import "github.com/tarn/tarn/kv/vector"

// A KeyBuilder makes the keys of many rows in one allocation.
type KeyBuilder struct {
	// Buf takes the bytes of the key in progress.
	Buf  []byte
	ends []int
}

// End finishes the key in progress.
func (b *KeyBuilder) End() { b.ends = append(b.ends, len(b.Buf)) }

// Finish makes out the keys, and empties the builder.
func (b *KeyBuilder) Finish(out *vector.Vector) {
	out.Kind = vector.Bytes
	out.Reset(len(b.ends))
	all, keys, start := string(b.Buf), out.Strings(), 0
	for i, end := range b.ends {
		keys[i], start = all[start:end], end
	}
	b.Buf, b.ends = b.Buf[:0], b.ends[:0]
}

// Join makes out the composite keys of columns, which hold no NULL.
func (b *KeyBuilder) Join(columns []*vector.Vector, out *vector.Vector) {
	for i := range columns[0].Len() {
		for _, col := range columns {
			if col.Kind == vector.Int {
				b.Buf = AppendIntKey(b.Buf, col.Ints[i])
			} else {
				b.Buf = AppendKey(b.Buf, col.Kind, col.Get(i))
			}
		}
		b.End()
	}
	b.Finish(out)
}

// A Span is the keys from Lo up to, but not including, Hi. An empty Hi means no end, so the zero Span is all keys.
type Span struct{ Lo, Hi string }

// Contains reports whether key lies in s.
func (s Span) Contains(key string) bool { return s.Lo <= key && (s.Hi == "" || key < s.Hi) }

// Overlaps reports whether any key from first to last, both included, lies in s.
func (s Span) Overlaps(first, last string) bool { return s.Lo <= last && (s.Hi == "" || first < s.Hi) }
