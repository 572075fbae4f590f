package copyfmt

import (
	"cmp"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// batchBytes ends a batch of wide rows early.
const batchBytes = 16 << 20

// A Reader turns the data of COPY FROM into batches. Their strings are slices of large chunks of the input: whoever
// keeps a few of them for long should copy them.
type Reader struct {
	// OnSkip, if set, gets a notice for each row that ON_ERROR ignore drops.
	OnSkip func(notice *pgerror.Error)

	lineReader
	env     *types.Env
	table   string
	columns []column
	fields  []field // Room for one too many, to notice it.
	lines   []int64
	skipped int64
	started bool
	err     error // Ends the reading; io.EOF if all went well.
}

// NewReader returns a reader of src. The table's name is for error messages.
func NewReader(src io.Reader, opts *Options, env *types.Env, table string, columns []Column) (*Reader, error) {
	if err := cmp.Or(opts.ForceNotNull.within(columns, "FORCE_NOT_NULL"), opts.ForceNull.within(columns, "FORCE_NULL")); err != nil {
		return nil, err
	}
	r := &Reader{env: env, table: table, fields: make([]field, 0, len(columns)+1)}
	r.src, r.opts, r.special = src, opts, '\\'
	if opts.Format == CSV {
		r.special = opts.Quote
	}
	if opts.Encoding != nil && opts.Format != Binary {
		r.src = opts.Encoding.NewDecoder().Reader(src)
	}
	for _, c := range columns {
		r.columns = append(r.columns, newColumn(c, opts))
	}
	return r, nil
}

// Read makes batch, which has a vector of the right kind for each column, the next rows: from 1 to limit of them.
// After the last row it returns io.EOF, having read src to its end.
func (r *Reader) Read(batch *vector.Batch, limit int) error {
	if !r.started {
		r.started, r.err = true, r.readHeader()
	}
	batch.Reset(limit)
	for i := range r.columns {
		r.columns[i].begin(batch.Cols[i])
	}
	r.lines = r.lines[:0]
	for stop := r.consumed() + batchBytes; r.err == nil && len(r.lines) < limit && (len(r.lines) == 0 || r.consumed() < stop); {
		if r.opts.Format == Binary {
			r.err = r.readBinaryRow()
		} else {
			r.err = r.readRow()
		}
	}
	batch.Rows = len(r.lines)
	for i := range r.columns {
		r.columns[i].end(batch.Rows)
	}
	if batch.Rows > 0 {
		return nil
	}
	return r.err
}

// Line is the number of the line on which a row of the last batch ends.
func (r *Reader) Line(row int) int64 { return r.lines[row] }

// Defaulted lists the rows of the last batch in which a column had the DEFAULT marker. The batch has NULL there.
func (r *Reader) Defaulted(column int) []int32 { return r.columns[column].defaulted }

// Skipped is how many rows ON_ERROR ignore has dropped.
func (r *Reader) Skipped() int64 { return r.skipped }

func (r *Reader) readHeader() error {
	if r.opts.Format == Binary {
		return r.readBinaryHeader()
	}
	start, err := r.peek(len(byteOrderMark))
	if err != nil {
		return err
	}
	if start == byteOrderMark {
		r.data = r.data[len(start):]
	}
	if r.opts.Header == NoHeader {
		return nil
	}
	line, plain, err := r.nextLine()
	if r.opts.Header != MatchHeader || err != nil && !errors.Is(err, io.EOF) {
		return r.locate(err, "")
	}
	return r.inLine(r.matchHeader(line, plain), line)
}

func (r *Reader) matchHeader(line string, plain bool) error {
	const maxFields = 1 << 16 // Far more than a table has.
	fields, err := r.opts.split(make([]field, 0, min(len(line)+1, maxFields)), line, plain)
	if err != nil {
		return err
	}
	if len(fields) != len(r.columns) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", len(fields), len(r.columns))
	}
	for i, f := range fields {
		if name := r.columns[i].Name; f.kind == nullField {
			return badFormat(`column name mismatch in header line field %d: got null value ("%s"), expected "%s"`, i+1, f.text, name)
		} else if f.text != name {
			return badFormat(`column name mismatch in header line field %d: got "%s", expected "%s"`, i+1, f.text, name)
		}
	}
	return nil
}

// readRow adds a line of text or CSV to the batch, unless it is to be skipped.
func (r *Reader) readRow() error {
	line, plain, err := r.nextLine()
	if err != nil {
		return r.locate(err, "")
	}
	fields, err := r.opts.split(r.fields, line, plain)
	if err == nil && len(fields) > len(r.columns) && line != "" {
		err = badFormat("extra data after last expected column")
	}
	if err != nil {
		return r.inLine(err, line)
	}
	row := len(r.lines)
	for i := range r.columns {
		c := &r.columns[i]
		if i == len(fields) {
			return r.inLine(badFormat(`missing data for column "%s"`, c.Name), line)
		}
		switch f := &fields[i]; {
		case f.kind == defaultField:
			c.defaulted = append(c.defaulted, int32(row))
			c.out.SetNull(row)
		case f.kind == nullField && !c.forceNotNull, f.kind == valueField && c.forceNull && f.text == r.opts.Null:
			c.out.SetNull(row)
		default:
			if err := c.parse(r.env, row, f.text); err != nil {
				return r.reject(err, c.Name, f.text)
			}
		}
	}
	r.lines = append(r.lines, r.line)
	return nil
}

// reject drops the row with a value that its column refused, and returns the error if that ends the COPY.
func (r *Reader) reject(err error, column, text string) error {
	for i := range r.columns {
		r.columns[i].undo(len(r.lines))
	}
	if r.opts.IgnoreErrors {
		if r.skipped++; r.OnSkip != nil {
			r.OnSkip(pgerror.Notice(pgerror.SuccessfulCompletion,
				`skipping row due to data type incompatibility at line %d for column "%s": %s`, r.line, column, excerpt(text)))
		}
		if r.opts.RejectLimit == 0 || r.skipped <= r.opts.RejectLimit {
			return nil
		}
		err = pgerror.New(pgerror.InvalidTextRepresentation,
			"skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", r.opts.RejectLimit)
	}
	return r.locate(err, ", column "+column+": "+excerpt(text))
}

func (r *Reader) inLine(err error, line string) error { return r.locate(err, ": "+excerpt(line)) }

// locate adds the current line, and more, to the context of a SQL error. Other errors pass unchanged.
func (r *Reader) locate(err error, more string) error {
	e, ok := errors.AsType[*pgerror.Error](err)
	if !ok {
		return err
	}
	inner := e.Context
	if inner != "" {
		inner += "\n"
	}
	return e.WithContext("%sCOPY %s, line %d%s", inner, r.table, r.line, more)
}

// excerpt quotes the start of s.
func excerpt(s string) string {
	const maxBytes = 100
	if len(s) > maxBytes {
		end := maxBytes
		for end > 0 && !utf8.RuneStart(s[end]) {
			end--
		}
		s = s[:end] + "..."
	}
	return `"` + s + `"`
}
