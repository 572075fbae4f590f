// Package tpcc holds a workload derived from the TPC-C benchmark of the Transaction Processing Performance Council: its
// tables, their first rows, its five transactions as scripts for pgbench, and its consistency conditions.
//
// It departs from the specification to resemble an application: customers, orders and payments have random UUID keys,
// and clients do not pause. Figures are not comparable to published TPC-C results.
//
// The SQL files are templates, because pgbench has no loops.
package tpcc

import (
	"embed"
	"fmt"
	"strings"
	"text/template"
)

//go:embed *.sql
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"upTo": func(n int) (numbers []int) {
		for i := range n {
			numbers = append(numbers, i+1)
		}
		return numbers
	},
	// nuRand is the specification's skewed choice (2.1.6), as an expression of pgbench.
	"nuRand": func(a, c, lo, hi int) string {
		return fmt.Sprintf("((random(0, %d) | random(%d, %d)) + %d) %% %d + %d", a, lo, hi, c, hi-lo+1, lo)
	},
	// uniform and lastName are expressions of SQL.
	"uniform": func(lo, hi int) string { return fmt.Sprintf("(%d + floor(random() * %d)::int)", lo, hi-lo+1) },
	"lastName": func(number string) string {
		const syllables = "(ARRAY['BAR', 'OUGHT', 'ABLE', 'PRI', 'PRES', 'ESE', 'ANTI', 'CALLY', 'ATION', 'EING'])"
		return fmt.Sprintf("%[1]s[%[2]s / 100 + 1] || %[1]s[%[2]s / 10 %% 10 + 1] || %[1]s[%[2]s %% 10 + 1]", syllables, number)
	},
}).ParseFS(files, "*.sql"))

// A Kind is a kind of transaction, and its place in what Scripts returns.
type Kind int

const (
	NewOrder Kind = iota
	// AbandonedOrder is the one new order in a hundred that names an unknown item, and rolls back.
	AbandonedOrder
	Payment
	OrderStatus
	Delivery
	StockLevel
)

// A Script is a transaction for pgbench, with its share of the mix.
type Script struct {
	Text   string
	Weight int
}

type parameters struct {
	Warehouses int
	Abandoned  bool
}

// Scripts returns the mix.
func Scripts(warehouses int) []Script {
	p := parameters{Warehouses: warehouses}
	return []Script{
		NewOrder:       {render("new_order.sql", p), 4455},
		AbandonedOrder: {render("new_order.sql", parameters{warehouses, true}), 45},
		Payment:        {render("payment.sql", p), 4300},
		OrderStatus:    {render("order_status.sql", p), 400},
		Delivery:       {render("delivery.sql", p), 400},
		StockLevel:     {render("stock_level.sql", p), 400},
	}
}

// Load returns the statements that make and fill the tables.
func Load(warehouses int) []string {
	p := parameters{Warehouses: warehouses}
	script := render("schema.sql", p) + render("rows.sql", p) + render("constraints.sql", p)
	return strings.Split(strings.TrimSuffix(script, ";\n"), ";\n")
}

func render(file string, p parameters) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, file, p); err != nil {
		panic(err) // The templates are part of the program.
	}
	return text.String()
}
