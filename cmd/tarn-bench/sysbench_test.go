package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseSysbench(t *testing.T) {
	const printed = `SQL statistics:
    transactions:                        3000   (1499.25 per sec.)
    ignored errors:                      12     (6.00 per sec.)
    reconnects:                          0      (0.00 per sec.)

General statistics:
    total time:                          2.0000s

Latency (ms):
         99th percentile:                       11.24
`
	tps, p99, err := parseSysbench(printed)
	require.NoError(t, err)
	require.InDelta(t, 1500, tps, 1e-9)
	require.InDelta(t, 11.24, p99, 1e-9)

	for _, bad := range []string{"", strings.Replace(printed, " 0   ", " 1   ", 1), strings.Replace(printed, "99th", "95th", 1)} {
		_, _, err := parseSysbench(bad)
		require.Error(t, err, bad)
	}
}
