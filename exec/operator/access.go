package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// An access turns the values of a plan.Access into keys. It yields prefixes: one, or one for each of a list of values.
type access struct {
	plan             *plan.Access
	equal            []expr.Evaluator
	anyOf, lo, hi    expr.Evaluator
	ordered, reverse bool
	// point means that each prefix is the whole key of at most one row.
	point bool

	key      []byte
	shared   int      // The length of the part of key that all prefixes have.
	suffixes []string // What follows that in each remaining prefix.
	ends     [2]vector.Datum
}

var noSuffix = []string{""}

func (b builder) access(a *plan.Access) *access {
	if a == nil {
		return &access{plan: new(plan.Access)}
	}
	c := b.compiler.Over(nil)
	x := &access{plan: a, anyOf: c.Compile(a.AnyOf), lo: c.Compile(a.Lo), hi: c.Compile(a.Hi), ordered: a.Ordered, reverse: a.Reverse, point: a.Point()}
	for _, e := range a.Equal {
		x.equal = append(x.equal, c.Compile(e))
	}
	return x
}

// appendPart appends a value as one part of the key. A primary key has no NULLs, and so no byte to mark them.
func (a *access) appendPart(dst []byte, part int, t *types.Type, value vector.Datum) []byte {
	if key := a.plan.Key; !key.Index.Primary {
		return codec.AppendOrderedKey(dst, t.Kind(), t.Comparable(value), key.Parts[part].Order)
	}
	return codec.AppendKey(dst, t.Kind(), t.Comparable(value))
}

// start evaluates the values. No row compares true with NULL, so one of those leaves no prefix.
func (a *access) start() (err error) {
	a.key, a.suffixes = a.key[:0], nil
	for i, e := range a.equal {
		value, err := expr.Value(e)
		if value.Null {
			return err
		}
		a.key = a.appendPart(a.key, i, a.plan.Equal[i].Type, value)
	}
	a.shared = len(a.key)
	for i, e := range [...]expr.Evaluator{a.lo, a.hi} {
		if e != nil {
			if a.ends[i], err = expr.Value(e); a.ends[i].Null {
				return err
			}
		}
	}
	if a.anyOf == nil {
		a.suffixes = noSuffix
		return nil
	}
	array, err := expr.Value(a.anyOf)
	if array.Null {
		return err
	}
	for _, value := range types.ArrayElements(array).All() {
		if !value.Null {
			a.suffixes = append(a.suffixes, codec.String(a.appendPart(nil, len(a.equal), a.plan.AnyOf.Type.Elem, value)))
		}
	}
	slices.Sort(a.suffixes)
	if a.suffixes = slices.Compact(a.suffixes); a.reverse {
		slices.Reverse(a.suffixes)
	}
	return nil
}

func (a *access) more() bool { return len(a.suffixes) > 0 }

// nextPrefix returns bytes that last until the next call.
func (a *access) nextPrefix() []byte {
	a.key, a.suffixes = append(a.key[:a.shared], a.suffixes[0]...), a.suffixes[1:]
	return a.key
}

// nextSpan returns the keys under the next prefix that lie within the range.
func (a *access) nextSpan() (span codec.Span, ok bool) {
	if !a.more() {
		return span, false
	}
	prefix, p := a.nextPrefix(), a.plan
	if a.lo == nil && a.hi == nil {
		return codec.Span{Lo: string(prefix), Hi: codec.PrefixEnd(string(prefix))}, true
	}
	if span.Lo = string(prefix); !p.Key.Index.Primary {
		span.Lo += string(codec.NotNull)
	}
	span.Hi = codec.PrefixEnd(span.Lo)
	part := len(a.equal)
	for i, end := range [...]*plan.Expr{p.Lo, p.Hi} {
		if end == nil {
			continue
		}
		key := string(a.appendPart(prefix, part, end.Type, a.ends[i]))
		open, first := [...]bool{p.LoOpen, p.HiOpen}[i], (i == 0) != p.Key.Parts[part].Descending
		if open == first {
			key = codec.PrefixEnd(key) // Past all keys that have this value.
		}
		if !first {
			span.Hi = key
		} else if span.Lo = key; key == "" {
			return span, false
		}
	}
	return span, span.Hi == "" || span.Lo < span.Hi
}
