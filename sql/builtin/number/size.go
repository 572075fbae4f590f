package number

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// Each unit is 1024 of the one before.
var sizeUnits = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}

func sizeFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("pg_size_pretty(int8) text", builtin.Pure1(func(size int64) string { return prettySize(intToNumeric(size)) })),
		builtin.Fn("pg_size_pretty(numeric) text", builtin.Pure1(prettySize)),
		builtin.Fn("pg_size_bytes(text) int8", builtin.Try1(parseSize)),
	}
}

func unitBytes(unit int) numeric { return intToNumeric(1 << (10 * unit)) }

// prettySize uses the first unit of which size is less than 10,240, after rounding.
func prettySize(size numeric) string {
	limit, half := intToNumeric(10*1024), decimal.New(5*int64(size.Sign()), 1)
	amount, unit := size, 0
	for amount.Abs().Cmp(limit) >= 0 && unit < len(sizeUnits)-1 {
		unit++
		amount, _ = size.Add(half.Mul(unitBytes(unit))).DivTrunc(unitBytes(unit)) // Only shrinks, so cannot fail.
	}
	return amount.String() + " " + sizeUnits[unit]
}

var sizePattern = regexp.MustCompile(`(?s)^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(.*?)\s*$`)

func parseSize(text string) (int64, error) {
	invalid := invalidParameter(`invalid size: "%s"`, text)
	parts := sizePattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, invalid
	}
	amount, err := decimal.Parse(parts[1])
	if err != nil {
		return 0, types.NumericError(err)
	}
	name, unit := parts[2], 0
	if name != "" && !strings.EqualFold(name, "B") {
		unit = slices.IndexFunc(sizeUnits, func(unit string) bool { return strings.EqualFold(unit, name) })
	}
	if unit < 0 {
		return 0, invalid.WithDetail(`Invalid size unit: "%s".`, name).
			WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
	}
	return bigint.fromNumeric(amount.Mul(unitBytes(unit)))
}
