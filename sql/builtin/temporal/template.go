package temporal

import (
	"time"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/template"
)

func templateFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("to_char(timestamp, text) text", toChar(func(_ *builtin.Call, d builtin.Datum) (template.Value, bool) {
			return template.Timestamp(d.Int, 0, ""), datetime.IsFinite(d.Int)
		})).Stable(),
		builtin.Fn("to_char(timestamptz, text) text", toChar(func(c *builtin.Call, d builtin.Datum) (template.Value, bool) {
			abbreviation, offset := datetime.ZoneAt(d.Int, c.Env.TimeZone)
			return template.Timestamp(d.Int, offset, abbreviation), datetime.IsFinite(d.Int)
		})).Stable(),
		builtin.Fn("to_char(interval, text) text", toChar(func(_ *builtin.Call, d builtin.Datum) (template.Value, bool) {
			iv := datetime.DecodeInterval(d.Str)
			return template.Interval(iv), iv.IsFinite()
		})).Stable(),
		builtin.Fn("to_date(text, text) date", fromChar(template.Template.ParseDate)).Stable(),
		builtin.Fn("to_timestamp(text, text) timestamptz", fromChar(template.Template.ParseTimestamp)).Stable(),
	}
}

// formatting is the State of the functions that take a pattern.
type formatting struct {
	memo[template.Template]
	buf []byte
}

// toChar gives NULL for an infinite value or an empty pattern.
func toChar(valueOf func(*builtin.Call, builtin.Datum) (v template.Value, finite bool)) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		v, finite := valueOf(c, args[0])
		if !finite || args[1].Str == "" {
			return vector.Null, nil
		}
		s := state[formatting](c)
		t, err := s.get(args[1].Str, template.Compile)
		if err == nil {
			s.buf, err = t.Append(s.buf[:0], &v)
		}
		return vector.StrDatum(string(s.buf)), err
	})
}

func fromChar(parse func(template.Template, string, *time.Location) (int64, error)) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, text, pattern string) (int64, error) {
		t, err := state[formatting](c).get(pattern, template.Compile)
		if err != nil {
			return 0, err
		}
		return parse(t, text, c.Env.TimeZone)
	})
}
