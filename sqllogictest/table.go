package sqllogictest

import (
	"crypto/md5"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tarn/tarn/sqllogictest/client"
)

// A table is a result as a script shows it: rendered and sorted.
type table [][]string

// render shows a result, which has one column for each letter of types.
func render(result client.Result, types, sort string) table {
	t := make(table, len(result.Rows))
	for i, row := range result.Rows {
		t[i] = make([]string, len(row))
		for j, value := range row {
			t[i][j] = renderValue(value, result.Columns[j].Type, types[j])
		}
	}
	switch sort {
	case "rowsort":
		slices.SortFunc(t, slices.Compare)
	case "valuesort":
		values := t.values()
		slices.Sort(values)
		t = slices.Collect(slices.Chunk(values, 1))
	}
	return t
}

func renderValue(value []byte, oid uint32, letter byte) string {
	text := string(value)
	switch {
	case value == nil:
		return "NULL"
	case text == "":
		return "(empty)"
	case letter == 'T':
		return printable(text)
	case oid == pgtype.BoolOID:
		text = strings.NewReplacer("t", "1", "f", "0").Replace(text)
	}
	number, _ := strconv.ParseFloat(text, 64) // What is not a number shows as zero, as in the original.
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return text
	case letter == 'R':
		return strconv.FormatFloat(number, 'f', 3, 64)
	case math.Abs(number) < 1:
		return "0"
	case strings.ContainsAny(text, "eE"):
		return strconv.FormatFloat(math.Trunc(number), 'f', 0, 64)
	}
	whole, _, _ := strings.Cut(text, ".") // From the text, since a float64 holds only 53 bits.
	return whole
}

// printable keeps a value on one line. Unlike the original, it leaves characters beyond ASCII as they are.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return '@'
		}
		return r
	}, text)
}

// typeLetters picks the letters that lose nothing of the columns' values.
func typeLetters(columns []client.Column) string {
	letters := make([]byte, len(columns))
	for i, column := range columns {
		switch column.Type {
		case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
			letters[i] = 'I'
		default:
			letters[i] = 'T'
		}
	}
	return string(letters)
}

func (t table) values() []string { return slices.Concat(t...) }

func (t table) lines() []string {
	lines := make([]string, len(t))
	for i, row := range t {
		lines[i] = strings.Join(row, " ")
	}
	return lines
}

var hashPattern = regexp.MustCompile(`^\d+ values hashing to [0-9a-f]{32}$`)

func (t table) hash() string {
	values, digest := t.values(), md5.New()
	for _, value := range values {
		digest.Write([]byte(value + "\n"))
	}
	return fmt.Sprintf("%d values hashing to %x", len(values), digest.Sum(nil))
}

// like lays the table out as the expected lines are: as a hash, by value or by row.
func (t table) like(expected []string) []string {
	if len(expected) == 1 && hashPattern.MatchString(expected[0]) {
		return []string{t.hash()}
	}
	if values := t.values(); len(values) == len(expected) {
		return values
	}
	return t.lines()
}
