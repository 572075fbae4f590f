package text

import (
	"strconv"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
	"github.com/tarn/tarn/sql/types/inet"
)

func concatFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("textcat(text, text) text", builtin.Try2(Join)).Operator("||"),
		builtin.Fn("byteacat(bytea, bytea) bytea", builtin.Try2(Join)).Operator("||"),
		builtin.Fn("textanycat(text, anynonarray) text", builtin.Strict(joinAny)).Operator("||").Stable(),
		builtin.Fn("anytextcat(anynonarray, text) text", builtin.Strict(joinAny)).Operator("||").Stable(),
		builtin.Fn("concat(...any) text", builtin.Lenient(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			return concat(c, "", args, 0)
		})).Stable(),
		builtin.Fn("concat_ws(text, ...any) text", builtin.Lenient(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			if args[0].Null {
				return vector.Null, nil
			}
			return concat(c, args[0].Str, args, 1)
		})).Stable(),
		builtin.Fn("string_agg(value text, delimiter text) text", stringAgg.Impl()),
		builtin.Fn("string_agg(value bytea, delimiter bytea) bytea", stringAgg.Impl()),
	}
}

// Join is the || of any type that is held as a plain string.
func Join(a, b string) (string, error) {
	if err := chars.CheckSize(len(a) + len(b)); err != nil {
		return "", err
	}
	return a + b, nil
}

// A scratch is where a call builds each result, so that a row costs one allocation of the exact size.
type scratch struct{ buf []byte }

const maxScratchBytes = 64 << 10

func scratchOf(c *builtin.Call) *scratch {
	if c.State == nil {
		c.State = &scratch{}
	}
	return c.State.(*scratch)
}

// finish returns what was built and empties s.
func (s *scratch) finish(err error) (result builtin.Datum, _ error) {
	if err == nil {
		err = chars.CheckSize(len(s.buf))
	}
	if err == nil {
		result.Str = string(s.buf)
	}
	if s.buf = s.buf[:0]; cap(s.buf) > maxScratchBytes {
		s.buf = nil
	}
	return result, err
}

// appendCast appends d as a cast to text gives it, which for a few types is not their text form.
func appendCast(env *types.Env, dst []byte, t *types.Type, d builtin.Datum) []byte {
	switch t.Underlying() {
	case types.Bool:
		return strconv.AppendBool(dst, d.Int != 0)
	case types.Bpchar:
		return append(dst, chars.TrimBlanks(d.Str)...)
	case types.Inet:
		return inet.Append(dst, inet.Decode(d.Str))
	}
	return t.Format(env, dst, d)
}

func joinAny(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
	s := scratchOf(c)
	for i, arg := range args {
		s.buf = appendCast(c.Env, s.buf, c.Args[i], arg)
	}
	return s.finish(nil)
}

// concat joins those arguments from the given one on that are not NULL.
func concat(c *builtin.Call, separator string, args []builtin.Datum, from int) (builtin.Datum, error) {
	s, before := scratchOf(c), ""
	for i := from; i < len(args) && len(s.buf) <= chars.MaxBytes; i++ {
		if !args[i].Null {
			s.buf, before = c.Args[i].Format(c.Env, append(s.buf, before...), args[i]), separator
		}
	}
	return s.finish(nil)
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
