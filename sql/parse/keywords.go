package parse

import (
	"maps"
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/quote"
)

// A Keyword is a word of the grammar.
type Keyword struct {
	Word string
	// Category is U, C, T or R: from unreserved to reserved.
	Category string
	// BareLabel means that it can name a result column without AS.
	BareLabel bool
}

// Keywords lists them all, in order.
var Keywords = sync.OnceValue(func() (all []Keyword) {
	kinds := quote.Keywords()
	for _, word := range slices.Sorted(maps.Keys(kinds)) {
		tree, err := pg.Parse("SELECT 1 " + word + ", 2")
		bare := err == nil && tree.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Name == word
		all = append(all, Keyword{word, kinds[word].String()[:1], bare})
	}
	return all
})
