package copyfmt

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/sql/types"
)

// recentValues remembers what a column's short texts have meant. Codes and flags repeat, and finding one again
// takes a fifth of the time of reading it.
type recentValues struct {
	entries []recentValue // Nil until the column has proved long, and again once it has proved not to repeat.
	// credit rises with each hit and falls with each miss.
	seen, credit int
}

type recentValue struct {
	text  string
	value types.Datum
}

const (
	recentEntries   = 1 << 13
	recentTextBytes = 32
	rowsBeforeUse   = 1000
)

// find returns the place of a text, or nil if it has none, and whether its value is there.
func (r *recentValues) find(text string) (entry *recentValue, found bool) {
	if r.seen++; r.seen == rowsBeforeUse {
		r.entries, r.credit = make([]recentValue, recentEntries), 2*recentEntries
	}
	if r.entries == nil || text == "" || len(text) > recentTextBytes {
		return nil, false
	}
	entry = &r.entries[xxh3.HashString(text)%recentEntries]
	if found = entry.text == text; found {
		r.credit = min(r.credit+1, 2*recentEntries)
	} else if r.credit--; r.credit == 0 {
		r.entries = nil
	}
	return entry, found
}

// keep copies the text, or it would hold on to a large chunk of the input.
func (e *recentValue) keep(text string, value types.Datum) {
	value.Str = strings.Clone(value.Str)
	*e = recentValue{strings.Clone(text), value}
}
