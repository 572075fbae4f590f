package library

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/aggregate"
	"github.com/tarn/tarn/sql/builtin/array"
	"github.com/tarn/tarn/sql/builtin/enum"
	"github.com/tarn/tarn/sql/builtin/number"
	"github.com/tarn/tarn/sql/builtin/ranges"
)

// families lists every family's declarations, one per line.
func families() [][]builtin.Func {
	return [][]builtin.Func{
		array.Funcs(),
		enum.Funcs(),
		ranges.Funcs(),
		aggregate.Funcs(),
		number.Funcs(),
	}
}
