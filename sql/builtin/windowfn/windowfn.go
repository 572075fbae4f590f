// Package windowfn declares the functions that are only called with OVER, their hypothetical-set twins, and in_range,
// by which RANGE frames measure their offsets.
//
// A body sees many partitions at once, so that small ones cost no more per row than large ones.
package windowfn

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return slices.Concat(rankFuncs(), valueFuncs(), hypotheticalFuncs(), inRangeFuncs())
}

func over(signature string, body builtin.WindowFunc) builtin.Func {
	return builtin.Fn(signature, builtin.Impl{Window: body})
}
