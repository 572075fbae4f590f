package jsonfn

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/jsonfn/patheval"
)

// A Table finds the items from which JSON_TABLE computes its columns. Its paths are numbered, the outermost first.
type Table struct {
	// Nested lists, for each path, those that continue from its items.
	Nested     [][]int
	RaiseError bool
	Datetimes  []string // The variables that are dates and times.
}

// Impl is the body. It takes a document, an object of variables, and the paths. Its rows have an item and its ordinal
// for each path, both NULL for the paths that did not lead to the row.
func (t Table) Impl() builtin.Impl {
	return builtin.List(func(c *call, args []datum, emit func(...datum)) (err error) {
		scan := tableScan{Table: t, call: c, variables: args[1].Str, emit: emit}
		for _, arg := range args[2:] {
			path, err := patheval.New(arg.Str)
			if err != nil {
				return err
			}
			scan.paths, scan.row = append(scan.paths, path), append(scan.row, vector.Null, vector.Null)
		}
		_, err = scan.follow(0, args[0].Str)
		return err
	})
}

type tableScan struct {
	Table
	call      *call
	paths     []*patheval.Evaluator
	variables string
	row       []datum
	emit      func(...datum)
}

// follow emits the rows of one path: each of its items, outer joined to the union of the rows of the nested paths.
func (s *tableScan) follow(path int, document string) (found bool, err error) {
	items, err := s.paths[path].Query(queryInput(s.call, document, s.variables, s.Datetimes))
	if err != nil {
		if !s.RaiseError && isDataError(err) {
			err = nil
		}
		return false, err
	}
	for i, item := range items {
		s.row[2*path], s.row[2*path+1] = vector.StrDatum(item), vector.IntDatum(int64(i+1))
		joined := false
		for _, nested := range s.Nested[path] {
			if found, err = s.follow(nested, item); err != nil {
				return false, err
			}
			joined = joined || found
		}
		if !joined {
			s.emit(s.call.Result.EncodeRow(s.row))
		}
	}
	s.row[2*path], s.row[2*path+1] = vector.Null, vector.Null
	return len(items) > 0, nil
}
