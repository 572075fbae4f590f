// Package jsonb orders, searches and edits jsonb values, which are held as their canonical text.
//
// Invariants:
//  1. Canonical text is what PostgreSQL prints: one space after each comma and colon and none elsewhere, keys unique
//     and sorted by length and then by bytes, numbers with no exponent, and strings with the fewest escapes.
//  2. Every part of a canonical value is canonical, so extraction returns substrings.
//  3. Equal values have the same text, but for zeros at the end of a fraction.
//  4. No value is deeper than jsontext.MaxDepth, which bounds all recursion.
package jsonb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// Parse returns the canonical form of JSON text.
func Parse(s string) (string, error) {
	if err := jsontext.Validate(s, jsontext.Decodable); err != nil {
		return "", err
	}
	w := writer{src: s, out: make([]byte, 0, len(s)+len(s)/4)}
	var few [16]span
	if _, err := w.value(jsontext.SkipSpace(s, 0), few[:0]); err != nil {
		return "", err
	}
	return codec.String(w.out), nil
}

// A writer copies valid JSON into canonical form.
type writer struct {
	src     string
	out     []byte
	scratch []byte
}

// A span is the place of one member in the output.
type span struct{ from, keyEnd, to int }

// value copies the value at i and returns its end. It may use the capacity of spare.
func (w *writer) value(i int, spare []span) (end int, err error) {
	switch jsontext.KindOf(w.src[i:]) {
	case jsontext.Object:
		return w.object(i, spare)
	case jsontext.Array:
		return w.array(i, spare)
	}
	end = jsontext.Skip(w.src, i)
	switch token := w.src[i:end]; {
	case jsontext.KindOf(token) == jsontext.String:
		w.out = jsontext.AppendRequoted(w.out, token)
	case jsontext.KindOf(token) == jsontext.Number && !isCanonicalNumber(token):
		if token, err = CanonicalNumber(token); err != nil {
			return 0, err
		}
		w.out = append(w.out, token...)
	default:
		w.out = append(w.out, token...)
	}
	if len(w.out) > jsontext.MaxBytes {
		return 0, jsontext.ErrTooLarge
	}
	return end, nil
}

// CanonicalNumber returns the canonical form of a well-formed number.
func CanonicalNumber(s string) (string, error) {
	d, err := decimal.Parse(s)
	if err != nil {
		return "", pgerror.New(pgerror.NumericValueOutOfRange, "%v", err)
	}
	return d.String(), nil
}

// isCanonicalNumber rules out exponents, negative zeros, and numbers so long that numeric may not hold them.
func isCanonicalNumber(s string) bool {
	const surelyInRange = 1000
	for i := range len(s) {
		if s[i] > '9' {
			return false
		}
	}
	return len(s) < surelyInRange && !strings.HasPrefix(s, "-0")
}

func (w *writer) array(i int, spare []span) (end int, err error) {
	w.out = append(w.out, '[')
	for i = jsontext.SkipSpace(w.src, i+1); w.src[i] != ']'; i = jsontext.SkipSeparator(w.src, i) {
		w.out = separate(w.out)
		if i, err = w.value(i, spare); err != nil {
			return 0, err
		}
	}
	w.out = append(w.out, ']')
	return i + 1, nil
}

func (w *writer) object(i int, members []span) (end int, err error) {
	w.out = append(w.out, '{')
	sorted := true
	for i = jsontext.SkipSpace(w.src, i+1); w.src[i] != '}'; i = jsontext.SkipSeparator(w.src, i) {
		w.out = separate(w.out)
		m := span{from: len(w.out)}
		keyEnd := jsontext.Skip(w.src, i)
		w.out = jsontext.AppendRequoted(w.out, w.src[i:keyEnd])
		m.keyEnd = len(w.out)
		w.out = append(w.out, ": "...)
		if i, err = w.value(jsontext.SkipSeparator(w.src, keyEnd), members[len(members):]); err != nil {
			return 0, err
		}
		m.to = len(w.out)
		sorted = sorted && (len(members) == 0 || w.compare(members[len(members)-1], m) < 0)
		members = append(members, m)
	}
	if !sorted {
		w.sort(members)
	}
	w.out = append(w.out, '}')
	return i + 1, nil
}

func (w *writer) compare(a, b span) int {
	out := codec.String(w.out)
	return compareQuotedKeys(out[a.from:a.keyEnd], out[b.from:b.keyEnd])
}

// sort puts the members that end the output in key order. Of those with the same key, the last stays.
func (w *writer) sort(members []span) {
	start := members[0].from
	slices.SortFunc(members, func(a, b span) int { return cmp.Or(w.compare(a, b), b.from-a.from) })
	members = slices.CompactFunc(members, func(a, b span) bool { return w.compare(a, b) == 0 })
	w.scratch, w.out = append(w.scratch[:0], w.out[start:]...), w.out[:start]
	for _, m := range members {
		w.out = append(separate(w.out), w.scratch[m.from-start:m.to-start]...)
	}
}

// separate readies an open array or object for its next entry.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ", "...)
}

func compareKeys(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

func compareQuotedKeys(a, b string) int { return compareKeys(jsontext.Unquote(a), jsontext.Unquote(b)) }

// Pretty returns v with one entry on each line, indented.
func Pretty(v string) (string, error) {
	var out []byte
	depth := 0
	newLine := func() {
		out = append(out, '\n')
		for range depth {
			out = append(out, "    "...)
		}
	}
	for i := 0; i < len(v); i++ {
		switch c := v[i]; c {
		case '"':
			end := jsontext.Skip(v, i)
			out, i = append(out, v[i:end]...), end-1
		case '[', '{':
			out, depth = append(out, c), depth+1
			if v[i+1] != ']' && v[i+1] != '}' {
				newLine()
			}
		case ']', '}':
			depth--
			newLine()
			out = append(out, c)
		case ',':
			out, i = append(out, c), i+1
			newLine()
		default:
			out = append(out, c)
		}
		if len(out) > jsontext.MaxBytes {
			return "", jsontext.ErrTooLarge
		}
	}
	return codec.String(out), nil
}
