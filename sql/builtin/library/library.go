// Package library gathers the built-in functions, operators and casts, and finds them by name or by type.
//
// A Library is immutable once built.
package library

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// A Library is a set of declarations.
type Library struct {
	all       []builtin.Func
	functions map[string][]*builtin.Func
	members   map[[2]string][]*builtin.Func // By extension and name.
	operators map[string][]*builtin.Func
	casts     map[[2]types.OID]*builtin.Func
}

// New returns the families' declarations together with extra ones, such as those that need a session.
func New(extra ...[]builtin.Func) *Library {
	l := &Library{
		all:       slices.Concat(append(families(), extra...)...),
		functions: map[string][]*builtin.Func{},
		members:   map[[2]string][]*builtin.Func{},
		operators: map[string][]*builtin.Func{},
		casts:     map[[2]types.OID]*builtin.Func{},
	}
	for i := range l.all {
		f := &l.all[i]
		if key := [2]string{f.Extension, f.Name}; f.Extension != "" {
			l.members[key] = append(l.members[key], f)
		} else if f.Name != "" {
			l.functions[f.Name] = append(l.functions[f.Name], f)
		}
		if f.Symbol != "" {
			l.operators[f.Symbol] = append(l.operators[f.Symbol], f)
		}
		if f.Cast != 0 {
			l.casts[[2]types.OID{f.Args[0].Type.OID, f.Result.OID}] = f
		}
	}
	return l
}

// All returns every declaration. The caller must not change them.
func (l *Library) All() []builtin.Func { return l.all }

// Functions returns the overloads of a function or an aggregate.
func (l *Library) Functions(name string) []*builtin.Func { return l.functions[name] }

// Members is Functions for those of an extension.
func (l *Library) Members(extension, name string) []*builtin.Func {
	return l.members[[2]string{extension, name}]
}

// Operators returns the overloads of an operator, prefix and infix.
func (l *Library) Operators(symbol string) []*builtin.Func { return l.operators[symbol] }

// Cast returns the declared cast between two types, or nil.
func (l *Library) Cast(from, to *types.Type) *builtin.Func {
	return l.casts[[2]types.OID{from.OID, to.OID}]
}
