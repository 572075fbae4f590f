package pgcatalog

import (
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// toolFuncs are what pg_dump and drivers use to take the catalogs' values apart.
func toolFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("acldefault(char, oid) text[]", query(defaultPrivileges)),
		builtin.Fn("pg_tablespace_location(oid) text", always("")), // The one tablespace is in the data folder.
		builtin.Fn("pg_options_to_table(options_array text[]) (option_name text, option_value text)",
			builtin.List(func(_ *call, args []datum, emit func(...datum)) error {
				for _, option := range types.ArrayElements(args[0]).All() {
					name, value, hasValue := strings.Cut(option.Str, "=")
					emit(vector.StrDatum(name), either(hasValue, vector.StrDatum(value), vector.Null))
				}
				return nil
			})),
		builtin.Fn("pg_get_keywords() (word text, catcode char, barelabel bool, catdesc text, baredesc text)", builtin.List(keywords)),
		builtin.Fn("_pg_expandarray(anyarray) (x anyelement, n int4)", builtin.List(func(_ *call, args []datum, emit func(...datum)) error {
			for i, element := range types.ArrayElements(args[0]).All() {
				emit(element, vector.IntDatum(int64(i+1)))
			}
			return nil
		})),
	}
}

var keywordCategories = map[string]string{
	"U": "unreserved", "C": "unreserved (cannot be function or type name)", "T": "reserved (can be function or type name)", "R": "reserved",
}

func keywords(_ *call, _ []datum, emit func(...datum)) error {
	for _, k := range parse.Keywords() {
		emit(vector.StrDatum(k.Word), vector.StrDatum(k.Category), vector.BoolDatum(k.BareLabel),
			vector.StrDatum(keywordCategories[k.Category]), vector.StrDatum(either(k.BareLabel, "can be bare label", "requires AS")))
	}
	return nil
}

// defaultRights has, by the kind of object, the privileges of its owner and those of everyone.
var defaultRights = map[string][2]string{
	"c": {}, "r": {"arwdDxt"}, "s": {"rwU"}, "d": {"CTc", "Tc"}, "f": {"X", "X"}, "l": {"U", "U"}, "L": {"rw"}, "n": {"UC"},
	"p": {"sA"}, "t": {"C"}, "F": {"U"}, "S": {"U"}, "T": {"U", "U"},
}

func defaultPrivileges(s scope, args []datum) (any, error) {
	rights, ok := defaultRights[args[0].Str]
	if !ok {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "unrecognized object type abbreviation: %s", args[0].Str)
	}
	owner, items := quote.Ident(s.roleName(oid(args[1].Int))), []string{}
	if rights[1] != "" {
		items = append(items, "="+rights[1]+"/"+owner)
	}
	if rights[0] != "" {
		items = append(items, owner+"="+rights[0]+"/"+owner)
	}
	return items, nil
}
