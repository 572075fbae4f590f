package template

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

func TestRoundTrip(t *testing.T) {
	patterns := rapid.SampledFrom([]string{
		"YYYY-MM-DD BC HH24:MI:SS.US OF",
		"FMDay, FMMonth FMDDth Y,YYY b.c. HH12:MI:SS.FF6 am TZH:TZM",
		`IYYY "week" IW ID AD SSSSS.US TZ`,
		"J HH24MISSUS OF",
		"YYYY DDD BC HH24 MI SS US OF",
	})
	rapid.Check(t, func(t *rapid.T) {
		template, err := Compile(patterns.Draw(t, "pattern"))
		require.NoError(t, err)
		ts := rapid.Int64Range(-1e17, 1e17).Draw(t, "ts")
		const offset = -(3*3600 + 1800)
		var v Value
		v.SetTimestamp(ts, offset, time.FixedZone("NST", offset))
		text, err := template.Append(nil, &v)
		require.NoError(t, err)
		parsed, err := template.ParseTimestamp(string(text), time.UTC)
		require.NoError(t, err)
		require.Equal(t, ts, parsed, "%s", text)
	})
}

func FuzzParse(f *testing.F) {
	f.Add("2020 Feb 3rd, -05:30", "YYYY Mon DDth, OF")
	f.Add("2147483647 1,999 é", `FXJ Y,YYY "\"" CC`)
	f.Fuzz(func(t *testing.T, text, pattern string) {
		template, err := Compile(pattern)
		require.NoError(t, err)
		date, err := template.ParseDate(text, time.UTC)
		require.True(t, datetime.DateInRange(date))
		if err != nil {
			require.NotEqual(t, pgerror.InternalError, pgerror.From(err).Code)
		}
	})
}
