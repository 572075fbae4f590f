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
		builtin.Fn("to_char(timestamp, text) text", toChar(func(_ *builtin.Call, v *template.Value, ts int64) bool {
			v.SetTimestamp(ts, 0, nil)
			return datetime.IsFinite(ts)
		})).Stable(),
		builtin.Fn("to_char(timestamptz, text) text", toChar(func(c *builtin.Call, v *template.Value, ts int64) bool {
			v.SetTimestamp(ts, datetime.OffsetAt(ts, sessionZone(c)), c.Env.TimeZone)
			return datetime.IsFinite(ts)
		})).Stable(),
		builtin.Fn("to_char(interval, text) text", toChar(func(_ *builtin.Call, v *template.Value, span string) bool {
			iv := datetime.DecodeInterval(span)
			*v = template.Interval(iv)
			return iv.IsFinite()
		})).Stable(),
		builtin.Fn("to_date(text, text) date", fromChar(template.Template.ParseDate)).Stable(),
		builtin.Fn("to_timestamp(text, text) timestamptz", fromChar(template.Template.ParseTimestamp)).Stable(),
	}
}

// formatting is the State of the functions that take a pattern.
type formatting struct {
	memo[template.Template]
	value template.Value
}

// toChar gives NULL for an infinite value or an empty pattern.
func toChar[T int64 | string](load func(*builtin.Call, *template.Value, T) (finite bool)) builtin.Impl {
	return builtin.ByRows(func(c *builtin.Call, live []int32, args []*vector.Vector, out *vector.Vector) error {
		s, values, patterns, results := state[formatting](c), vector.Values[T](args[0]), args[1].Strings(), out.Strings()
		for _, i := range live {
			if !load(c, &s.value, values[i]) || patterns[i] == "" {
				out.SetNull(int(i))
				continue
			}
			t, err := s.get(patterns[i], template.Compile)
			if err != nil {
				return err
			}
			text, err := t.Append(c.Buffer(), &s.value)
			if err != nil {
				return err
			}
			results[i] = c.Finish(text)
		}
		return nil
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
