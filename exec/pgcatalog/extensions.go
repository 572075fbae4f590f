package pgcatalog

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/extension"
	"github.com/tarn/tarn/sql/catalog"
)

const pgExtension oid = 3079

func (s scope) extensions() []*catalog.Extension { return s.Path.Extensions(s.Path.Database.OID) }

var _ = declare(pgExtension, "pg_extension", `oid oid, extname name, extowner oid = 10, extnamespace oid, extrelocatable bool = t,
	extversion text, extconfig oid[] = NULL, extcondition text[] = NULL`,
	func(s scope, emit emitter) error {
		for _, e := range s.extensions() {
			emit(e.OID, e.Name, e.Parent, extension.Named(e.Name).Version)
		}
		return nil
	})

var _ = declare(12081, "pg_available_extensions", `name name, default_version text, installed_version text, comment text`,
	func(s scope, emit emitter) error {
		for _, e := range extension.All {
			emit(e.Name, e.Version, when(s.Path.Extension(s.Path.Database.OID, e.Name) != nil, e.Version), e.Comment)
		}
		return nil
	})

func availableExtensions() builtin.Func {
	return builtin.Fn("pg_available_extensions() (name name, default_version text, comment text)",
		builtin.List(func(_ *call, _ []datum, emit func(...datum)) error {
			for _, e := range extension.All {
				emit(datum{Str: e.Name}, datum{Str: e.Version}, datum{Str: e.Comment})
			}
			return nil
		}))
}
