// Package tpch holds a workload derived from the TPC-H benchmark of the Transaction Processing Performance Council:
// its schema, its 22 queries with their validation parameters, and a generator of rows.
//
// The rows have the specification's sizes, keys, value ranges and correlations, but come from another source of random
// numbers, and their comments from a simpler grammar. Figures are not comparable to published TPC-H results.
package tpch

import (
	_ "embed"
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

// Queries returns the queries in order.
func Queries() []string { return statements(queries) }

func statements(script string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSpace(script), ";"), ";\n")
}
