package datetime

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tarn/tarn/sql/types/datetime/zone"
)

func TestColumnsAgreeWithSingleValues(t *testing.T) {
	const limit = 1 << ordinaryMicrosBits
	zones := []zone.Zone{utc, zone.Fixed(-12345), zone.Of(zone.Load("America/Sao_Paulo")), zone.Of(zone.Load("Australia/Lord_Howe"))}
	instants := rapid.OneOf(rapid.Int64Range(-limit, limit-1), rapid.Map(rapid.Int64Range(0, 200_000), func(n int64) int64 { return n * MicrosPerHour }))
	rapid.Check(t, func(t *rapid.T) {
		z, ts, out := rapid.SampledFrom(zones).Draw(t, "zone"), instants.Draw(t, "ts"), make([]int64, 1)
		in := []int64{ts}
		require.True(t, AreOrdinary(ts))
		outIs := func(want int64, err error) {
			t.Helper()
			require.NoError(t, err)
			require.Equal(t, want, out[0])
		}
		ToLocalAll(out, in, z)
		outIs(ToLocal(ts, z))
		FromLocalAll(out, in, z)
		outIs(FromLocal(ts, z))
		DateAtAll(out, in, z)
		outIs(DateAt(ts, z))
		date, clock := WallClock(ts, z)
		ClockAtAll(out, in, z)
		outIs(clock, nil)
		MidnightAll(out, []int64{date}, z)
		outIs(Midnight(date, z))
		for unit := Microsecond; unit <= Millennium; unit++ {
			TruncateAll(out, in, unit, z)
			outIs(Truncate(ts, unit, z))
		}
		iv := Interval{rapid.Int64Range(-1, 1).Draw(t, "months"), int64(rapid.Int32().Draw(t, "days")), rapid.Int64().Draw(t, "micros")}
		if AddAll(out, in, iv, z) {
			outIs(Add(ts, iv, z))
		}
		if origin := rapid.Int64().Draw(t, "origin"); BinAll(out, in, iv, origin) {
			outIs(Bin(iv, ts, origin))
		}
	})
}
