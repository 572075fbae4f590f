package datetime

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

func settings(zoneName, style, order string) *Settings {
	return &Settings{Zone: zone.Load(zoneName), Style: style, Order: order, Now: time.Date(2024, 3, 1, 2, 0, 0, 0, time.UTC)}
}

// outcome is a result's text, or its SQLSTATE.
func outcome(text []byte, err error) string {
	if err != nil {
		return string(pgerror.From(err).Code)
	}
	return string(text)
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		date := rapid.Int64Range(JulianEpoch, dateEnd).Draw(t, "date")
		want := time.Unix((date-UnixEpoch)*SecondsPerDay, 0).UTC()
		year, month, day := Civil(date)
		isoYear, week := ISOWeek(date)
		wantYear, wantWeek := want.ISOWeek()
		require.Equal(t,
			fmt.Sprint(want.Year(), int(want.Month()), want.Day(), int(want.Weekday()), want.YearDay(), wantYear, wantWeek),
			fmt.Sprint(year, month, day, Weekday(date), DayOfYear(date), isoYear, week))
		require.Equal(t, date, DateOf(year, month, day))
	})
}

func TestParseTimestampTZ(t *testing.T) {
	s := settings("America/New_York", "ISO", "MDY")
	for text, want := range map[string]string{
		"2020-06-15T12:00:00.25Z":         "2020-06-15 08:00:00.25-04",
		"2020-06-15 12:00:00.0000015":     "2020-06-15 12:00:00.000002-04",
		"June 15, 2020 1:02 pm PDT":       "2020-06-15 16:02:00-04",
		"15-jun-20 12:00 asia/kolkata":    "2020-06-15 02:30:00-04",
		"6/15/69 24:00":                   "2069-06-16 00:00:00-04",
		"20200615T120000-0730":            "2020-06-15 15:30:00-04",
		"2020.060":                        "2020-02-29 00:00:00-05",
		"J2451545.5":                      "2000-01-01 12:00:00-05",
		"2021-03-14 02:30":                "2021-03-14 03:30:00-04",
		"2021-11-07 01:30":                "2021-11-07 01:30:00-05",
		"2012-01-01 00:00 MSK":            "2011-12-31 15:00:00-05",
		"2016-01-01 00:00 MSK":            "2015-12-31 16:00:00-05",
		"0044-03-15 12:00 BC":             "0044-03-15 12:00:00-04:56:02 BC",
		"today":                           "2024-02-29 00:00:00-05",
		"now":                             "2024-02-29 21:00:00-05",
		"-Infinity":                       "-infinity",
		"":                                "22007",
		"2020-06-15 12:00 12:00":          "22007",
		"2021-02-29":                      "22008",
		"294277-01-01 00:00+00":           "22008",
		"2020-06-15 12:00:00+16":          "22009",
		"2020-06-15 12:00 Mars/Hellas":    "22023",
		"2020-06-15 12:00 a/../../passwd": "22023",
	} {
		ts, err := s.ParseTimestampTZ(text)
		require.Equal(t, want, outcome(s.AppendTimestampTZ(nil, ts), err), text)
	}
}

func TestTimestampsRoundTripInEveryStyle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := settings("Europe/Berlin", rapid.SampledFrom([]string{"ISO", "SQL", "Postgres", "German"}).Draw(t, "style"), "DMY")
		ts := rapid.Int64Range(timestampMin, timestampEnd-1).Draw(t, "ts")
		local, err := s.ParseTimestamp(string(s.AppendTimestamp(nil, ts)))
		require.NoError(t, err)
		instant, err := s.ParseTimestampTZ(string(s.AppendTimestampTZ(nil, ts)))
		require.NoError(t, err)
		require.Equal(t, [2]int64{ts, ts}, [2]int64{local, instant})
	})
}

func TestISOFastPathAgreesWithDecoder(t *testing.T) {
	s := settings("UTC", "ISO", "DMY")
	texts := rapid.StringMatching(`\d{4}-[01]\d-[0-3]\d([ T][0-2]\d:[0-6]\d:[0-6]\d(\.\d{0,7})?(Z|[+-][01]\d(:[0-6]\d)?)?)?`)
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		fast, fastErr := s.ParseTimestampTZ(text)
		slow, slowErr := s.parseTimestamp(text, "timestamp with time zone", true)
		require.Equal(t, slowErr, fastErr)
		require.Equal(t, slow, fast)
	})
}

func TestISOTextNeedsNoAllocation(t *testing.T) {
	s, buf := settings("Europe/Berlin", "ISO", "MDY"), make([]byte, 0, 64)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		ts, _ := s.ParseTimestampTZ("2020-06-15 12:00:00.25")
		date, _ := s.ParseDate("2020-06-15")
		s.AppendDate(s.AppendTimestampTZ(buf, ts), date)
	}))
}

func intervals() *rapid.Generator[Interval] {
	return rapid.Custom(func(t *rapid.T) Interval {
		return Interval{
			int64(rapid.Int32().Draw(t, "months")), int64(rapid.Int32().Draw(t, "days")), rapid.Int64Min(-math.MaxInt64).Draw(t, "micros"),
		}
	})
}

func TestIntervalsRoundTripInEveryStyle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		iv := intervals().Filter(func(iv Interval) bool { return iv.Days != math.MinInt32 }).Draw(t, "interval")
		require.Equal(t, iv, DecodeInterval(iv.Encode()))
		for _, style := range []string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"} {
			text := string(iv.Append(nil, style))
			parsed, err := ParseInterval(text, AllFields, style)
			require.NoError(t, err)
			require.Equal(t, iv, parsed, text)
		}
	})
}

func TestIntervalKeysOrderByLength(t *testing.T) {
	length := func(iv Interval) *big.Int {
		n := big.NewInt(iv.Months*daysPerMonth + iv.Days)
		return n.Add(n.Mul(n, big.NewInt(MicrosPerDay)), big.NewInt(iv.Micros))
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := intervals().Draw(t, "a"), intervals().Draw(t, "b")
		require.Equal(t, length(a).Cmp(length(b)), cmp.Compare(a.SortKey(), b.SortKey()))
	})
	require.Equal(t, Interval{Months: 1}.SortKey(), Interval{Days: 31, Micros: -MicrosPerDay}.SortKey())
}

func TestResolveTimeZone(t *testing.T) {
	for value, want := range map[string]string{
		"utc": "UTC", "america/new_york": "America/New_York", "cst7cdt,m4.1.0,m10.5.0": "CST7CDT,M4.1.0,M10.5.0",
		"+02:00": "+02:00", "-1.5": "<-01:30>+01:30", "10": "<+10>-10", "INTERVAL '-08:00:00'": "<-08>+08",
		"": "22023", "PDT": "22023", "Local": "22023", "200": "22023", "nan": "22023", "INTERVAL '1 day'": "22023",
	} {
		loc, err := ResolveTimeZone(value)
		require.Equal(t, want, outcome([]byte(loc.String()), err), value)
	}
}

func TestPOSIXRuleBefore1970(t *testing.T) {
	s := settings("CST7CDT,M4.1.0,M10.5.0", "ISO", "MDY")
	ts, err := s.ParseTimestampTZ("1967-04-02 12:00")
	require.Equal(t, "1967-04-02 12:00:00-06", outcome(s.AppendTimestampTZ(nil, ts), err))
}

func TestEveryZoneLoads(t *testing.T) {
	for _, name := range zone.Names() {
		require.Equal(t, name, zone.Load(name).String())
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"Jan 8 1999 4:05 PM PST", "J2451187-08", "1-2 +3 4:05:06.7 ago", "P1Y-2.5MT04:05", "1999.008 t0405"} {
		f.Add(seed)
	}
	s := settings("Europe/Moscow", "ISO", "MDY")
	f.Fuzz(func(t *testing.T, text string) {
		ts, tsErr := s.ParseTimestampTZ(text)
		require.True(t, InRange(ts) || !IsFinite(ts))
		_, timeErr := s.ParseTimeTZ(text)
		_, intervalErr := ParseInterval(text, AllFields, sqlStandard)
		for _, err := range []error{tsErr, timeErr, intervalErr} {
			require.NotEqual(t, string(pgerror.InternalError), outcome(nil, err))
		}
	})
}
