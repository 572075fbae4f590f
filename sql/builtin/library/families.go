package library

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/aggregate"
	"github.com/tarn/tarn/sql/builtin/array"
	"github.com/tarn/tarn/sql/builtin/bits"
	"github.com/tarn/tarn/sql/builtin/compare"
	"github.com/tarn/tarn/sql/builtin/enum"
	"github.com/tarn/tarn/sql/builtin/extension"
	"github.com/tarn/tarn/sql/builtin/jsonfn"
	"github.com/tarn/tarn/sql/builtin/network"
	"github.com/tarn/tarn/sql/builtin/number"
	"github.com/tarn/tarn/sql/builtin/numfmt"
	"github.com/tarn/tarn/sql/builtin/pattern"
	"github.com/tarn/tarn/sql/builtin/ranges"
	"github.com/tarn/tarn/sql/builtin/send"
	"github.com/tarn/tarn/sql/builtin/temporal"
	"github.com/tarn/tarn/sql/builtin/text"
	"github.com/tarn/tarn/sql/builtin/uuid"
	"github.com/tarn/tarn/sql/builtin/windowfn"
)

// families lists every family's declarations, one per line.
func families() [][]builtin.Func {
	return [][]builtin.Func{
		compare.Funcs(),
		text.Funcs(),
		pattern.Funcs(),
		bits.Funcs(),
		network.Funcs(),
		uuid.Funcs(),
		numfmt.Funcs(),
		array.Funcs(),
		enum.Funcs(),
		ranges.Funcs(),
		jsonfn.Funcs(),
		temporal.Funcs(),
		aggregate.Funcs(),
		windowfn.Funcs(),
		number.Funcs(),
		send.Funcs(),
		extension.Funcs(),
	}
}
