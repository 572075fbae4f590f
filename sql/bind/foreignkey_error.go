package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// KeyTypes returns the types of a foreign key's columns on one side.
func KeyTypes(env *Env, ref catalog.Reference, side Side) (list []*types.Type) {
	table, columns := side.Of(ref)
	for _, id := range columns {
		list = append(list, env.Path.Type(table.Columns[table.ColumnWithID(id)].Type))
	}
	return list
}

// MissingParent is the error for a child's key that names no parent.
func MissingParent(env *Env, ref catalog.Reference, key []vector.Datum) error {
	err := keyError(env, ref, pgerror.ForeignKeyViolation,
		`insert or update on table "%s" violates foreign key constraint "%s"`, ref.Child.Name, ref.Key.Name)
	if slices.ContainsFunc(key, func(value vector.Datum) bool { return value.Null }) {
		return err.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values.")
	}
	return err.WithDetail(`Key %s is not present in table "%s".`, keyText(env, ref, Child, key), ref.Parent.Name)
}

// RemainingChild is the error for a parent's key that cannot go under an action.
func RemainingChild(env *Env, ref catalog.Reference, action catalog.KeyAction, key []vector.Datum) error {
	code, setting, still := pgerror.ForeignKeyViolation, "", "still "
	if action == catalog.Restrict {
		code, setting, still = pgerror.RestrictViolation, "RESTRICT setting of ", ""
	}
	return keyError(env, ref, code, `update or delete on table "%s" violates %sforeign key constraint "%s" on table "%s"`,
		ref.Parent.Name, setting, ref.Key.Name, ref.Child.Name).
		WithDetail(`Key %s is %sreferenced from table "%s".`, keyText(env, ref, Parent, key), still, ref.Child.Name)
}

// DuplicateKey is the error for a key that breaks a catalog.Uniqueness, whose index DDL may be building.
func DuplicateKey(env *Env, ref catalog.Reference, key []vector.Datum, building bool) error {
	return UniqueViolation(ref.Key.Name, keyText(env, ref, Child, key), building).WithTable(env.Path.SchemaName(ref.Child), ref.Child.Name)
}

// UniqueViolation is the error for a key, written as (columns)=(values), that is twice in an index.
func UniqueViolation(index, key string, building bool) *pgerror.Error {
	message, fault := `duplicate key value violates unique constraint "%s"`, "already exists"
	if building {
		message, fault = `could not create unique index "%s"`, "is duplicated"
	}
	return pgerror.New(pgerror.UniqueViolation, message, index).WithDetail("Key %s %s.", key, fault).WithConstraint(index)
}

func keyError(env *Env, ref catalog.Reference, code pgerror.Code, format string, args ...any) *pgerror.Error {
	return pgerror.New(code, format, args...).WithTable(env.Path.SchemaName(ref.Child), ref.Child.Name).WithConstraint(ref.Key.Name)
}

func keyText(env *Env, ref catalog.Reference, side Side, key []vector.Datum) string {
	var values []string
	for i, t := range KeyTypes(env, ref, side) {
		values = append(values, t.Text(env.Values, key[i]))
	}
	table, columns := side.Of(ref)
	return fmt.Sprintf("(%s)=(%s)", strings.Join(table.ColumnNames(columns), ", "), strings.Join(values, ", "))
}
