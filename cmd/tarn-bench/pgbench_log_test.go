package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseLog(t *testing.T) {
	log, err := parseLog("0 1 2500 0 1700000000 000250\n3 7 80 2 1700000001 9 1\n")
	require.NoError(t, err)
	require.Equal(t, transactionLog{
		{0, 2500 * time.Microsecond, time.Unix(1700000000, 250_000)},
		{2, 80 * time.Microsecond, time.Unix(1700000001, 9000)},
	}, log)

	for _, bad := range []string{"0 1 failed 0 1700000000 250\n", "0 1 2500\n"} {
		_, err := parseLog(bad)
		require.Error(t, err, bad)
	}
}

func TestP99(t *testing.T) {
	var log transactionLog
	for ms := 200; ms > 0; ms-- {
		log = append(log, transaction{latency: time.Duration(ms) * time.Millisecond})
	}
	require.InDelta(t, 198, log.p99(), 1e-9)
	require.InDelta(t, 200, log[:1].p99(), 1e-9)
}

func TestOuterTenths(t *testing.T) {
	var log transactionLog
	for _, second := range []int64{95, 1, 9, 10, 50, 89, 5, 101} {
		log = append(log, transaction{latency: time.Second, ended: time.Unix(second, 0)})
	}
	first, last := log.outerTenths(100 * time.Second)
	require.InDelta(t, 3.0/8, first, 1e-9)
	require.InDelta(t, 1.0/8, last, 1e-9)
}
