package pgcatalog

import (
	"testing"

	"github.com/tarn/tarn/sql/builtin/library"
)

func TestDeclarationsAreDistinct(t *testing.T) {
	if len(system.byOID) != len(system.all) || len(system.byName) != len(system.all) {
		t.Errorf("%d relations have %d OIDs and %d names", len(system.all), len(system.byOID), len(system.byName))
	}
	others := library.New()
	for _, f := range Funcs() {
		if others.Functions(f.Name) != nil {
			t.Errorf("%s is also declared by a family of the library", f.Name)
		}
	}
}
