package differential

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tarn/tarn/sqllogictest/client"
)

// A verdict is the outcome of comparing two answers.
type verdict int

const (
	same verdict = iota
	open         // They differ, and SQL allows both.
	different
)

// maxShownRows bounds each side of a difference in a report.
const maxShownRows = 10

// compare judges the subject's answer by the reference's, and describes a difference.
func compare(st statement, reference, subject client.Result) (verdict, string) {
	switch {
	case reference.Err != nil && subject.Err != nil && reference.Err.Code == subject.Err.Code:
		return same, ""
	case reference.Err != nil || subject.Err != nil:
		if isOpen(st, reference, subject) {
			return open, ""
		}
		return different, sides("the outcomes differ", []string{outcome(reference)}, []string{outcome(subject)})
	case !slices.Equal(reference.Columns, subject.Columns):
		return different, sides("the columns differ", []string{fmt.Sprint(reference.Columns)}, []string{fmt.Sprint(subject.Columns)})
	}

	want, got := each(reference.Rows, formatRow), each(subject.Rows, formatRow)
	if missing, extra := without(want, got), without(got, want); len(missing)+len(extra) > 0 {
		return different, sides(fmt.Sprintf("of %d and %d rows, these are on one side only", len(want), len(got)), missing, extra)
	}
	for i := range want {
		if st.ordered && want[i] != got[i] {
			return different, sides(fmt.Sprintf("the order differs from row %d", i+1), want[i:], got[i:])
		}
	}
	if reference.Tag.String() != subject.Tag.String() {
		return different, sides("the command tags differ", []string{outcome(reference)}, []string{outcome(subject)})
	}
	return same, ""
}

// isOpen decides about two outcomes that differ, and of which at least one is an error.
func isOpen(st statement, reference, subject client.Result) bool {
	switch {
	case subject.Err != nil && strings.HasPrefix(subject.Err.Code, "XX"):
		return false
	case reference.Err != nil && strings.HasPrefix(reference.Err.Message, "FULL JOIN is only supported"):
		return true // A limit of PostgreSQL's planner, met when it folds a join's equality away.
	case !st.fallible:
		return false
	case reference.Err != nil && subject.Err != nil: // Which of two faults is met first.
		return (isDataError(reference.Err) || isViolation(reference.Err)) && (isDataError(subject.Err) || isViolation(subject.Err))
	}
	return isDataError(cmp.Or(reference.Err, subject.Err))
}

// isDataError reports whether an error comes of evaluating an expression on some row. PostgreSQL files the cast of NaN to
// an integer, and arrays of too many dimensions, under "not supported".
func isDataError(err *pgconn.PgError) bool {
	return err.Code == "21000" || strings.HasPrefix(err.Code, "22") ||
		err.Code == "0A000" && (strings.HasPrefix(err.Message, "cannot convert") || strings.Contains(err.Message, "multidimensional"))
}

func isViolation(err *pgconn.PgError) bool { return strings.HasPrefix(err.Code, "23") }

func outcome(r client.Result) string {
	if r.Err != nil {
		return r.Err.Error()
	}
	return r.Tag.String()
}

func formatRow(row client.Row) string {
	return list(each(row, func(value []byte) string {
		if value == nil {
			return "NULL"
		}
		return strconv.Quote(string(value))
	}))
}

// without subtracts one multiset from another.
func without(rows, others []string) []string {
	counts := map[string]int{}
	for _, row := range others {
		counts[row]++
	}
	return where(rows, func(row string) bool {
		counts[row]--
		return counts[row] < 0
	})
}

func sides(what string, reference, subject []string) string {
	show := func(lines []string) string {
		return strings.Join(lines[:min(len(lines), maxShownRows)], "\n           ")
	}
	return fmt.Sprintf("%s\nreference: %s\nsubject:   %s", what, show(reference), show(subject))
}
