package types

import (
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// A Datum is too large for registers, and passing one costs more than printing or reading a number does. The functions
// here take the common types straight between a vector and text.

// FormatRow is Format for a row of v that is not NULL. It may decode v.
func (t *Type) FormatRow(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	switch t.Underlying() {
	case Int4, Int8, Int2:
		return decimal.AppendInt(dst, v.Ints[row])
	case Text, Varchar, Bpchar:
		return append(dst, v.Strings()[row]...)
	case Numeric:
		return v.Decimals()[row].Append(dst)
	case Float8:
		return doublePrecision.appendFloat(env, dst, v.Floats[row])
	case Date:
		return env.dateSettings().AppendDate(dst, v.Ints[row])
	case Timestamp:
		return env.dateSettings().AppendTimestamp(dst, v.Ints[row])
	case TimestampTZ:
		return env.dateSettings().AppendTimestampTZ(dst, v.Ints[row])
	}
	return t.Format(env, dst, v.Get(row))
}

// ParseRow is Parse into a row of out that has not been set since out.Reset.
func (t *Type) ParseRow(env *Env, s string, out *vector.Vector, row int) (err error) {
	switch t {
	case Int4, Int8, Int2:
		out.Ints[row], err = t.parseInteger(s)
	case Text, Varchar, Bpchar:
		out.Strings()[row] = s
	case Numeric:
		out.Decimals()[row], err = parseNumeric(s)
	case Float8:
		out.Floats[row], err = doublePrecision.parseFloat(s)
	case Date:
		out.Ints[row], err = env.dateSettings().ParseDate(s)
	case Timestamp:
		out.Ints[row], err = env.dateSettings().ParseTimestamp(s)
	case TimestampTZ:
		out.Ints[row], err = env.dateSettings().ParseTimestampTZ(s)
	default:
		d, err := t.Parse(env, s)
		if err == nil {
			out.Set(row, d)
		}
		return err
	}
	return err
}
