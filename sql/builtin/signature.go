package builtin

import (
	"strings"

	"github.com/tarn/tarn/sql/types"
)

// Fn declares a function. Types go by their pg_type names, with [] for arrays:
//
//	lower(text) text
//	concat_ws(text, ...any) text
//	make_interval(years int4 = 0, months int4 = 0) interval
//	json_each(json) (key text, value json)
//
// A default is a text form without commas or parentheses. Whether it returns a set or aggregates follows from impl.
func Fn(signature string, impl Impl) Func {
	name, rest, _ := strings.Cut(signature, "(")
	args, result, _ := strings.Cut(rest, ") ")
	f := Func{Name: name, Volatility: Immutable, DirectArgs: -1, Impl: impl, Variadic: strings.Contains(args, "...")}
	f.Args = params(strings.Replace(args, "...", "", 1))
	if columns, ok := strings.CutPrefix(result, "("); ok {
		f.Out, f.Result = params(strings.TrimSuffix(columns, ")")), types.Record
		if len(f.Out) == 1 {
			f.Result = f.Out[0].Type
		}
	} else {
		f.Result = typeNamed(result)
	}
	return f
}

// Op declares an operator that has no function name: "int4 + int4 -> int4", or "- int4 -> int4" for a prefix one.
func Op(signature string, impl Impl) Func {
	words := strings.Fields(signature)
	operands, result := words[:len(words)-2], words[len(words)-1]
	if len(operands) == 2 {
		return Fn("("+operands[1]+") "+result, impl).Operator(operands[0])
	}
	return Fn("("+operands[0]+", "+operands[2]+") "+result, impl).Operator(operands[1])
}

// Cast declares a cast. Casts to and from the text types through a type's text form need no declaration.
func Cast(from, to string, context CastContext, impl Impl) Func {
	return Fn("("+from+") "+to, impl).AsCast(context)
}

// Relabel is the body of a cast between types that hold a value in the same bits.
var Relabel = Impl{Strict: true}

func params(list string) (params []Param) {
	if list == "" {
		return nil
	}
	for text := range strings.SplitSeq(list, ", ") {
		var p Param
		text, value, hasDefault := strings.Cut(text, " = ")
		if hasDefault {
			p.Default = &value
		}
		if name, typeName, named := strings.Cut(text, " "); named {
			p.Name, text = name, typeName
		}
		p.Type = typeNamed(text)
		params = append(params, p)
	}
	return params
}

func typeNamed(name string) *types.Type {
	if elem, ok := strings.CutSuffix(name, "[]"); ok {
		name = "_" + elem
	}
	t := types.ByName(name)
	if t == nil {
		panic("builtin: signature names unknown type " + name)
	}
	return t
}
