package process

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseStatus(t *testing.T) {
	got, err := parseStatus("Name:\ttarn\nVmPeak:\t 9000 kB\nVmHWM:\t    2048 kB\nVmRSS:\t    1024 kB\n")
	require.NoError(t, err)
	require.Equal(t, Memory{Now: 1 << 20, Peak: 2 << 20}, got)

	_, err = parseStatus("Name:\ttarn\nState:\tZ (zombie)\n")
	require.Error(t, err)
}
