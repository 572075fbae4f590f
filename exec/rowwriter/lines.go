package rowwriter

import (
	"sort"

	"github.com/tarn/tarn/sql/pgerror"
)

// A lineRun says that the rows from some id on came from consecutive lines of a COPY. A duplicate key is found long
// after its line was read, when only the row is left to go by.
type lineRun struct{ rowID, line int64 }

// ComingFrom gives the line of each row that is prepared next, for the errors that they may cause.
func (w *Writer) ComingFrom(lines []int64) { w.nextLines = lines }

func (w *Writer) noteLines(firstRowID int64) {
	for i, line := range w.nextLines {
		id := firstRowID + int64(i)
		if last := len(w.lines) - 1; last < 0 || id-w.lines[last].rowID != line-w.lines[last].line {
			w.lines = append(w.lines, lineRun{id, line})
		}
	}
}

// locate adds to an error the line that a row came from, if it came from one.
func (w *Writer) locate(err *pgerror.Error, rowID int64) error {
	after := sort.Search(len(w.lines), func(i int) bool { return w.lines[i].rowID > rowID })
	if after == 0 {
		return err
	}
	run := w.lines[after-1]
	return err.WithContext("COPY %s, line %d", w.target.Table.Name, run.line+rowID-run.rowID)
}
