package objectname

import (
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// Type reads the name of a type.
func (r Resolver) Type(text string) (types.Field, error) {
	f, err := bind.TypeText(r.Env, text)
	if err != nil {
		unplaced := *pgerror.From(err)
		unplaced.Offset = 0 // It is not into the statement.
		return f, &unplaced
	}
	return f, nil
}

// TypeSchema returns the schema that holds a type.
func (r Resolver) TypeSchema(t *types.Type) catalog.OID {
	if t.OID < kv.FirstID {
		return catalog.SystemSchema
	}
	return r.Path.Object(t.OID).Head().Parent
}

// TypeVisible reports whether a type's name alone finds it.
func (r Resolver) TypeVisible(t *types.Type) bool {
	found := r.Path.FindType(catalog.Name{Name: t.Name})
	return found != nil && types.Same(found, t)
}

func isArrayOfElem(t *types.Type) bool {
	return t.Base == nil && t.IsArray() && t.Elem.ArrayOID == t.OID
}

// TypeName writes the name of a type, where its modifier does not matter.
func (r Resolver) TypeName(t *types.Type) string {
	switch {
	case isArrayOfElem(t):
		return r.TypeName(t.Elem) + "[]"
	case t == types.Any:
		return quote.Ident(t.Name)
	case t.OID < kv.FirstID:
		return t.SQLName
	case r.TypeVisible(t):
		return quote.Ident(t.Name)
	}
	return r.Qualified(r.TypeSchema(t), t.Name)
}

// FormatType writes a type so that it reads back with the same modifier, or with none.
func (r Resolver) FormatType(t *types.Type, typmod int32) string {
	switch {
	case isArrayOfElem(t):
		return r.FormatType(t.Elem, typmod) + "[]"
	case typmod >= 0 && t.Modifier != nil:
		return t.NameWith(typmod)
	case t == types.Bpchar || t == types.Bit: // Their SQL names alone mean a length of 1.
		return quote.Ident(t.Name)
	}
	return r.TypeName(t)
}
