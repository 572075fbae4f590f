package library

import (
	"fmt"
	"testing"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types"
)

func TestDeclarations(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range New().All() {
		var args []*types.Type
		for _, arg := range f.Args {
			args = append(args, arg.Type)
		}
		for _, name := range []string{f.Name, f.Symbol} {
			signature := fmt.Sprint(f.Extension, name, args)
			if name != "" && seen[signature] {
				t.Errorf("%s is declared twice", signature)
			}
			seen[signature] = true
		}
		var kinds []vector.Kind
		for _, typ := range append(args, f.Result) {
			kinds = append(kinds, typ.Kind())
		}
		if f.Kinds != nil && fmt.Sprint(kinds) != fmt.Sprint(f.Kinds) {
			t.Errorf("%s%s%v: the body has kinds %v, the signature %v", f.Name, f.Symbol, args, f.Kinds, kinds)
		}
	}
}
