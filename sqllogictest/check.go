package sqllogictest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/sqllogictest/client"
)

// maxShownLines bounds each side of a difference in a report.
const maxShownLines = 30

// check says how a result differs from what the record expects, if it does.
func (r *record) check(result client.Result) error {
	if r.expects == fails {
		switch {
		case result.Err == nil:
			return fmt.Errorf("want %s, got success", r.header())
		case r.sqlState != "" && r.sqlState != result.Err.Code, !strings.Contains(result.Err.Message, r.message):
			return fmt.Errorf("want %s, got %w", r.header(), result.Err)
		}
		return nil
	}
	if result.Err != nil {
		return result.Err
	}
	switch r.expects {
	case waits:
		return errors.New("the statement finished without waiting")
	case affectsRows:
		if r.count != rowsAffected(result) {
			return fmt.Errorf("want %s, got %s", r.header(), result.Tag)
		}
	case returnsRows:
		if len(result.Columns) != len(r.types) {
			return fmt.Errorf("want %d columns, got %d", len(r.types), len(result.Columns))
		}
		if got := render(result, r.types, r.sort).like(r.results); !slices.Equal(got, r.results) {
			return difference(r.results, got)
		}
	}
	return nil
}

// adopt returns the record with its details taken from the result. It keeps the kind of outcome, so that a mistake in a
// script's SQL is reported rather than recorded.
func (r record) adopt(result client.Result) record {
	switch {
	case r.expects == fails && result.Err != nil:
		r.sqlState = result.Err.Code
	case r.expects == affectsRows:
		r.count = rowsAffected(result)
	case r.expects == returnsRows && len(result.Columns) > 0:
		if len(r.types) != len(result.Columns) {
			r.types = typeLetters(result.Columns)
		}
		t := render(result, r.types, r.sort)
		r.results = t.lines()
		if r.hashThreshold > 0 && len(t.values()) > r.hashThreshold {
			r.results = []string{t.hash()}
		}
	}
	return r
}

func rowsAffected(result client.Result) string {
	return strconv.FormatInt(result.Tag.RowsAffected(), 10)
}

// difference shows both sides, from shortly before the first line on which they part.
func difference(want, got []string) error {
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	from := max(0, same-maxShownLines/2)
	show := func(lines []string) string {
		shown := lines[from:min(len(lines), from+maxShownLines)]
		return fmt.Sprintf("(%d lines)\n    %s", len(lines), strings.Join(shown, "\n    "))
	}
	return fmt.Errorf("results differ at line %d\nwant %s\ngot %s", same+1, show(want), show(got))
}
