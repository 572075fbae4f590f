package pgcatalog

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/objectname"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// This file shows the library. A declaration has the same OID as a function, as an operator and as a cast.

func (s scope) declarations() iter.Seq2[oid, *builtin.Func] {
	return func(yield func(oid, *builtin.Func) bool) {
		for id := objectname.FirstFunc; s.names().Func(id) != nil && yield(id, s.names().Func(id)); {
			id++
		}
	}
}

// A parameter has a mode as in pg_proc.proargmodes.
type parameter struct {
	builtin.Param
	mode byte
}

func parameters(f *builtin.Func) (list []parameter) {
	for i, arg := range f.Args {
		p := parameter{arg, 'i'}
		if f.Variadic && i == len(f.Args)-1 {
			p.mode, p.Type = 'v', cmp.Or(arg.Type.Array, arg.Type)
		}
		list = append(list, p)
	}
	for _, out := range f.Out {
		list = append(list, parameter{out, 'o'})
	}
	return list
}

// procedureKind is pg_proc.prokind.
func procedureKind(f *builtin.Func) byte {
	switch {
	case f.Aggregate != nil:
		return 'a'
	case f.Window != nil:
		return 'w'
	}
	return 'f'
}

var _ = declare(2612, "pg_language", `oid oid = 12, lanname name, lanowner oid = 10, lanispl bool = f, lanpltrusted bool = f,
	lanplcallfoid oid = 0, laninline oid = 0, lanvalidator oid = 0, lanacl text[] = NULL`,
	func(_ scope, emit emitter) error {
		emit("internal")
		return nil
	})

var _ = declare(1255, "pg_proc", `oid oid, proname name, pronamespace oid, proowner oid = 10, prolang oid = 12,
	procost float4 = 1, prorows float4, provariadic oid, prosupport regproc = 0, prokind char, prosecdef bool = f,
	proleakproof bool = f, proisstrict bool, proretset bool, provolatile char, proparallel char, pronargs int2,
	pronargdefaults int2, prorettype oid, proargtypes oidvector, proallargtypes oid[], proargmodes char[], proargnames text[],
	proargdefaults text = NULL, protrftypes oid[] = NULL, prosrc text, probin text = NULL, prosqlbody text = NULL,
	proconfig text[] = NULL, proacl text[] = NULL`,
	func(s scope, emit emitter) error {
		const guessedRows = 1000.0
		for id, f := range s.declarations() {
			schema := s.names().FuncSchema(f)
			if f.Name == "" || schema == 0 {
				continue
			}
			argTypes, defaults := []oid{}, 0
			var modes []byte
			var names []string
			for _, p := range parameters(f) {
				argTypes, modes, names = append(argTypes, p.Type.OID), append(modes, p.mode), append(names, p.Name)
				defaults += either(p.Default != nil, 1, 0)
			}
			var variadic oid
			if f.Variadic {
				variadic = f.Args[len(f.Args)-1].Type.OID
			}
			hasModes := f.Variadic || f.Out != nil
			emit(id, f.Name, schema, either(f.Set != nil, guessedRows, 0), variadic, procedureKind(f), f.Strict, f.Set != nil, f.Volatility,
				either(f.UsesSession, 'r', 's'), len(f.Args), defaults, f.Result.OID, argTypes[:len(f.Args)], when(hasModes, argTypes),
				when(hasModes, modes), when(cmp.Or(names...) != "", names), f.Name)
		}
		return nil
	}).kept()

var _ = declare(2600, "pg_aggregate", `aggfnoid regproc, aggkind char, aggnumdirectargs int2, aggtransfn regproc = 0,
	aggfinalfn regproc = 0, aggcombinefn regproc = 0, aggserialfn regproc = 0, aggdeserialfn regproc = 0,
	aggmtransfn regproc = 0, aggminvtransfn regproc = 0, aggmfinalfn regproc = 0, aggfinalextra bool = f,
	aggmfinalextra bool = f, aggfinalmodify char = r, aggmfinalmodify char = r, aggsortop oid = 0, aggtranstype oid = 0,
	aggtransspace int4 = 0, aggmtranstype oid = 0, aggmtransspace int4 = 0, agginitval text = NULL, aggminitval text = NULL`,
	func(s scope, emit emitter) error {
		for id, f := range s.declarations() {
			if f.Aggregate != nil {
				emit(id, either(f.DirectArgs < 0, 'n', 'o'), max(f.DirectArgs, 0))
			}
		}
		return nil
	})

var _ = declare(2617, "pg_operator", `oid oid, oprname name, oprnamespace oid = 11, oprowner oid = 10, oprkind char,
	oprcanmerge bool, oprcanhash bool, oprleft oid, oprright oid, oprresult oid, oprcom oid = 0, oprnegate oid = 0,
	oprcode regproc, oprrest regproc = 0, oprjoin regproc = 0`,
	func(s scope, emit emitter) error {
		for id, f := range s.declarations() {
			if infix, equality := len(f.Args) == 2, f.Comparison == builtin.Equal; f.Symbol != "" {
				emit(id, f.Symbol, either(infix, 'b', 'l'), equality, equality, either(infix, f.Args[0].Type.OID, 0),
					f.Args[len(f.Args)-1].Type.OID, f.Result.OID, either(f.Name != "", id, 0))
			}
		}
		return nil
	})

var _ = declare(2605, "pg_cast", `oid oid, castsource oid, casttarget oid, castfunc oid, castcontext char, castmethod char`,
	func(s scope, emit emitter) error {
		contexts := map[builtin.CastContext]byte{builtin.Implicit: 'i', builtin.Assignment: 'a', builtin.Explicit: 'e'}
		for id, f := range s.declarations() {
			if f.Cast != 0 {
				emit(id, f.Args[0].Type.OID, f.Result.OID, either(f.Name != "", id, 0), contexts[f.Cast], either(f.Scalar != nil, 'f', 'b'))
			}
		}
		return nil
	})

// procedureFuncs print the parts of a function's signature.
func procedureFuncs() []builtin.Func {
	about := func(print func(scope, *builtin.Func) string) builtin.Impl {
		return fact(func(s scope, args []datum) any {
			if f := s.names().Func(oid(args[0].Int)); f != nil {
				return print(s, f)
			}
			return nil
		})
	}
	return []builtin.Func{
		builtin.Fn("pg_get_function_result(oid) text", about(func(s scope, f *builtin.Func) string {
			return either(f.Set != nil, "SETOF ", "") + s.names().TypeName(f.Result)
		})),
		builtin.Fn("pg_get_function_arguments(oid) text", about(func(s scope, f *builtin.Func) string { return s.arguments(f, true) })),
		builtin.Fn("pg_get_function_identity_arguments(oid) text", about(func(s scope, f *builtin.Func) string { return s.arguments(f, false) })),
		builtin.Fn("pg_get_function_sqlbody(oid) text", always(nil)), // No function is written in SQL.
	}
}

func (s scope) arguments(f *builtin.Func, defaults bool) string {
	var list []string
	for _, p := range parameters(f) {
		text := map[byte]string{'v': "VARIADIC ", 'o': "OUT "}[p.mode] + either(p.Name != "", quote.Ident(p.Name)+" ", "") + s.names().TypeName(p.Type)
		if defaults && p.Default != nil {
			text += " DEFAULT " + quote.Literal(*p.Default) + "::" + s.names().FormatType(p.Type, types.NoTypmod)
		}
		list = append(list, text)
	}
	if f.Aggregate != nil && f.DirectArgs >= 0 {
		return strings.TrimSpace(strings.Join(list[:f.DirectArgs], ", ") + " ORDER BY " + strings.Join(list[f.DirectArgs:], ", "))
	}
	return strings.Join(list, ", ")
}
