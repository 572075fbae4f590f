// Package temporal declares the casts, operators and functions of dates, times, timestamps and intervals.
//
// The arithmetic is package datetime's. A timestamp without a zone is computed as an instant in UTC, so one body
// serves both timestamp types.
package temporal

import (
	"slices"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return slices.Concat(casts(), operators(), comparisons(), overlapFuncs(), clockFuncs(), constructors(), zoneFuncs(),
		roundingFuncs(), extractFuncs(), templateFuncs(), seriesFuncs(), aggregates())
}

const unixEpoch = datetime.UnixEpoch * datetime.MicrosPerDay

// utc and sessionZone are the zones in which timestamp and timestamptz are computed.
func utc(*builtin.Call) zone.Zone           { return zone.Zone{} }
func sessionZone(c *builtin.Call) zone.Zone { return zone.Of(c.Env.TimeZone) }

// A zoneOf tells the zone of a call.
type zoneOf func(*builtin.Call) zone.Zone

// now is the start of the transaction.
func now(c *builtin.Call) int64 { return datetime.FromTime(c.Env.TransactionStart) }

// A memo keeps what was made from the last text argument, which is nearly always a constant.
type memo[T any] struct {
	text  string
	value T
	valid bool
}

func (m *memo[T]) get(text string, build func(string) (T, error)) (_ T, err error) {
	if !m.valid || m.text != text {
		m.value, err = build(text)
		m.text, m.valid = text, err == nil
	}
	return m.value, err
}

// state returns the call's State, which starts as a zero S.
func state[S any](c *builtin.Call) *S {
	s, ok := c.State.(*S)
	if !ok {
		s = new(S)
		c.State = s
	}
	return s
}

// A zoneMemo is a memo for a zone argument, whose meaning may depend on the session's zone.
type zoneMemo struct {
	memo[zone.Zone]
	session *time.Location
}

func (m *zoneMemo) find(c *builtin.Call, name string) (zone.Zone, error) {
	if m.session != c.Env.TimeZone {
		*m = zoneMemo{session: c.Env.TimeZone}
	}
	return m.get(name, func(name string) (zone.Zone, error) { return zone.Find(name, m.session) })
}

// findZone resolves a zone argument, for a body that keeps no other State.
func findZone(c *builtin.Call, name string) (zone.Zone, error) {
	return state[zoneMemo](c).find(c, name)
}

func encoded(iv datetime.Interval, err error) (string, error) { return iv.Encode(), err }

// encode is Encode for the operators that whole columns go through.
func encode(c *builtin.Call, iv datetime.Interval) string {
	return iv.EncodeIn(c.Alloc(datetime.IntervalLen))
}

func intDatum(v int64, err error) (builtin.Datum, error) { return builtin.Datum{Int: v}, err }

func unitError(name string, unit datetime.Unit, t *types.Type) *pgerror.Error {
	if unit == datetime.NoUnit {
		return pgerror.New(pgerror.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), t)
	}
	return pgerror.New(pgerror.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), t)
}
