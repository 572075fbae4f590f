package bind

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// unbuiltTypes exist in PostgreSQL and not here.
var unbuiltTypes = map[string]bool{
	"point": true, "line": true, "lseg": true, "box": true, "path": true, "polygon": true, "circle": true,
	"money": true, "xml": true, "tsvector": true, "tsquery": true, "pg_lsn": true, "tid": true, "refcursor": true,
	"int4multirange": true, "int8multirange": true, "nummultirange": true, "tsmultirange": true,
	"tstzmultirange": true, "datemultirange": true, "pg_snapshot": true, "txid_snapshot": true, "xid8": true,
	"xid": true, "cid": true, "cstring": true, "regoper": true, "regoperator": true, "regconfig": true, "regcollation": true,
}

// typeNamed returns the type of this name, or nil.
func (b *binder) typeNamed(name catalog.Name) *types.Type {
	if b.frozen != nil {
		if t := b.Path.Type(b.frozen.Types[sourceKey(name)]); t != nil {
			return t
		}
	}
	t := b.Path.FindType(name)
	if t != nil && t.OID >= kv.FirstID && b.recording != nil {
		record(&b.recording.Types, sourceKey(name), t.OID)
	}
	return t
}

func (b *binder) typeName(n *pg.TypeName) (t *types.Type, typmod int32) {
	name, err := QualifiedName(b.Path, parse.Strings(n.Names))
	if mustAt(n.Location, name, err); n.PctType {
		unsupported(n.Location, "%%TYPE")
	}
	if t = b.typeNamed(name); t == nil {
		if mustAt(n.Location, 0, b.Path.CheckSchema(name)); unbuiltTypes[name.Name] {
			unsupported(n.Location, "type %s", name.Name)
		}
		failAt(n.Location, pgerror.UndefinedObject, `type "%s" does not exist`, name)
	}
	typmod = types.NoTypmod
	if n.Typmods != nil {
		if t.Modifier == nil {
			failAt(n.Location, pgerror.SyntaxError, `type modifier is not allowed for type "%s"`, name)
		}
		args := make([]int32, len(n.Typmods))
		for i, arg := range n.Typmods {
			args[i] = typmodArg(arg, n.Location)
		}
		typmod, err = t.Modifier.Pack(args)
		mustAt(n.Location, typmod, err)
	}
	if n.ArrayBounds != nil {
		if t.Array == nil {
			failAt(n.Location, pgerror.UndefinedObject, `type "%s[]" does not exist`, name)
		}
		t = t.Array
	}
	if b.reading != nil {
		b.reading.Types[n] = types.Field{Type: t, Typmod: typmod}
	}
	return t, typmod
}

func typmodArg(node *pg.Node, offset int32) int32 {
	c := node.GetAConst()
	if c == nil && node.GetColumnRef() == nil {
		failAt(offset, pgerror.SyntaxError, "type modifiers must be simple constants or identifiers")
	}
	if c.GetIval() != nil {
		return c.GetIval().Ival
	}
	text := c.GetSval().GetSval() + c.GetFval().GetFval() + dotted(parse.Strings(node.GetColumnRef().GetFields()))
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		fail(types.InvalidSyntax("integer", text).At(offset))
	}
	return int32(n)
}

// TypeName resolves a type as written.
func TypeName(env *Env, n *pg.TypeName) (types.Field, error) {
	return run(env, func(b *binder) (f types.Field) {
		f.Type, f.Typmod = b.typeName(n)
		return f
	})
}

// TypeText resolves the name of a type given as text.
func TypeText(env *Env, text string) (types.Field, error) {
	node, err := parse.Expr("NULL::" + text)
	if err == nil && node.GetTypeCast().GetArg().GetAConst() == nil {
		err = pgerror.New(pgerror.SyntaxError, `invalid type name "%s"`, text)
	}
	if err != nil {
		return types.Field{}, err
	}
	return TypeName(env, node.GetTypeCast().TypeName)
}
