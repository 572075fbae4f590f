package copyfmt

import (
	"math"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types"
)

// A column converts the fields at one position of each row.
type column struct {
	Column
	forceNull, forceNotNull bool
	// Integers up to maxInt in size, and text up to maxText bytes, are stored without asking the type.
	maxInt  int64
	maxText int
	// So are numerics of at most scale decimals whose coefficients stay below maxCoefficient, unless that is 0.
	maxCoefficient int64
	scale          int32
	recent         recentValues

	out       *vector.Vector
	strs      []string // Those of out.
	decimals  []decimal.Decimal
	defaulted []int32
}

// varlenaHeader is what the typmod of varchar(n) adds to n.
const varlenaHeader = 4

func newColumn(c Column, opts *Options) column {
	col := column{Column: c, forceNull: opts.ForceNull.has(c), forceNotNull: opts.ForceNotNull.has(c), maxText: -1}
	switch c.Type {
	case types.Int2:
		col.maxInt = math.MaxInt16
	case types.Int4:
		col.maxInt = math.MaxInt32
	case types.Int8:
		col.maxInt = math.MaxInt64
	case types.Numeric:
		if t := c.Type.Stored(c.Typmod); 0 <= t.Scale && t.Scale < t.Precision && t.Precision <= decimal.MaxSmallDigits {
			col.maxCoefficient, col.scale = decimal.Pow10[t.Precision], t.Scale
		}
	case types.Text, types.Varchar:
		if col.maxText = math.MaxInt; c.Typmod >= 0 {
			col.maxText = int(c.Typmod) - varlenaHeader
		}
	}
	return col
}

// begin points the column at a vector that already has room for the rows to come.
func (c *column) begin(out *vector.Vector) {
	c.out, c.strs, c.decimals, c.defaulted = out, out.Strings(), out.Decimals(), c.defaulted[:0]
}

// end cuts the vector down to the rows that were filled.
func (c *column) end(rows int) {
	if rows < c.out.Len() {
		c.undo(rows)
	}
	nulls := c.out.Nulls
	c.out.Reset(rows) // Shrinking moves no values.
	if c.out.Nulls = nulls[:min(rows, len(nulls))]; c.out.Kind == vector.Decimal {
		c.out.TryScale()
	}
}

// undo forgets a row, so that the next can take its place.
func (c *column) undo(row int) {
	if c.out.HasNulls() {
		c.out.Nulls[row] = false
	}
	if last := len(c.defaulted) - 1; last >= 0 && c.defaulted[last] == int32(row) {
		c.defaulted = c.defaulted[:last]
	}
}

// parse stores a value given in its text form.
func (c *column) parse(env *types.Env, row int, text string) error {
	if len(text) <= c.maxText {
		c.strs[row] = text
		return nil
	}
	if c.maxInt != 0 {
		if v, ok := plainInt(text, c.maxInt); ok {
			c.out.Ints[row] = v
			return nil
		}
	}
	if c.maxCoefficient != 0 {
		if d, err := decimal.Parse(text); err == nil {
			if coef, ok := d.SmallAt(c.scale); ok && -c.maxCoefficient < coef && coef < c.maxCoefficient {
				c.decimals[row] = decimal.New(coef, c.scale)
				return nil
			}
		}
	}
	if c.out.Kind != vector.Bytes && c.Typmod < 0 {
		return c.Type.ParseRow(env, text, c.out, row)
	}
	entry, found := c.recent.find(text)
	switch {
	case found && c.out.Kind == vector.Bytes:
		c.strs[row] = entry.value.Str
	case found:
		c.out.Set(row, entry.value)
	default:
		if err := c.convert(env, row, text, c.Type.Parse); err != nil || entry == nil {
			return err
		}
		entry.keep(text, c.out.Get(row))
	}
	return nil
}

// convert stores a value through one of its type's input functions.
func (c *column) convert(env *types.Env, row int, src string, read func(*types.Env, string) (types.Datum, error)) error {
	d, err := read(env, src)
	if err == nil && c.Typmod >= 0 {
		d, err = c.Type.ApplyTypmod(d, c.Typmod)
	}
	if err == nil {
		c.out.Set(row, d)
	}
	return err
}

// plainInt reads digits after an optional minus sign, if they are few enough not to overflow.
func plainInt(s string, limit int64) (v int64, ok bool) {
	sign := int64(1)
	if s != "" && s[0] == '-' {
		sign, s = -1, s[1:]
	}
	if s == "" || len(s) > decimal.MaxSmallDigits {
		return 0, false
	}
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return 0, false
		}
		v = v*10 + int64(digit)
	}
	return sign * v, v <= limit
}
