package explain

import (
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func scanOf(columns *plan.Columns, table, alias string) (*plan.Scan, *plan.Expr) {
	id := columns.Add(plan.Column{Name: "id", Table: alias, Type: types.Int4, Typmod: types.NoTypmod})
	return &plan.Scan{Table: &catalog.Relation{Header: catalog.Header{Name: table}}, Alias: alias, Cols: []plan.ColumnID{id}}, columns.Ref(id)
}

func work(rows, loops int64, spent time.Duration) *operator.Work {
	w := new(operator.Work)
	w.Rows.Store(rows)
	w.Loops.Store(loops)
	w.Nanoseconds.Store(int64(spent))
	return w
}

func expect(t *testing.T, rows []string, want string) {
	t.Helper()
	if got := strings.Join(rows, "\n"); got != strings.TrimSpace(want) {
		t.Errorf("got\n%s\nwant%s", got, want)
	}
}

func TestText(t *testing.T) {
	columns := new(plan.Columns)
	orders, orderID := scanOf(columns, "orders", "o")
	items, itemID := scanOf(columns, "items", "items")
	returns, returnID := scanOf(columns, "Returns", "r")
	returns.Access = &plan.Access{
		Key:     &plan.Key{Index: &catalog.Index{Name: "by_id"}, Parts: plan.Ascending([]*plan.Expr{returnID})},
		Reverse: true, Lo: orderID, LoOpen: true, Hi: plan.Const(types.Int4, vector.IntDatum(9)),
	}
	exists := &plan.Expr{Op: plan.OpSubquery, Type: types.Bool, Subquery: &plan.Subquery{Kind: plan.Exists, Query: returns}}
	filter := plan.Where(orders, plan.Not(plan.IsNull(orderID)), exists)
	join := &plan.Join{Kind: plan.Left, Left: filter, Right: items, LeftKeys: []*plan.Expr{orderID}, RightKeys: []*plan.Expr{itemID}}
	query := &plan.Query{Root: join, Columns: columns, Estimates: map[plan.Node]float64{join: 12.4}}
	profile := operator.Profile{
		join: work(6, 1, 3*time.Millisecond), filter: work(4, 1, 2*time.Millisecond), orders: work(10, 1, 0),
		returns: work(5, 10, time.Millisecond), items: work(0, 0, 0),
	}
	options := Options{Analyze: true, Costs: true, Timing: true, Summary: true}
	expect(t, Render(query, types.DefaultEnv(), profile, options, time.Microsecond, time.Second), `
Hash Left Join  (rows=12) (actual time=3.000 rows=6.00 loops=1)
  Hash Cond: (o.id = items.id)
  ->  Seq Scan on orders o (actual time=2.000 rows=4.00 loops=1)
        Filter: ((o.id IS NOT NULL) AND EXISTS(SubPlan 1))
        Rows Removed by Filter: 6
        SubPlan 1
          ->  Index Scan Backward using by_id on "Returns" r (actual time=0.100 rows=0.50 loops=10)
                Index Cond: ((r.id > o.id) AND (r.id <= 9))
  ->  Hash (never executed)
        ->  Seq Scan on items (never executed)
Planning Time: 0.001 ms
Execution Time: 1000.000 ms`)
}

func TestJSON(t *testing.T) {
	columns := new(plan.Columns)
	scan, id := scanOf(columns, "t", "t")
	negated := plan.Call(&builtin.Func{Symbol: "-"}, types.Int4, id)
	project := &plan.Project{Unary: plan.Over(scan)}
	project.Add(columns.For("n", negated), negated)
	sort := &plan.Sort{Unary: plan.Over(project), Keys: plan.Ascending(columns.Refs(project.Cols))}
	sort.Keys[0].Descending = true
	query := &plan.Query{Root: sort, Columns: columns, Estimates: map[plan.Node]float64{sort: 3}}
	expect(t, Render(query, types.DefaultEnv(), nil, Options{JSON: true, Costs: true}, 0, 0), `
[
  {
    "Plan": {
      "Node Type": "Sort",
      "Plan Rows": 3,
      "Sort Key": ["(- id) DESC NULLS LAST"],
      "Plans": [
        {
          "Node Type": "Seq Scan",
          "Parent Relationship": "Outer",
          "Relation Name": "t",
          "Alias": "t"
        }
      ]
    }
  }
]`)
}

func TestOptions(t *testing.T) {
	got, err := ParseOptions([]parse.Option{{Name: "analyze"}, {Name: "timing", Value: new("OFF")}, {Name: "format", Value: new("json")}})
	if want := (Options{Analyze: true, Costs: true, Summary: true, JSON: true}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for code, option := range map[pgerror.Code]parse.Option{
		pgerror.SyntaxError:           {Name: "costs", Value: new("yes")},
		pgerror.InvalidParameterValue: {Name: "timing"},
		pgerror.FeatureNotSupported:   {Name: "format", Value: new("yaml")},
	} {
		if _, err := ParseOptions([]parse.Option{option}); !pgerror.Is(err, code) {
			t.Errorf("%s: got %v, want %s", option.Name, err, code)
		}
	}
}
