package builtin

import "github.com/tarn/tarn/kv/vector"

// A RowSource yields the rows of one call of a set-returning function. Each call appends up to limit rows to out,
// which has one column per output column. Appending none ends the set.
type RowSource func(out *vector.Batch, limit int) error

// Generate declares a strict set-returning body that makes its rows as they are asked for. It must not keep args.
func Generate(start func(c *Call, args []Datum) (RowSource, error)) Impl {
	return Impl{Strict: true, Set: start}
}

// List declares a strict set-returning body whose rows are no larger than its arguments, and so can be made at once.
// The body calls emit for each row.
func List(f func(c *Call, args []Datum, emit func(row ...Datum)) error) Impl {
	return Generate(func(c *Call, args []Datum) (RowSource, error) {
		var cells []Datum
		err := f(c, args, func(row ...Datum) { cells = append(cells, row...) })
		return Cells(cells), err
	})
}

// Cells yields rows that are already made, and laid end to end.
func Cells(cells []Datum) RowSource {
	return func(out *vector.Batch, limit int) error {
		for ; limit > 0 && len(cells) > 0; limit-- {
			out.AppendRow(cells)
			cells = cells[len(out.Cols):]
		}
		return nil
	}
}
