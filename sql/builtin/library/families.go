package library

import (
	"github.com/tarn/tarn/sql/builtin"
)

// families lists every family's declarations, one per line.
func families() [][]builtin.Func {
	return [][]builtin.Func{}
}
