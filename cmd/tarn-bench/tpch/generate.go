package tpch

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Orders are placed on one of so many days from the first, and today is the day on which the data was taken.
const (
	orderDays = 2406
	today     = 1263
)

type generator struct {
	*rand.Rand
	prose                       string
	dates                       []string
	files                       map[string]*bufio.Writer
	suppliers, customers, parts int
}

// Path is where Generate puts a table.
func Path(dir, table string) string { return filepath.Join(dir, table+".tbl") }

// Generate writes each table as lines of fields between bars. Scale 1 has about 6 million line items.
func Generate(dir string, scale float64) (err error) {
	g := &generator{
		Rand: rand.New(rand.NewPCG(1, 1)), files: map[string]*bufio.Writer{},
		suppliers: int(10_000 * scale), customers: int(150_000 * scale), parts: int(200_000 * scale),
	}
	for _, table := range Tables {
		file, createErr := os.Create(Path(dir, table))
		if createErr != nil {
			return createErr
		}
		g.files[table] = bufio.NewWriterSize(file, 1<<20)
		defer func() { err = errors.Join(err, g.files[table].Flush(), file.Close()) }()
	}
	g.prose = prose(g.Rand)
	for day := range orderDays + 152 {
		g.dates = append(g.dates, time.Date(1992, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	for i, name := range regions {
		g.row("region", number(i), name, g.comment(31, 115))
	}
	for i, name := range nations {
		g.row("nation", number(i), name, number(nationRegions[i]), g.comment(31, 114))
	}
	g.businesses()
	for key := 1; key <= g.parts; key++ {
		g.part(key)
	}
	for i := 1; i <= 10*g.customers; i++ {
		g.order(i/8*32 + i%8) // Only the first 8 of each 32 keys are used.
	}
	return nil
}

// row leaves errors to Flush.
func (g *generator) row(table string, fields ...string) {
	_, _ = g.files[table].WriteString(strings.Join(fields, "|") + "\n")
}

func number(n int) string { return strconv.Itoa(n) }

func money(cents int) string { return strconv.FormatFloat(float64(cents)/100, 'f', 2, 64) }

func (g *generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

func (g *generator) pick(lists ...[]string) string {
	words := make([]string, len(lists))
	for i, list := range lists {
		words[i] = list[g.IntN(len(list))]
	}
	return strings.Join(words, " ")
}

func (g *generator) comment(shortest, longest int) string {
	return g.prose[g.IntN(len(g.prose)-longest):][:g.between(shortest, longest)]
}

func (g *generator) businesses() {
	contact := func(kind string, key int) []string {
		const letters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ,."
		address, nation := make([]byte, g.between(10, 40)), g.IntN(len(nations))
		for i := range address {
			address[i] = letters[g.IntN(len(letters))]
		}
		phone := fmt.Sprintf("%d-%d-%d-%d", 10+nation, g.between(100, 999), g.between(100, 999), g.between(1000, 9999))
		return []string{number(key), fmt.Sprintf("%s#%09d", kind, key), string(address), number(nation), phone, money(g.between(-99999, 999999))}
	}
	for key := 1; key <= g.suppliers; key++ {
		comment := g.comment(25, 100)
		if g.IntN(1000) == 0 {
			comment = "Customer " + comment[20:] + g.pick(list("Complaints,Recommends"))
		}
		g.row("supplier", append(contact("Supplier", key), comment)...)
	}
	for key := 1; key <= g.customers; key++ {
		g.row("customer", append(contact("Customer", key), g.pick(segments), g.comment(29, 116))...)
	}
}

func retailPrice(part int) int { return 90000 + part/10%20001 + 100*(part%1000) }

func (g *generator) supplierOf(part, i int) int {
	return (part+i*(g.suppliers/4+(part-1)/g.suppliers))%g.suppliers + 1
}

func (g *generator) part(key int) {
	var name []string
	for len(name) < 5 {
		if color := g.pick(colors); !slices.Contains(name, color) {
			name = append(name, color)
		}
	}
	maker := number(g.between(1, 5))
	g.row("part", number(key), strings.Join(name, " "), "Manufacturer#"+maker, "Brand#"+maker+number(g.between(1, 5)),
		g.pick(partTypes...), number(g.between(1, 50)), g.pick(containers...), money(retailPrice(key)), g.comment(5, 22))
	for i := range 4 {
		g.row("partsupp", number(key), number(g.supplierOf(key, i)), number(g.between(1, 9999)), money(g.between(100, 100000)), g.comment(49, 198))
	}
}

func (g *generator) order(key int) {
	customer := 0
	for customer%3 == 0 { // A third of the customers never order.
		customer = g.between(1, g.customers)
	}
	placed, total, status := g.IntN(orderDays), 0, ""
	for line := range g.between(1, 7) {
		part, quantity, discount, tax := g.between(1, g.parts), g.between(1, 50), g.between(0, 10), g.between(0, 8)
		price, shipped := quantity*retailPrice(part), placed+g.between(1, 121)
		received, returned, state := shipped+g.between(1, 30), "N", "O"
		if received <= today {
			returned = []string{"R", "A"}[g.IntN(2)]
		}
		if shipped <= today {
			state = "F"
		}
		if line > 0 && status != state {
			status = "P"
		} else {
			status = state
		}
		total += price * (100 - discount) / 100 * (100 + tax) / 100
		g.row("lineitem", number(key), number(part), number(g.supplierOf(part, g.IntN(4))), number(line+1), number(quantity), money(price),
			money(discount), money(tax), returned, state, g.dates[shipped], g.dates[placed+g.between(30, 90)], g.dates[received],
			g.pick(instructions), g.pick(modes), g.comment(10, 43))
	}
	g.row("orders", number(key), number(customer), status, money(total), g.dates[placed], g.pick(priorities),
		fmt.Sprintf("Clerk#%09d", g.between(1, max(g.suppliers/10, 1))), "0", g.comment(19, 78))
}
