package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A viewCheck is the condition of a view WITH CHECK OPTION.
type viewCheck struct {
	view  string
	shows expr.Predicate
}

func (b builder) viewChecks(n *plan.Modify) (checks []viewCheck) {
	if n.Action == plan.Delete {
		return nil
	}
	for _, check := range n.ViewChecks {
		checks = append(checks, viewCheck{check.Name, b.compiler.Over(n.Target.Row).Predicate(check.Condition.Conjuncts())})
	}
	return checks
}

// checkViews refuses written rows that one of the views would not show.
func (m *modify) checkViews(rows *vector.Batch) error {
	for i := range m.viewChecks {
		check := &m.viewChecks[i]
		shown, err := check.shows.Select(rows)
		if err != nil {
			return err
		} else if len(shown) == rows.Rows {
			continue
		}
		hidden := 0
		for hidden < len(shown) && int(shown[hidden]) == hidden {
			hidden++
		}
		return m.writer.Blame(pgerror.New(pgerror.WithCheckOptionViolation, `new row violates check option for view "%s"`, check.view), rows, hidden)
	}
	return nil
}
