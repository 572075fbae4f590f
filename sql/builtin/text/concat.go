package text

import (
	"cmp"
	"strconv"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
	"github.com/tarn/tarn/sql/types/inet"
)

func concatFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("textcat(text, text) text", builtin.With2(Join)).Operator("||"),
		builtin.Fn("byteacat(bytea, bytea) bytea", builtin.With2(Join)).Operator("||"),
		builtin.Fn("textanycat(text, anynonarray) text", builtin.ByRows(joinAny)).Operator("||").Stable(),
		builtin.Fn("anytextcat(anynonarray, text) text", builtin.ByRows(joinAny)).Operator("||").Stable(),
		builtin.Fn("concat(...any) text", concat(false)).Stable(),
		builtin.Fn("concat_ws(text, ...any) text", concat(true)).Stable(),
		builtin.Fn("string_agg(value text, delimiter text) text", stringAgg.Impl()),
		builtin.Fn("string_agg(value bytea, delimiter bytea) bytea", stringAgg.Impl()),
	}
}

// Join is the || of any type that is held as a plain string.
func Join(c *builtin.Call, a, b string) (string, error) {
	if err := chars.CheckSize(len(a) + len(b)); err != nil || a == "" || b == "" {
		return cmp.Or(a, b), err
	}
	room := c.Alloc(len(a) + len(b))
	copy(room[copy(room, a):], b)
	return codec.String(room), nil
}

// finish is c.Finish for a result that may be too long.
func finish(c *builtin.Call, built []byte) (string, error) {
	return c.Finish(built), chars.CheckSize(len(built))
}

// appendCast appends a row as a cast to text gives it, which for a few types is not their text form.
func appendCast(env *types.Env, dst []byte, t *types.Type, v *vector.Vector, row int) []byte {
	switch t.Underlying() {
	case types.Bool:
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	case types.Bpchar:
		return append(dst, chars.TrimBlanks(v.Strings()[row])...)
	case types.Inet:
		return inet.Append(dst, inet.Decode(v.Strings()[row]))
	}
	return t.FormatRow(env, dst, v, row)
}

func joinAny(c *builtin.Call, live []int32, args []*vector.Vector, out *vector.Vector) (err error) {
	for _, row := range live {
		text := c.Buffer()
		for i, arg := range args {
			text = appendCast(c.Env, text, c.Args[i], arg, int(row))
		}
		if out.Strings()[row], err = finish(c, text); err != nil {
			break
		}
	}
	return err
}

// concat joins the arguments that are not NULL. If separated, the first is what goes between the others.
func concat(separated bool) builtin.Impl {
	from := int(vector.BoolInt(separated))
	return builtin.LenientByRows(func(c *builtin.Call, rows []int32, args []*vector.Vector, out *vector.Vector) (err error) {
		for _, row := range rows {
			row, separator := int(row), ""
			if separated && args[0].IsNull(row) {
				out.SetNull(row)
				continue
			} else if separated {
				separator = args[0].Strings()[row]
			}
			text, before := c.Buffer(), ""
			for i := from; i < len(args) && len(text) <= chars.MaxBytes; i++ {
				if !args[i].IsNull(row) {
					text, before = c.Args[i].FormatRow(c.Env, append(text, before...), args[i], row), separator
				}
			}
			if out.Strings()[row], err = finish(c, text); err != nil {
				break
			}
		}
		return err
	})
}

type joined struct {
	buf     []byte
	started bool
}

var stringAgg = builtin.Fold[joined]{
	KeepNulls: true,
	Add: func(_ *builtin.Call, state *joined, args []builtin.Datum) error {
		value, delimiter := args[0], args[1]
		if value.Null {
			return nil
		}
		if state.started && !delimiter.Null {
			state.buf = append(state.buf, delimiter.Str...)
		}
		state.buf, state.started = append(state.buf, value.Str...), true
		return chars.CheckSize(len(state.buf))
	},
	Result: func(_ *builtin.Call, state *joined) (builtin.Datum, error) {
		return builtin.Datum{Str: string(state.buf), Null: !state.started}, nil
	},
}
