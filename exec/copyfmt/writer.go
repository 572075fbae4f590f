package copyfmt

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types"
)

// A Writer makes the data of COPY TO: the header, each row, then the trailer. One goroutine uses it at a time.
type Writer struct {
	opts       *Options
	env        *types.Env
	columns    []Column
	forceQuote []bool
	special    [256]bool // The bytes that cannot stand in a field as they are.
	scratch    []byte
}

// NewWriter returns a writer of rows with these columns.
func NewWriter(opts *Options, env *types.Env, columns []Column) (*Writer, error) {
	if err := opts.ForceQuote.within(columns, "FORCE_QUOTE"); err != nil {
		return nil, err
	}
	w := &Writer{opts: opts, env: env, columns: columns}
	for _, c := range columns {
		w.forceQuote = append(w.forceQuote, opts.ForceQuote.has(c))
	}
	special := []byte(controlBytes + `\`)
	if opts.Format == CSV {
		special = []byte{'\n', '\r', opts.Quote}
	}
	for _, c := range append(special, opts.Delimiter) {
		w.special[c] = true
	}
	return w, nil
}

// AppendHeader appends what stands before the first row, which may be nothing.
func (w *Writer) AppendHeader(dst []byte) []byte {
	switch {
	case w.opts.Format == Binary:
		return binary.BigEndian.AppendUint64(append(dst, binarySignature...), 0)
	case w.opts.Header == NoHeader:
		return dst
	}
	for i, c := range w.columns {
		if i > 0 {
			dst = append(dst, w.opts.Delimiter)
		}
		dst = w.protect(append(dst, c.Name...), len(dst), false)
	}
	return append(dst, '\n')
}

// AppendRow appends one row of batch.
func (w *Writer) AppendRow(dst []byte, batch *vector.Batch, row int) []byte {
	if w.opts.Format == Binary {
		dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.columns)))
		for i, c := range w.columns {
			dst = c.Type.SendSized(w.env, dst, batch.Cols[i].Get(row))
		}
		return dst
	}
	for i, c := range w.columns {
		if i > 0 {
			dst = append(dst, w.opts.Delimiter)
		}
		if col := batch.Cols[i]; col.IsNull(row) {
			dst = append(dst, w.opts.Null...)
		} else {
			dst = w.protect(c.Type.Format(w.env, dst, col.Get(row)), len(dst), w.forceQuote[i])
		}
	}
	return append(dst, '\n')
}

// AppendTrailer appends what stands after the last row, which may be nothing.
func (w *Writer) AppendTrailer(dst []byte) []byte {
	if w.opts.Format == Binary {
		return append(dst, binaryTrailer...)
	}
	return dst
}

// protect escapes or quotes the field dst[start:], if it would otherwise read as something else.
func (w *Writer) protect(dst []byte, start int, forceQuote bool) []byte {
	text, csv := codec.String(dst[start:]), w.opts.Format == CSV
	ambiguous := csv && (forceQuote || text == w.opts.Null || text == endMarker && len(w.columns) == 1)
	if !ambiguous && !slices.ContainsFunc(dst[start:], func(c byte) bool { return w.special[c] }) {
		return dst
	}
	w.scratch = append(w.scratch[:0], text...)
	if csv {
		return w.appendQuoted(dst[:start], w.scratch)
	}
	return w.appendEscaped(dst[:start], w.scratch)
}

func (w *Writer) appendQuoted(dst, text []byte) []byte {
	dst = append(dst, w.opts.Quote)
	for _, c := range text {
		if c == w.opts.Quote || c == w.opts.Escape {
			dst = append(dst, w.opts.Escape)
		}
		dst = append(dst, c)
	}
	return append(dst, w.opts.Quote)
}

func (w *Writer) appendEscaped(dst, text []byte) []byte {
	for _, c := range text {
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controlBytes, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
