// Package extension declares what CREATE EXTENSION can install: sets of functions that are built in, but that a
// database sees only once it has asked for them.
package extension

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/uuid"
)

// An Extension has the name, version and comment of PostgreSQL's.
type Extension struct {
	Name, Version, Comment string
	// Unbuilt names the functions of PostgreSQL's that this one lacks.
	Unbuilt []string
	funcs   func() []builtin.Func
}

// All lists the extensions by name.
var All = []*Extension{
	{Name: "pgcrypto", Version: "1.3", Comment: "cryptographic functions", Unbuilt: unbuiltCrypto, funcs: cryptoFuncs},
	{Name: "uuid-ossp", Version: "1.1", Comment: "generate universally unique identifiers (UUIDs)", funcs: uuid.OSSPFuncs},
}

// Named returns an extension, or nil.
func Named(name string) *Extension {
	for _, e := range All {
		if e.Name == name {
			return e
		}
	}
	return nil
}

// Funcs returns the declarations of them all.
func Funcs() (funcs []builtin.Func) {
	for _, e := range All {
		for _, f := range e.funcs() {
			f.Extension = e.Name
			funcs = append(funcs, f)
		}
	}
	return funcs
}
