// Package builtin is the form in which functions, operators, casts and aggregates are declared. The families in its
// subpackages hold the declarations, and package library gathers them.
//
// Invariants:
//  1. Each is declared once. Overload resolution, evaluation, constant folding and pg_proc all read that line.
//  2. A body sees only rows that are really evaluated: one that WHERE or CASE excluded cannot raise an error.
//  3. A Func is immutable and shared. What a body remembers between batches goes in its Call.
package builtin

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types"
)

// Datum is one value of a type known from context.
type Datum = vector.Datum

// Volatility says when a call may be reused. The letters are those of pg_proc.provolatile.
type Volatility byte

// The volatilities, in rising order.
const (
	Immutable Volatility = 'i' // Depends on its arguments alone.
	Stable    Volatility = 's' // Also on settings, the catalog or the transaction's clock.
	Volatile  Volatility = 'v' // May differ on every call.
)

// CastContext is where a cast applies. Each context admits the casts of those before it.
type CastContext uint8

// The cast contexts.
const (
	Implicit CastContext = iota + 1
	Assignment
	Explicit
)

// Comparison is one of the six comparison operators, as the set of orderings that satisfy it.
type Comparison uint8

// The comparisons.
const (
	Less Comparison = 1 << iota
	Equal
	Greater
	LessEqual    = Less | Equal
	GreaterEqual = Greater | Equal
	NotEqual     = Less | Greater
)

// Holds reports whether the result of a three-way comparison (-1, 0 or 1) satisfies c.
func (c Comparison) Holds(order int) bool { return c>>(order+1)&1 != 0 }

// Flip returns the comparison that holds with the operands swapped.
func (c Comparison) Flip() Comparison { return c&Equal | c&Less<<2 | c&Greater>>2 }

// A Func is one overload of a function, an operator, a cast or an aggregate.
type Func struct {
	// Name is the function's name; an operator or cast that has none cannot be called by name.
	Name string
	// Extension, if set, is the one that must be installed for it to be found.
	Extension string
	// Symbol is the operator that also calls it: prefix with one argument, infix with two.
	Symbol string
	// Cast, if set, makes it the cast from its argument's type to its result's.
	Cast CastContext
	// Comparison, if set, tells the optimizer that this is that comparison in the natural order of its operands.
	Comparison Comparison
	// Rounding, if set, tells it how to make such a comparison of one between two types.
	Rounding *Rounding

	Args []Param
	// Variadic means that the last parameter stands for one or more arguments of its type, each passed on its own.
	Variadic bool
	// Result is record for a function with several Out columns.
	Result *types.Type
	Out    []Param
	// DirectArgs is how many of an ordered-set aggregate's arguments stand before WITHIN GROUP; -1 for all others.
	DirectArgs int

	Volatility Volatility
	// UsesSession marks bodies that call Call.Session, and so must run on the session's goroutine.
	UsesSession bool
	Impl
}

// A Rounding says that a call is a comparison within one operand's type, once the other is rounded to that.
type Rounding struct {
	Comparison Comparison
	Operand    int // The one to round.
	Round      *Func
}

// A Param is an argument or an output column.
type Param struct {
	Name string
	Type *types.Type
	// Default is the text form of the value that an omitted argument takes, or nil.
	Default *string
}

// Impl is a body. At most one of Scalar, Set, Aggregate and Window is set; a cast that changes no bits has none.
type Impl struct {
	// Strict bodies give NULL (or no rows) when any argument is NULL.
	Strict bool
	// Scalar fills out, which has no content on entry, with c.Rows results. It must not change args.
	Scalar func(c *Call, args []*vector.Vector, out *vector.Vector) error
	// Set starts the rows for one call of a set-returning function.
	Set func(c *Call, args []Datum) (RowSource, error)
	// Aggregate returns a new accumulator with no groups.
	Aggregate func(c *Call) Accumulator
	// Inexact marks an aggregate that rounds as it goes, so that merging states may change its last digits.
	Inexact bool
	// Window computes a window function for the rows of some partitions.
	Window WindowFunc
	// Range is set, beside Scalar, on in_range.
	Range RangeFunc
	// Kinds are those of the arguments and then the result, where the body's Go types fix them.
	Kinds []vector.Kind
}

// A Call is one place in one running plan where a function is called. One goroutine uses it at a time.
type Call struct {
	Env *types.Env
	// Args and Result are the types at this place, with pseudo-types resolved.
	Args   []*types.Type
	Result *types.Type
	// Order has the directions of an aggregate's ORDER BY.
	Order []codec.Order
	// Rows is the size of the batch being evaluated.
	Rows int
	// State is the body's to keep between batches and executions, for example a compiled pattern.
	State any
	// Interrupted returns an error once the statement is cancelled. Bodies that can run long poll it.
	Interrupted func() error
	// Session is for bodies declared with InSession, which assert the interface that they need.
	Session any

	bools  [][]bool // Scratch for boolean arguments and results.
	datums []Datum  // Scratch for one row of arguments.
	live   []int32  // Scratch for the rows that are not NULL.
	buffer []byte   // Scratch for one result.
	chunk  []byte   // Holds results up to used.
	used   int
}

// Operator also makes f callable as an operator.
func (f Func) Operator(symbol string) Func { f.Symbol = symbol; return f }

// AsCast also makes f the cast from its argument's type to its result's.
func (f Func) AsCast(context CastContext) Func { f.Cast = context; return f }

// Stable marks f as depending on settings, the catalog or the transaction's clock.
func (f Func) Stable() Func { f.Volatility = Stable; return f }

// Volatile marks f as free to differ on every call.
func (f Func) Volatile() Func { f.Volatility = Volatile; return f }

// InSession lets f use Call.Session.
func (f Func) InSession() Func {
	f.UsesSession, f.Volatility = true, max(f.Volatility, Stable)
	return f
}

// WithinGroup makes f an ordered-set aggregate. Its accumulator gets the direct arguments, then the ordered ones,
// with each group's rows in the order asked for. A variadic one takes a hypothetical row as its direct arguments.
func (f Func) WithinGroup(directArgs int) Func { f.DirectArgs = directArgs; return f }
