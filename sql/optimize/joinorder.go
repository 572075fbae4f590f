package optimize

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/sql/plan"
)

// A joinTree is an order of joins: one input, or two trees and the conditions between them.
type joinTree struct {
	input       plan.Node
	left, right *joinTree
	on          []*plan.Expr
	// after holds the conditions to test on its result.
	after []*plan.Expr

	cols plan.Set
	rows float64
}

// A link is a condition over several trees.
type link struct {
	condition *plan.Expr
	trees     []*joinTree
}

// orderJoins keeps joining the two trees whose result is the smallest. That takes about a millisecond for 60 tables.
func (o *optimizer) orderJoins(trees []*joinTree, conditions []*plan.Expr) *joinTree {
	links := make([]link, len(conditions))
	for i, c := range conditions {
		refs := c.Refs()
		links[i].condition = c
		links[i].trees, _ = split(trees, func(t *joinTree) bool { return t.cols.Intersects(refs) })
	}
	candidates := map[[2]*joinTree]*joinTree{}
	for len(trees) > 1 {
		var best *joinTree
		for _, l := range links {
			if len(l.trees) != 2 {
				continue
			}
			pair := [2]*joinTree(l.trees)
			if candidates[pair] == nil {
				candidates[pair] = o.joinTrees(pair[0], pair[1], links)
			}
			if best == nil || candidates[pair].rows < best.rows {
				best = candidates[pair]
			}
		}
		if best == nil {
			bySize := slices.SortedStableFunc(slices.Values(trees), func(a, b *joinTree) int { return cmp.Compare(a.rows, b.rows) })
			pair, _ := split(trees, func(t *joinTree) bool { return t == bySize[0] || t == bySize[1] })
			best = o.joinTrees(pair[0], pair[1], nil)
		}
		trees = best.replaceSides(trees)
		for i := range links {
			links[i].trees = best.replaceSides(links[i].trees)
		}
		links = slices.DeleteFunc(links, func(l link) bool { return len(l.trees) == 1 })
	}
	return trees[0]
}

func (o *optimizer) joinTrees(left, right *joinTree, links []link) *joinTree {
	t := &joinTree{left: left, right: right, cols: left.cols.Union(right.cols)}
	for _, l := range links {
		if len(l.trees) == 2 && slices.Contains(l.trees, left) && slices.Contains(l.trees, right) {
			t.on = append(t.on, l.condition)
		}
	}
	t.rows = max(1, left.rows*right.rows*o.joinShare(t.on, left.cols, right.cols, max(left.rows, right.rows)))
	return t
}

// replaceSides puts t in the place of either or both of its sides.
func (t *joinTree) replaceSides(trees []*joinTree) []*joinTree {
	isSide := func(other *joinTree) bool { return other == t.left || other == t.right }
	if first := slices.IndexFunc(trees, isSide); first >= 0 {
		trees[first] = t
		return slices.DeleteFunc(trees, isSide)
	}
	return trees
}

// place puts a costly condition where the fewest rows will meet it.
func (t *joinTree) place(c *plan.Expr) {
	refs, best := c.Refs(), t
	for t.input == nil && refs.Intersects(t.left.cols) != refs.Intersects(t.right.cols) {
		if refs.Intersects(t.left.cols) {
			t = t.left
		} else {
			t = t.right
		}
		if t.rows <= best.rows {
			best = t
		}
	}
	best.after = append(best.after, c)
}

func (o *optimizer) buildJoins(t *joinTree) plan.Node {
	n := t.input
	if n == nil {
		n = o.chooseMethod(&plan.Join{Left: o.buildJoins(t.left), Right: o.buildJoins(t.right), On: t.on})
	}
	return o.filter(n, t.after)
}
