// Package tpch holds a workload derived from the TPC-H benchmark of the Transaction Processing Performance Council:
// its schema, its 22 queries with their validation parameters, and a generator of rows.
//
// The rows have the specification's sizes, keys, value ranges and correlations, but come from another source of random
// numbers, and their comments from a simpler grammar. Figures are not comparable to published TPC-H results.
package tpch

import (
	_ "embed"
	"strconv"
	"strings"
)

var (
	//go:embed schema.sql
	schema string
	//go:embed queries.sql
	queries string
)

// Tables names the tables.
var Tables = []string{"region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"}

// Schema returns the statements that make the tables.
func Schema() []string { return statements(schema) }

// Queries returns the queries in order. The specification divides Q11's fraction by the scale: with the fraction of
// scale 1, it finds no rows at scale 10.
func Queries(scale float64) []string {
	fraction := strings.TrimRight(strconv.FormatFloat(0.0001/scale, 'f', 10, 64), "0")
	return statements(strings.Replace(queries, "* 0.0001 ", "* "+fraction+" ", 1))
}

func statements(script string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSpace(script), ";"), ";\n")
}
