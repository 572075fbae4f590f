package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// alternatives returns the lists of values that disjunctions leave a column, as id = 1 OR id = 2 and
// (id, n) IN ((1, 5), (2, 6)) leave id two. A key can look those up, but the disjunction must still be tested.
func alternatives(conditions []*plan.Expr, own plan.Set) (list []restriction) {
	for _, c := range conditions {
		if c.Op != plan.OpOr || !copyable(c) {
			continue
		}
		arms := c.Disjuncts()
		for _, first := range equalities(arms[0], own) {
			if array := valuesInArms(first, arms, own); array != nil {
				list = append(list, restriction{c, first.subject, array, builtin.Equal, true})
			}
		}
	}
	return list
}

// equalities lists where a condition equates a column with a value whose evaluation cannot fail.
func equalities(c *plan.Expr, own plan.Set) []restriction {
	return slices.DeleteFunc(restrictionsOf(c.Conjuncts(), own), func(r restriction) bool {
		return r.comparison != builtin.Equal || r.anyOf || columnOf(r.subject) == 0 || !trivial(r.value) || r.value.Type.Array == nil
	})
}

// valuesInArms returns the array of what each arm equates with the column of one equality, or nil if some arm has none.
func valuesInArms(like restriction, arms []*plan.Expr, own plan.Set) *plan.Expr {
	values := make([]*plan.Expr, len(arms))
	for i, arm := range arms {
		candidates := equalities(arm, own)
		at := slices.IndexFunc(candidates, func(r restriction) bool {
			return sameValue(r.subject, like.subject) && types.Same(r.value.Type, like.value.Type)
		})
		if at < 0 {
			return nil
		}
		values[i] = candidates[at].value
	}
	return plan.Call(syntax.Array, like.value.Type.Array, values...)
}
