package library

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/aggregate"
	"github.com/tarn/tarn/sql/builtin/number"
)

// families lists every family's declarations, one per line.
func families() [][]builtin.Func {
	return [][]builtin.Func{
		aggregate.Funcs(),
		number.Funcs(),
	}
}
