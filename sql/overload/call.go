package overload

import (
	"errors"
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// Why a call has no one meaning.
var (
	ErrNoMatch   = errors.New("no overload matches")
	ErrAmbiguous = errors.New("several overloads match")
)

// A Candidate is an overload as it would take the arguments of one call.
type Candidate struct {
	Func *builtin.Func
	// Params and Types have, for each argument, the position and the declared type of its parameter.
	Params []int
	Types  []*types.Type
}

// Candidates returns the overloads that can take so many arguments, of which those with a name go by it. With spread,
// the last argument is an array that stands for all the variadic ones.
func Candidates(funcs []*builtin.Func, names []string, spread bool) (candidates []Candidate) {
	for _, f := range funcs {
		c, ok := arrange(f, names, spread)
		if !ok {
			continue
		}
		// Of two that take the same types, the one that spells them out wins.
		switch i := slices.IndexFunc(candidates, func(other Candidate) bool { return slices.Equal(other.Types, c.Types) }); {
		case i < 0:
			candidates = append(candidates, c)
		case candidates[i].Func.Variadic || len(f.Args) < len(candidates[i].Func.Args):
			candidates[i] = c
		}
	}
	return candidates
}

func arrange(f *builtin.Func, names []string, spread bool) (c Candidate, ok bool) {
	if len(names) > len(f.Args) && !f.Variadic || spread && (!f.Variadic || len(names) != len(f.Args)) {
		return c, false
	}
	c.Func = f
	for i, name := range names {
		param := min(i, len(f.Args)-1)
		if name != "" {
			param = slices.IndexFunc(f.Args, func(p builtin.Param) bool { return p.Name == name })
			if param < 0 || slices.Contains(c.Params, param) {
				return c, false
			}
		}
		t := f.Args[param].Type
		if spread && i == len(names)-1 && t.Array != nil {
			t = t.Array
		}
		c.Params, c.Types = append(c.Params, param), append(c.Types, t)
	}
	for i, param := range f.Args {
		if param.Default == nil && !slices.Contains(c.Params, i) {
			return c, false
		}
	}
	return c, true
}

// Exact returns the candidate that takes just these types, if there is one.
func Exact(candidates []Candidate, args []*types.Type) (Candidate, bool) {
	i := slices.IndexFunc(candidates, func(c Candidate) bool { return slices.EqualFunc(c.Types, args, types.Same) })
	if i < 0 {
		return Candidate{}, false
	}
	return candidates[i], true
}

// Operator resolves an operator with one or two operands.
func (r Resolver) Operator(symbol string, args []*types.Type) (Candidate, error) {
	// An untyped operand is first taken to be of the other's type.
	assumed := args
	if len(args) == 2 && args[0] == types.Unknown {
		assumed = []*types.Type{args[1].Underlying(), args[1].Underlying()}
	} else if len(args) == 2 && args[1] == types.Unknown {
		assumed = []*types.Type{args[0].Underlying(), args[0].Underlying()}
	}
	funcs, names := r.Operators(symbol), make([]string, len(args))
	for _, f := range funcs {
		if slices.EqualFunc(f.Args, assumed, func(p builtin.Param, t *types.Type) bool { return types.Same(p.Type, t) }) {
			c, _ := arrange(f, names, false)
			return c, nil
		}
	}
	var candidates []Candidate
	for _, f := range funcs {
		if len(f.Args) == len(args) && r.CanConvert(args[0], f.Args[0].Type, builtin.Implicit) {
			c, _ := arrange(f, names, false)
			candidates = append(candidates, c)
		}
	}
	return r.Best(candidates, args)
}

// Best chooses among candidates, none of which matches exactly.
func (r Resolver) Best(candidates []Candidate, args []*types.Type) (Candidate, error) {
	candidates = r.viable(candidates, args)
	if len(candidates) == 0 {
		return Candidate{}, ErrNoMatch
	}
	base := make([]*types.Type, len(args))
	for i, t := range args {
		base[i] = t.Underlying()
	}
	candidates = keepBest(candidates, base, types.Same)
	candidates = keepBest(candidates, base, func(param, arg *types.Type) bool {
		return types.Same(param, arg) || param.Preferred && param.Category == arg.Category
	})
	if len(candidates) > 1 {
		candidates = byCategoryOfUnknowns(candidates, base)
	}
	if known := soleKnownType(base); len(candidates) > 1 && known != nil {
		candidates = r.viable(candidates, slices.Repeat([]*types.Type{known}, len(args)))
	}
	if len(candidates) != 1 {
		return Candidate{}, ErrAmbiguous
	}
	return candidates[0], nil
}

func (r Resolver) viable(candidates []Candidate, args []*types.Type) []Candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool {
		for i, arg := range args {
			if !r.CanConvert(arg, c.Types[i], builtin.Implicit) {
				return true
			}
		}
		_, consistent := r.Bind(c.Types, args)
		return !consistent
	})
}

// keepBest keeps the candidates for which the most typed arguments pass a test.
func keepBest(candidates []Candidate, args []*types.Type, test func(param, arg *types.Type) bool) (best []Candidate) {
	most := 0
	for _, c := range candidates {
		score := 0
		for i, arg := range args {
			if arg != types.Unknown && test(c.Types[i], arg) {
				score++
			}
		}
		if score > most {
			most, best = score, nil
		}
		if score == most {
			best = append(best, c)
		}
	}
	return best
}

// byCategoryOfUnknowns takes each untyped argument to be a string if any candidate allows it, or else of the one
// category that they all expect, and of its preferred type if any takes that.
func byCategoryOfUnknowns(candidates []Candidate, args []*types.Type) []Candidate {
	kept := slices.Clone(candidates)
	for i, arg := range args {
		if arg != types.Unknown {
			continue
		}
		category := candidates[0].Types[i].Category
		if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Types[i].Category == types.StringCategory }) {
			category = types.StringCategory
		} else if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Types[i].Category != category }) {
			return candidates
		}
		preferred := slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Types[i].Category == category && c.Types[i].Preferred })
		kept = slices.DeleteFunc(kept, func(c Candidate) bool { return c.Types[i].Category != category || preferred && !c.Types[i].Preferred })
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// soleKnownType returns the type of all typed arguments, if they have one and there are untyped ones too.
func soleKnownType(args []*types.Type) (known *types.Type) {
	for _, arg := range args {
		if arg == types.Unknown {
			continue
		}
		if known != nil && !types.Same(known, arg) {
			return nil
		}
		known = arg
	}
	if !slices.Contains(args, types.Unknown) {
		return nil
	}
	return known
}
