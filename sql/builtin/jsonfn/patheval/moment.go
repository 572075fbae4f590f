package patheval

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A moment is a date, a time or a timestamp. Unlike timestamptz, a zoned timestamp here remembers its offset.
type moment struct {
	typ    *types.Type
	value  int64
	offset int64
}

func (m moment) isDated() bool { return m.typ != types.Time && m.typ != types.TimeTZ }
func (m moment) isZoned() bool { return m.typ == types.TimeTZ || m.typ == types.TimestampTZ }

func (m moment) timeTZ() datetime.TimeTZ { return datetime.TimeTZ{Clock: m.value, Offset: m.offset} }

func (m moment) datum() types.Datum {
	if m.typ == types.TimeTZ {
		return types.Datum{Str: m.timeTZ().Encode()}
	}
	return types.Datum{Int: m.value}
}

// json returns m as a JSON string.
func (m moment) json() string {
	env := types.DefaultEnv()
	if m.typ == types.TimestampTZ {
		env.TimeZone = zone.LoadOffset(m.offset)
	}
	return codec.String(append(m.typ.AppendISO8601(env, []byte{'"'}, m.datum()), '"'))
}

var methodTypes = map[jsonpath.Op]*types.Type{
	jsonpath.Date: types.Date, jsonpath.Time: types.Time, jsonpath.TimeTZ: types.TimeTZ,
	jsonpath.Timestamp: types.Timestamp, jsonpath.TimestampTZ: types.TimestampTZ,
}

// isoLayouts are tried in turn when a method has no template.
var isoLayouts = sync.OnceValue(func() (layouts []*layout) {
	patterns := []string{"YYYY-MM-DD"}
	for _, date := range []string{`YYYY-MM-DD"T"`, "YYYY-MM-DD ", ""} {
		for _, ending := range []string{"", ".US", "TZ", ".USTZ"} {
			patterns = append(patterns, date+"HH24:MI:SS"+ending)
		}
	}
	for _, pattern := range patterns {
		l, _ := compileLayout(pattern) // These are all valid.
		layouts = append(layouts, l)
	}
	return layouts
})

func notRecognized(n *node, text string) error {
	return pgerror.New(pgerror.InvalidArgumentForSQLJSONDatetimeFunction, `%s format is not recognized: "%s"`, n.Op, text)
}

// toMoment runs .datetime() and the methods that are named for a datetime type.
func (e *Evaluator) toMoment(n *node, it item) error {
	if !it.is(jsontext.String) {
		return notApplicable(pgerror.InvalidArgumentForSQLJSONDatetimeFunction, n, "a string")
	}
	text := jsontext.Unquote(it.text)
	m, err := e.parseMoment(n, text)
	if err != nil {
		return err
	}
	if to := methodTypes[n.Op]; to != nil {
		precision, err := precisionOf(n)
		if err != nil {
			return err
		}
		if !m.convertsTo(to) {
			return notRecognized(n, text)
		}
		if m, err = e.convert(m, to); err != nil {
			return err
		}
		m.value = datetime.Round(m.value, precision)
	}
	return e.eval(n.Next, item{m.json(), &m})
}

func (e *Evaluator) yieldVariable(n *node, v string) error {
	if jsontext.KindOf(v) != jsontext.String || !slices.Contains(e.in.Datetimes, n.Text) {
		return e.yield(n, v)
	}
	m, err := e.parseMoment(n, jsontext.Unquote(v))
	if err != nil {
		return fatal{pgerror.Unsupported("passing %s to a JSON path", v)}
	}
	return e.eval(n.Next, item{v, &m})
}

// SQLText returns the first item of the last query, a scalar, in the text form of its SQL type.
func (e *Evaluator) SQLText() string {
	switch it := e.stack[0]; {
	case it.moment != nil:
		return it.moment.typ.Text(e.in.Env, it.moment.datum())
	case it.is(jsontext.Boolean):
		return it.text[:1]
	case it.is(jsontext.String):
		return jsontext.Unquote(it.text)
	default:
		return it.text
	}
}

// precisionOf returns the digits of a second that a method keeps.
func precisionOf(n *node) (int32, error) {
	if n.Left == nil {
		return datetime.MaxPrecision, nil
	}
	precision, ok := jsonb.Integer(n.Left.Text, 32)
	if !ok {
		return 0, pgerror.New(pgerror.InvalidArgumentForSQLJSONDatetimeFunction,
			"time precision of jsonpath item method .%s() is out of range for type integer", n.Op)
	}
	return int32(min(precision, datetime.MaxPrecision)), nil
}

func (e *Evaluator) parseMoment(n *node, text string) (moment, error) {
	if n.Op == jsonpath.Datetime && n.Left != nil {
		l, err := compiled(e, n, func() (*layout, error) { return compileLayout(jsontext.Unquote(n.Left.Text)) })
		if err != nil {
			return moment{}, err
		}
		return l.parse(text, e.in.Env.TimeZone)
	}
	for _, l := range isoLayouts() {
		if m, err := l.parse(text, e.in.Env.TimeZone); err == nil {
			return m, nil
		}
	}
	return moment{}, notRecognized(n, text)
}

func (m moment) convertsTo(to *types.Type) bool {
	switch to {
	case types.Time:
		return m.typ != types.Date
	case types.TimeTZ:
		return m.typ != types.Date && m.typ != types.Timestamp
	}
	return m.isDated()
}

// sessionZone returns the zone in which m becomes a value of another type, if the caller allows that to matter.
func (e *Evaluator) sessionZone(m moment, to *types.Type) (zone.Zone, error) {
	if m.isZoned() != (moment{typ: to}).isZoned() && !e.in.UseZone {
		return zone.Zone{}, fatal{pgerror.New(pgerror.FeatureNotSupported, "cannot convert value from %s to %s without time zone usage", m.typ.Name, to.Name).
			WithHint("Use *_tz function for time zone support.")}
	}
	return zone.Of(e.in.Env.TimeZone), nil
}

func (e *Evaluator) convert(m moment, to *types.Type) (moment, error) {
	z, err := e.sessionZone(m, to)
	if err != nil || m.typ == to {
		return m, err
	}
	var date, clock int64
	switch m.typ {
	case types.Date:
		date = m.value
	case types.Timestamp:
		date, clock = datetime.Split(m.value)
	case types.TimestampTZ:
		date, clock = datetime.WallClock(m.value, z)
	default:
		date, _ = datetime.WallClock(datetime.FromTime(e.in.Env.TransactionStart), z)
		clock = m.value
	}
	result := moment{typ: to, value: clock, offset: datetime.OffsetOn(date, clock, z)}
	if m.typ == types.TimestampTZ {
		result.offset = datetime.OffsetAt(m.value, z)
	}
	switch to {
	case types.Date:
		result.value = date
	case types.Timestamp:
		result.value, err = datetime.Combine(date, clock)
	case types.TimestampTZ:
		result.value, err = datetime.Instant(date, clock, z)
	}
	if err != nil {
		return result, fatal{err}
	}
	return result, nil
}

func (e *Evaluator) compareMoments(a, b moment, op jsonpath.Op) (truth, error) {
	if a.isDated() != b.isDated() {
		return unknown, nil
	}
	sign := 1
	if a.isZoned() { // Only a can need a zone from here on.
		a, b, sign = b, a, -1
	}
	z, err := e.sessionZone(a, b.typ)
	if err != nil {
		return unknown, err
	}
	if !b.isZoned() {
		z = zone.Fixed(0)
	}
	order := cmp.Compare(a.value, b.value)
	switch {
	case b.typ == types.TimeTZ:
		a, err = e.convert(a, types.TimeTZ)
		order = strings.Compare(a.timeTZ().SortKey(), b.timeTZ().SortKey())
	case a.typ != b.typ:
		order = cmp.Compare(a.instant(z), b.instant(z))
	}
	return truthOf(comparisons[op].Holds(sign * order)), err
}

// instant places a dated moment in time, for comparing. Those without a zone are in z.
func (m moment) instant(z zone.Zone) int64 {
	switch m.typ {
	case types.Date:
		return datetime.ComparableDate(m.value, z)
	case types.Timestamp:
		return datetime.ComparableLocal(m.value, z)
	}
	return m.value
}
