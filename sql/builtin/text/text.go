// Package text declares the functions, operators and casts of the character types and of bytea.
//
// Invariants:
//  1. Text is valid UTF-8 without zero bytes, going in and coming out. Its positions count characters from 1.
//  2. A result that is part of an argument shares its memory.
//  3. A result that can be many times the size of the arguments is measured before it is made.
package text

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return slices.Concat(casts(), compareFuncs(), sliceFuncs(), editFuncs(), splitFuncs(), concatFuncs(), formatFuncs(),
		unicodeFuncs(), byteaFuncs(), encodingFuncs())
}
