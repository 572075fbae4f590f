package tpcc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAbandonedOrdersRollBack(t *testing.T) {
	for kind, script := range Scripts(2) {
		require.Equal(t, Kind(kind) != AbandonedOrder, strings.HasSuffix(script.Text, "COMMIT;\n"), script.Text)
	}
}
