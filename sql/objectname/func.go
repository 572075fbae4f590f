package objectname

import (
	"slices"
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// FirstFunc is the OID of the library's first declaration. The others follow in order, so their numbers hold for one
// release only.
const FirstFunc catalog.OID = 7000

// Clients tell the kind of a type by its input routine, so these have names and numbers though SQL cannot call them.
var inputRoutines = []struct {
	oid   catalog.OID
	name  string
	reads func(*types.Type) bool
}{
	{2597, "domain_in", func(t *types.Type) bool { return t.Base != nil }},
	{750, "array_in", isArrayOfElem},
	{2290, "record_in", (*types.Type).IsRow},
	{3506, "enum_in", func(t *types.Type) bool { return t.Category == types.EnumCategory }},
	{3834, "range_in", func(t *types.Type) bool { return t.Category == types.RangeCategory }},
}

// InputRoutine is pg_type.typinput, or 0 for a base type.
func InputRoutine(t *types.Type) catalog.OID {
	for _, routine := range inputRoutines {
		if routine.reads(t) {
			return routine.oid
		}
	}
	return 0
}

// Func returns a function, an operator or a cast, or nil.
func (r Resolver) Func(oid catalog.OID) *builtin.Func {
	if all := r.Library.All(); oid >= FirstFunc && int(oid-FirstFunc) < len(all) {
		return &all[oid-FirstFunc]
	}
	return nil
}

// FuncSchema returns the schema of a function, or 0 if it belongs to an extension that is not installed.
func (r Resolver) FuncSchema(f *builtin.Func) catalog.OID {
	if f.Extension == "" {
		return catalog.SystemSchema
	} else if e := r.Path.Extension(r.Path.Database.OID, f.Extension); e != nil {
		return e.Parent
	}
	return 0
}

// FuncVisible reports whether a function's name finds it without a schema.
func (r Resolver) FuncVisible(f *builtin.Func) bool {
	return f.Extension == "" || r.Library.Functions(f.Name) == nil && slices.Contains(r.Path.Searched(catalog.Name{}), r.FuncSchema(f))
}

// FuncName writes the name of a function, with its schema if it needs that.
func (r Resolver) FuncName(f *builtin.Func) string {
	if r.FuncVisible(f) {
		return quote.Ident(f.Name)
	}
	return r.Qualified(r.FuncSchema(f), f.Name)
}

// overloads returns the functions that a name, as written, stands for.
func (r Resolver) overloads(text string) (oids []catalog.OID, err error) {
	name, err := r.parse(text)
	if err != nil {
		return nil, err
	}
	searched := r.Path.Searched(name)
	for _, routine := range inputRoutines {
		if routine.name == name.Name && slices.Contains(searched, catalog.SystemSchema) {
			return []catalog.OID{routine.oid}, nil
		}
	}
	for i := range r.Library.All() {
		oid := FirstFunc + catalog.OID(i)
		if f := r.Func(oid); f.Name == name.Name && slices.Contains(searched, r.FuncSchema(f)) && (name.Schema != "" || r.FuncVisible(f)) {
			oids = append(oids, oid)
		}
	}
	return oids, nil
}

func undefinedFunc(text string) error {
	return pgerror.New(pgerror.UndefinedFunction, `function "%s" does not exist`, text)
}

func (r Resolver) funcOID(text string) (catalog.OID, error) {
	switch oids, err := r.overloads(text); {
	case err != nil:
		return 0, err
	case len(oids) == 0:
		return 0, undefinedFunc(text)
	case len(oids) > 1:
		return 0, pgerror.New(pgerror.AmbiguousFunction, `more than one function named "%s"`, text)
	default:
		return oids[0], nil
	}
}

// signatureOID reads the name of a function with the types of its arguments.
func (r Resolver) signatureOID(text string) (catalog.OID, error) {
	name, list, opened := strings.Cut(text, "(")
	list, closed := strings.CutSuffix(strings.TrimSpace(list), ")")
	if !opened || !closed {
		return 0, pgerror.New(pgerror.InvalidTextRepresentation, "expected a %s parenthesis", map[bool]string{false: "left", true: "right"}[opened])
	}
	var args []*types.Type
	depth := 0
	for arg := range strings.FieldsFuncSeq(strings.TrimSpace(list), func(c rune) bool {
		depth += strings.Count(string(c), "(") - strings.Count(string(c), ")")
		return c == ',' && depth == 0
	}) {
		f, err := r.Type(arg)
		if err != nil {
			return 0, err
		}
		args = append(args, f.Type)
	}
	oids, err := r.overloads(name)
	if err != nil {
		return 0, err
	}
	for _, oid := range oids {
		if f := r.Func(oid); f != nil && slices.EqualFunc(f.Args, args, func(p builtin.Param, t *types.Type) bool { return p.Type == t }) {
			return oid, nil
		}
	}
	return 0, undefinedFunc(text)
}

func (r Resolver) funcName(oid catalog.OID, withArgs bool) (string, bool) {
	for _, routine := range inputRoutines {
		if routine.oid == oid && !withArgs {
			return routine.name, true
		}
	}
	switch f := r.Func(oid); {
	case f == nil || f.Name == "" || r.FuncSchema(f) == 0:
		return "", false
	case withArgs:
		args := make([]string, len(f.Args))
		for i, arg := range f.Args {
			args[i] = r.TypeName(arg.Type)
		}
		return r.FuncName(f) + "(" + strings.Join(args, ",") + ")", true
	case len(r.Library.Functions(f.Name)) > 1 || len(r.Library.Members(f.Extension, f.Name)) > 1:
		return r.Qualified(r.FuncSchema(f), f.Name), true
	default:
		return r.FuncName(f), true
	}
}
