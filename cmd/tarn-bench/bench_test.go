package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseSummary(t *testing.T) {
	const printed = `number of transactions actually processed: 2883
number of failed transactions: 0 (0.000%)
latency average = 2.775 ms
tps = 2882.5 (without initial connection time)
`
	got, err := parseSummary(printed)
	require.NoError(t, err)
	require.Equal(t, summary{processed: 2883, tps: 2882.5}, got)

	for _, bad := range []string{"", strings.Replace(printed, ": 0 (", ": 1 (", 1), strings.Replace(printed, "tps", "", 1)} {
		_, err := parseSummary(bad)
		require.Error(t, err, bad)
	}
}

func TestAverages(t *testing.T) {
	require.InDelta(t, 2, median([]float64{9, 1, 2}), 1e-9)
	require.InDelta(t, 3, median([]float64{9, 1, 2, 4}), 1e-9)
	require.InDelta(t, 2, geometricMean([]float64{0.5, 8}), 1e-9)
}
