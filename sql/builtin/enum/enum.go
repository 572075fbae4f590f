// Package enum declares the functions that list the labels of an enum. They take its type from an argument, which
// may be NULL.
package enum

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("enum_first(anyenum) anyenum", pick(func(int) int { return 0 })).Stable(),
		builtin.Fn("enum_last(anyenum) anyenum", pick(func(n int) int { return n - 1 })).Stable(),
		builtin.Fn("enum_range(anyenum) anyarray", builtin.Lenient(between)).Stable(),
		builtin.Fn("enum_range(anyenum, anyenum) anyarray", builtin.Lenient(between)).Stable(),
	}
}

func pick(index func(labels int) int) builtin.Impl {
	return builtin.Lenient(func(c *builtin.Call, _ []types.Datum) (types.Datum, error) {
		labels := c.Args[0].Labels()
		if len(labels) == 0 {
			return types.Datum{}, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "enum %s contains no values", c.Args[0])
		}
		return labels[index(len(labels))].Value(c.Args[0])
	})
}

// between lists all labels for one argument, and for two those from the first to the second. NULL leaves an end open.
func between(c *builtin.Call, args []types.Datum) (types.Datum, error) {
	var values []types.Datum
	for _, l := range c.Args[0].Labels() {
		if len(args) == 1 || (args[0].Null || args[0].Str <= l.Position) && (args[1].Null || l.Position <= args[1].Str) {
			value, err := l.Value(c.Args[0])
			if err != nil {
				return value, err
			}
			values = append(values, value)
		}
	}
	return c.Result.ArrayOf(values), nil
}
