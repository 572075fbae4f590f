package plan

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/tarn/tarn/sql/types"
)

// ColumnID names a column within one query, from 1.
type ColumnID int32

// A Column describes a value that some node produces.
type Column struct {
	Name string
	// Table qualifies the name in messages and plans.
	Table  string
	Type   *types.Type
	Typmod int32
	// Collation is the declared one, if any, of the text that it is made from. It is carried only to be listed.
	Collation string
	// Relation and Number say which stored column it is, if it is one.
	Relation types.OID
	Number   int16
}

// Columns holds the columns of a query.
type Columns struct{ list []Column }

// Add returns a new column.
func (c *Columns) Add(column Column) ColumnID {
	c.list = append(c.list, column)
	return ColumnID(len(c.list))
}

// For returns a new column that can hold the value of e.
func (c *Columns) For(name string, e *Expr) ColumnID {
	return c.Add(Column{Name: name, Type: e.Type, Typmod: e.Typmod, Collation: c.collationOf(e)})
}

func (c *Columns) collationOf(e *Expr) string {
	if e.Collation != "" || !e.Type.IsCollatable() {
		return e.Collation
	} else if e.Op == OpColumn {
		return c.Get(e.Column).Collation
	}
	for _, arg := range e.Args {
		if name := c.collationOf(arg); name != "" {
			return name
		}
	}
	return ""
}

// Get describes a column. The pointer lasts until the next Add.
func (c *Columns) Get(id ColumnID) *Column { return &c.list[id-1] }

// Ref returns the expression that reads a column.
func (c *Columns) Ref(id ColumnID) *Expr {
	return &Expr{Op: OpColumn, Column: id, Type: c.Get(id).Type, Typmod: c.Get(id).Typmod, Offset: -1}
}

// Refs is Ref for several columns.
func (c *Columns) Refs(ids []ColumnID) []*Expr {
	refs := make([]*Expr, len(ids))
	for i, id := range ids {
		refs[i] = c.Ref(id)
	}
	return refs
}

// A Set is a set of columns. The zero value is empty. Only Add and Remove change their receiver.
type Set []uint64

// SetOf returns the set of the given columns.
func SetOf(ids ...ColumnID) (s Set) {
	s.Add(ids...)
	return s
}

// Add puts columns in s.
func (s *Set) Add(ids ...ColumnID) {
	for _, id := range ids {
		for int(id/64) >= len(*s) {
			*s = append(*s, 0)
		}
		(*s)[id/64] |= 1 << (id % 64)
	}
}

// Remove takes columns out of s.
func (s Set) Remove(ids ...ColumnID) {
	for _, id := range ids {
		if s.Has(id) {
			s[id/64] &^= 1 << (id % 64)
		}
	}
}

// Has reports whether s holds a column.
func (s Set) Has(id ColumnID) bool { return int(id/64) < len(s) && s[id/64]>>(id%64)&1 != 0 }

// Union returns the columns in either set.
func (s Set) Union(other Set) Set {
	if len(s) < len(other) {
		s, other = other, s
	}
	s = slices.Clone(s)
	for i, word := range other {
		s[i] |= word
	}
	return s
}

// Intersects reports whether the sets share a column.
func (s Set) Intersects(other Set) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// Within reports whether all of s is in other.
func (s Set) Within(other Set) bool {
	for i, word := range s {
		if i < len(other) {
			word &^= other[i]
		}
		if word != 0 {
			return false
		}
	}
	return true
}

// Empty reports whether s has no column.
func (s Set) Empty() bool { return s.Within(nil) }

// All yields the columns in order.
func (s Set) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(ColumnID(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
