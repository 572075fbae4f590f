package uuid

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

func TestV7Ascends(t *testing.T) {
	previous, err := shiftedV7(&builtin.Call{Env: types.DefaultEnv()}, datetime.Interval{Days: -1}.Encode())
	require.NoError(t, err)
	for range 10_000 {
		id := newV7(nextTick())
		require.Less(t, previous, id)
		require.EqualValues(t, 7, version(id).Int)
		previous = id
	}
}
